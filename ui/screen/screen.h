/**
 * A screen draws itself and answers keys. Screens form a stack, of which the top one is shown.
 * This is all that a screen may ask of the app. Only a job's run() is off the main thread.
 *
 * The app keeps the bottom line for messages and progress. It answers Ctrl-C, and these keys if
 * the screen does not: ? h F1 (help), W (warnings), q (close the screen), and Esc and Left (close
 * it, unless it is the last).
 */
#pragma once

#include "ui/screen/canvas.h"
#include "ui/screen/key.h"
#include "util/base/error.h"

struct app;

/** The first member of each screen's own struct. */
struct screen {
	const struct screen_type *type;
	struct app *app;  // set by screen_push()
};

struct key_help {
	const char *keys, *action;
};

struct screen_type {
	const char *name;	      // heads the help
	const char *hint;	      // a few keys, for the bottom line
	const struct key_help *keys;  // ends with { 0 }; the help adds the app's and scroll.h's
	bool is_overlay;	      // is drawn over the screen beneath, and the bottom line

	/** The canvas is blank, and of any size down to nothing. */
	void (*draw)(struct screen *screen, struct canvas *canvas);
	/** False if the key means nothing here. */
	bool (*press)(struct screen *screen, uint32_t key);
	/** Frees the screen too. Comes after its jobs are done, and the screens above are freed. */
	void (*fini)(struct screen *screen);
};

/** The app owns @screen from now on. */
void screen_push(struct app *app, struct screen *screen);

/** Closes @screen and all above it, and cancels their jobs. It lives until the caller returns. */
void screen_pop(struct screen *screen);

/** Closes every screen, and ends the app with @error, which it takes. */
void screen_fail(struct screen *screen, struct error *error);

/** Shows a message on the bottom line until the next key. */
PRINTF_LIKE(2, 3) void screen_say(struct screen *screen, const char *format, ...);

/** Asks for a line of text, starting from @initial. @answer is called on Enter, and not on Esc. */
void screen_ask(struct screen *screen, const char *question, const char *initial,
		void (*answer)(struct screen *screen, const char *text));

/** Offers a menu of @items, which are copied. @answer is called on Enter, and not on Esc. */
void screen_choose(struct screen *screen, const char *title, const char *const *items, size_t count,
		   size_t selected, void (*answer)(struct screen *screen, size_t item));

/**
 * Slow work. Jobs run one at a time, in order, on a background thread; a job begins only after the
 * done() of the one before. Meanwhile keys are answered, and the bottom line shows the label.
 */
struct job {
	const char *label;  // a literal, such as "sorting"
	void (*run)(void *context);
	/** On the main thread, once. If not @is_wanted, run() may have been skipped: only free. */
	void (*done)(void *context, bool is_wanted);
	void *context;
};

/** @screen must have been pushed. */
void screen_start_job(struct screen *screen, struct job job);
