/**
 * The screens that look closely at one selection: a function's code, its callers and callees, and
 * the flame graph. What they work out, in jobs, is kept here for the next time.
 */
#pragma once

#include "ui/annotate/listing.h"
#include "ui/screen/screen.h"
#include "util/select/sites.h"

/** All that it points to is borrowed, and must not change until panes_free(). */
struct panes_input {
	const struct profile *profile;	    // with symbols and stacks
	const struct selection *selection;  // of every event, within the zoom
	struct site_options sites;
	unsigned jobs;

	const struct replay *replay;  // NULL if no recording is open, so that there is no code
	struct image *const *images;  // as the annotator takes them
	const char *symfs;	      // or NULL
	struct string_vector source_prefixes;
	bool is_intel;
	struct annotation_style style;	// to begin with
};

/** A function, code that was inlined, or the code of a DSO that has no name. Zeroed, it is none. */
struct pane_target {
	dso_id dso;
	function_id function;  // the real one; or none
	const char *inlined;   // the name of what was inlined into it; or NULL
};

/** Does no work yet. */
RETURNS_MEMORY struct panes *panes_new(const struct panes_input *input);

/** Takes NULL too. Call it when no pane is open and no job runs: in a done() or a fini(). */
void panes_free(struct panes *panes);

// Each pushes a screen at once, which says what is amiss if it has nothing to show.

void panes_open_annotation(struct panes *panes, struct app *app, uint32_t event,
			   struct pane_target target);
void panes_open_callers(struct panes *panes, struct app *app, uint32_t event,
			struct pane_target target);
/** The cursor starts on the widest frame of @target, or else on the root. */
void panes_open_flame(struct panes *panes, struct app *app, uint32_t event,
		      struct pane_target target);
/** Annotates the first @limit of @hot, one at a time. There must be at least one. */
void panes_open_annotations(struct panes *panes, struct app *app, const struct hot_functions *hot,
			    uint64_t limit);
