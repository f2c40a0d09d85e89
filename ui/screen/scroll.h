/** A cursor in a list that is longer than its window. A zeroed one is at the top. */
#pragma once

#include "ui/screen/key.h"

struct scroll {
	size_t cursor, top;
	int height;  // of the window, when it was last drawn
};

/** Call before drawing: keeps the cursor among the @count rows, and in the window. */
void scroll_fit(struct scroll *scroll, size_t count, int height);

/** Acts on Up, Down, k, j, PgUp, PgDn, Space, Home and End. False for any other key. */
bool scroll_press(struct scroll *scroll, size_t count, uint32_t key);

/** Puts the cursor on @row; the next scroll_fit() brings it to the middle if it is out of sight. */
void scroll_jump(struct scroll *scroll, size_t row);
