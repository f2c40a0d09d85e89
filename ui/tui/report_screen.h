/** The main screen of the interactive report. */
#pragma once

#include "ui/tui/report_source.h"

/** Pushes the screen, which first loads the source. What @source points to must outlive it. */
void report_screen_open(struct app *app, const struct report_source *source);
