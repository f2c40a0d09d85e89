/** The app on a real terminal, through ncurses. The terminal is given back however that ends. */
#pragma once

#include "ui/screen/app.h"

/** Whether standard output is a terminal whose cursor can be placed, and its keys can be read. */
bool terminal_is_usable(void);

/**
 * Shows @app and feeds it keys until it closes, or the terminal hangs up, which closes it.
 * A job may still be running then.
 */
MUST_CHECK struct error *terminal_run(struct app *app, bool wants_colour);
