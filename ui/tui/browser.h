/**
 * The state of the report screen, and the jobs that keep it up to date. Keys change only what is
 * *wanted*. The sheet that is shown stays until the wanted one has been built, and recent ones are
 * kept, so that going back to one takes no job. There is never more than one such job at a time,
 * so however many keys are pressed meanwhile, only the last change is worked on.
 */
#pragma once

#include "ui/tui/outline.h"
#include "ui/tui/report_screen.h"

struct kept_sheet {
	struct sheet *sheet;
	struct panes *panes;  // NULL until one is opened
};

struct browser {
	struct screen screen;
	struct report_source source;
	/** Called when a job has brought the wanted sheet. */
	void (*settled)(struct browser *browser);

	struct sheet_settings wanted;
	bool task_zoom_is_latest;  // and so the first to be undone
	struct row_filter filter;
	uint32_t event;
	struct outline outline;	 // has no sheet until the first is built

	VECTOR(struct kept_sheet) sheets;  // the last is the one shown
	struct interner typed;		   // sort keys and filters
	uint64_t chain_generation;	   // a chain that was begun in an earlier one is dropped
	bool is_working;
	bool has_lent_sheet;  // to a pane or a printing, since the last sheet was begun
};

void browser_fini(struct browser *browser);

/** Shows the wanted sheet if it is at hand, and starts the job for whatever is missing. */
void browser_advance(struct browser *browser);

static inline bool browser_is_settled(const struct browser *browser)
{
	return browser->outline.sheet &&
	       sheet_settings_equal(&browser->wanted, &browser->outline.sheet->settings);
}

/** A copy that lasts as long as the browser, and is the same for equal texts; NULL for "". */
const char *browser_keep(struct browser *browser, const char *text);

// These need a sheet to be shown.

void browser_set_filter(struct browser *browser, struct row_filter filter);

/** Goes @step tables on, which is 1 or -1, and around at the ends. There must be one. */
void browser_step_event(struct browser *browser, int step);

struct panes *browser_panes(struct browser *browser);

/**
 * perf's P key. Starts a job that writes the outline, as it is unfolded now and with full names, to
 * the first perf.hist.N that does not exist. The browser must be settled, with a table.
 */
void browser_print(struct browser *browser);

/** How the report screen looks: two lines about what is shown, the columns' titles, the outline. */
struct browser_view {
	bool full_names;
	int shift;     // columns scrolled out at the left
	int overhang;  // and those that the longest line had past the right edge, when last drawn
};

void browser_view_draw(struct browser_view *view, struct browser *browser, struct canvas *canvas);
