/** A key is a uint32_t: a Unicode character, or one of these. */
#pragma once

#include "util/base/macros.h"

#define TUI_CONTROL(letter) ((letter) - 'A' + 1)

enum {
	TUI_TAB = '\t',
	TUI_ENTER = '\n',
	TUI_ESCAPE = 0x1b,

	TUI_UP = 0x110000,  // past the last character
	TUI_DOWN,
	TUI_LEFT,
	TUI_RIGHT,
	TUI_PAGE_UP,
	TUI_PAGE_DOWN,
	TUI_HOME,
	TUI_END,
	TUI_BACK_TAB,
	TUI_BACKSPACE,
	TUI_DELETE,
	TUI_F1,
};

static inline bool key_is_printable(uint32_t key)
{
	return (key >= ' ' && key <= '~') || (key >= 0xa0 && key < TUI_UP);
}
