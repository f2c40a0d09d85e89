#include "ui/screen/scroll.h"

#include <sys/param.h>

static size_t less(size_t value, size_t amount)
{
	return value > amount ? value - amount : 0;
}

static size_t page_of(const struct scroll *scroll)
{
	return MAX(scroll->height, 1);
}

void scroll_fit(struct scroll *scroll, size_t count, int height)
{
	scroll->height = height;

	size_t page = page_of(scroll);

	scroll->cursor = MIN(scroll->cursor, less(count, 1));
	if (scroll->top == SIZE_MAX)
		scroll->top = less(scroll->cursor, page / 2);
	scroll->top = MIN(scroll->top, MIN(scroll->cursor, less(count, page)));
	scroll->top = MAX(scroll->top, less(scroll->cursor + 1, page));
}

bool scroll_press(struct scroll *scroll, size_t count, uint32_t key)
{
	size_t page = page_of(scroll);

	scroll_fit(scroll, count, scroll->height);
	switch (key) {
	case TUI_UP:
	case 'k':
		scroll->cursor = less(scroll->cursor, 1);
		break;
	case TUI_DOWN:
	case 'j':
		scroll->cursor++;
		break;
	case TUI_PAGE_UP:
		scroll->cursor = less(scroll->cursor, page);
		scroll->top = less(scroll->top, page);
		break;
	case TUI_PAGE_DOWN:
	case ' ':
		scroll->cursor += page;
		scroll->top += page;
		break;
	case TUI_HOME:
		scroll->cursor = 0;
		break;
	case TUI_END:
		scroll->cursor = count;
		break;
	default:
		return false;
	}
	scroll_fit(scroll, count, scroll->height);
	return true;
}

void scroll_jump(struct scroll *scroll, size_t row)
{
	scroll->cursor = row;
	if (row < scroll->top || row - scroll->top >= (size_t)scroll->height)
		scroll->top = SIZE_MAX;	 // the window's height may not be known yet
}
