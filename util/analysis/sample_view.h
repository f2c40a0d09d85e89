/**
 * One sample at a time, as the filters and the stack options leave it: the counterpart of a
 * selection for commands that read the ordered stream. One for each worker.
 */
#pragma once

#include "util/analysis/selection.h"
#include "util/analysis/sites.h"
#include "util/perfdata/tracepoints.h"
#include "util/replay/frame_namer.h"

struct sample_view_options {
	const struct selection_options *selection;
	struct site_options sites;
	bool stacks, symbols, lines;
};

/** It points into itself, so it must not move. */
struct sample_view {
	// Of the sample that was taken last.
	const struct task *task;
	struct call leaf;
	const struct call *calls;  // innermost first; to be named before the next sample is taken
	size_t call_count;

	struct frame_namer namer;
	struct tracepoints *tracepoints;  // NULL if the recording has none

	struct sample_view_options options;
	struct locator locator;
	struct stack_walk walk;
};

/** Views are made and freed by one thread at a time. */
void sample_view_init(struct sample_view *view, const struct replay *replay,
		      const struct sample_view_options *options);
void sample_view_fini(struct sample_view *view);

/** Whether the sample is to be shown. If so, the view describes it. */
bool sample_view_take(struct sample_view *view, const struct sample *sample);

/** Whether a record that is about @task passes the filters of commands, processes and threads. */
bool sample_view_shows_task(const struct sample_view *view, const struct task *task);
