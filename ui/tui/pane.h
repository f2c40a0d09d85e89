/** What the screens of panes.h have in common. */
#pragma once

#include "ui/tui/pane_data.h"

/** The first member of each one's own struct. */
struct pane {
	struct screen screen;
	struct panes *panes;
	uint32_t event;

	bool is_working;  // so the main thread leaves alone what work() uses
	void (*work)(struct pane *pane);
	void (*show)(struct pane *pane);
};

/** Calls @work in a job, and then @show on the main thread, unless the pane has been closed. */
void pane_work(struct pane *pane, const char *label, void (*work)(struct pane *pane),
	       void (*show)(struct pane *pane));

/** What press() returns while the pane is working: only the app's own keys do anything. */
bool pane_ignores(uint32_t key);

/** Moves on to the next event, or says that there is none. */
bool pane_next_event(struct pane *pane);

/** The share of @period in the pane's event. */
double pane_percent(const struct pane *pane, uint64_t period);

/** The top row: @what and @name, and on the right @figures and the event. */
void pane_draw_title(const struct pane *pane, struct canvas *canvas, const char *what,
		     const char *name, const char *figures);

/** Wraps @text over the rows of @canvas, and cuts what is left with an ellipsis. */
void pane_draw_wrapped(struct canvas canvas, enum style style, const char *text);
