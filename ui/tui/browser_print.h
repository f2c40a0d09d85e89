/** The report screen's rows in a file, as perf's P key writes them. */
#pragma once

#include "ui/tui/browser.h"

/**
 * Starts a job that writes the outline, as it is unfolded now and with full names, to the first
 * perf.hist.N that does not exist. The browser must be settled, with a table.
 */
void browser_print(struct browser *browser);
