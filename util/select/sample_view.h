/**
 * One sample at a time, as the filters and the stack options leave it: the counterpart of a
 * selection for commands that read the ordered stream. One for each worker.
 */
#pragma once

#include "util/base/cache_line.h"
#include "util/replay/frame_namer.h"
#include "util/replay/window.h"
#include "util/select/selection.h"
#include "util/select/sites.h"
#include "util/tracepoint/tracepoints.h"

struct sample_view_options {
	const struct selection_options *selection;
	struct site_options sites;
	bool stacks, symbols, lines;
	bool shows_lines;  // and does not only want them for inlined calls
	bool partial_root;
};

struct sample_view {
	// Of the sample that was taken last.
	const struct task *task;
	struct call leaf;
	const struct call *calls;  // innermost first; to be named before the next sample is taken
	size_t call_count;
	bool hangs_from_partial_root;

	struct frame_namer namer;
	struct tracepoints *tracepoints;  // NULL if the recording has none

	struct sample_view_options options;
	struct locator locator;
	struct stack_walk walk;
	bool was_offered_any, has_shown_any;  // of the samples
	GAP_BETWEEN_WORKERS;
};

/** One view for each of the replay's jobs. */
struct sample_view *sample_views_new(const struct replay *replay,
				     const struct sample_view_options *options);

/** First warns of missing names, of partial stacks, and if @window and the filters left nothing. */
void sample_views_free(struct sample_view *views, const struct window *window);

/** Whether the sample is to be shown. If so, the view describes it. */
bool sample_view_take(struct sample_view *view, const struct sample *sample);

/** The same for another record, by the task that it is about, which is all that is described. */
bool sample_view_take_sideband(struct sample_view *view, const struct sideband *record);
