/** How the report screen looks: two lines about what is shown, the columns' titles, the outline. */
#pragma once

#include "ui/tui/browser.h"

struct browser_view {
	bool full_names;
	int shift;     // columns scrolled out at the left
	int overhang;  // and those that the longest line had past the right edge, when last drawn
};

void browser_view_draw(struct browser_view *view, struct browser *browser, struct canvas *canvas);
