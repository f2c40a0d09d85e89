/**
 * Gives the terminal back when the process is killed, crashes or runs out of memory, where ncurses
 * may not be called. Signals that the main loop can answer are passed on to it. There is one guard
 * in a process.
 */
#pragma once

#include "util/base/error.h"

/**
 * Notes the modes of standard output and catches the signals. Call it before ncurses starts, which
 * then leaves them alone. @signal_fd yields a byte for each SIGINT, SIGTSTP and SIGWINCH.
 */
MUST_CHECK struct error *terminal_guard_init(int *signal_fd);
void terminal_guard_fini(void);

/** Says that ncurses has the terminal from now on. */
void terminal_guard_arm(void);

/** Has ncurses give the terminal back. */
void terminal_guard_release(void);

/** Gives the terminal back, stops as Ctrl-Z asks, and takes it again when continued. */
void terminal_guard_suspend(void);
