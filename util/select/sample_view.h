/**
 * One sample at a time, as a filter leaves it: the counterpart of a selection for what reads the
 * ordered stream, which has seen to the times and the CPUs. One for each worker.
 */
#pragma once

#include "util/base/cache_line.h"
#include "util/replay/trace_labels.h"
#include "util/select/filter.h"
#include "util/select/frame_namer.h"

/** Beyond what the filter tests. */
struct sample_needs {
	bool stacks, symbols, lines;
	bool shows_lines;  // and does not only want them for inlined calls
	bool payloads;	   // of tracepoints
};

struct sample_view {
	// Of the sample that was taken last.
	const struct task *task;
	struct call leaf;
	const struct call *calls;  // innermost first; to be named before the next sample is taken
	size_t call_count;
	bool hangs_from_partial_root;

	struct frame_namer namer;
	struct tracepoints *tracepoints;  // NULL unless payloads are needed and recorded

	const struct filter *filter;
	const bool *events;  // for each, whether it is wanted; NULL for all
	struct sample_needs needs;
	struct locator locator;
	struct stack_walk walk;
	struct u32_vector marks;  // of the namer's frames
	VECTOR(struct call) pruned_calls;
	uint32_t met;  // the marks of all those frames, as they were before pruning
	struct trace_labels trace_labels;
	bool was_offered_any, has_shown_any;  // of the samples
	GAP_BETWEEN_WORKERS;
};

/** Refuses a filter of labels that the samples of a recording cannot have. */
MUST_CHECK struct error *sample_view_check(const struct filter *filter);

/** One view for each of the replay's jobs. */
struct sample_view *sample_views_new(const struct replay *replay, const struct filter *filter,
				     const bool *events, struct sample_needs needs);

/** Warns of missing names, of partial stacks, and if the filter left nothing. */
void sample_views_warn(const struct sample_view *views);
void sample_views_free(struct sample_view *views);

/** Whether the sample is to be shown. If so, the view describes it; else only its task. */
bool sample_view_take(struct sample_view *view, const struct sample *sample);

/** These test and describe only a task: that of a record, or the one that it is about. */
bool sample_view_take_task(struct sample_view *view, const struct record_head *head);
bool sample_view_take_sideband(struct sample_view *view, const struct sideband *record);

/** Some other address in the sample, such as that of its data or of a branch, ready to be named. */
struct call sample_view_call_at(struct sample_view *view, uint64_t address);
