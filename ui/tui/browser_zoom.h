/** Zooming in and out. Each of these changes what the browser wants, or says why it cannot. */
#pragma once

#include "ui/tui/browser.h"

// Each zooms out if that zoom is on, and else into what is under the cursor.
void browser_zoom_dso(struct browser *browser);
void browser_zoom_task(struct browser *browser);
void browser_zoom_kernel(struct browser *browser);

/** Undoes the latest zoom, or returns false if there is none. */
bool browser_zoom_out(struct browser *browser);
