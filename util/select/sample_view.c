#include "util/select/sample_view.h"

#include <inttypes.h>

#include "util/replay/label_sources.h"
#include "util/replay/name_warnings.h"
#include "util/select/line_lookahead.h"
#include "util/select/misses.h"
#include "util/select/pruning.h"

struct error *sample_view_check(const struct filter *filter)
{
	vector_each(condition, &filter->labels.conditions)
		if (!label_source_find(condition->key) && !starts_with(condition->key, TRACE_LABEL))
			return error_new("no sample has a label called '%s'", condition->key);
	return NULL;
}

struct sample_view *sample_views_new(const struct replay *replay, const struct filter *filter,
				     const bool *events, struct sample_needs needs)
{
	struct sample_view *views = xcalloc(replay->jobs, sizeof(*views));
	AUTO(request_fini)
	struct request request = { .stacks = needs.stacks, .symbols = needs.symbols };

	filter_request(filter, &request);
	needs.stacks = request.stacks;

	struct line_lookahead *lookahead = line_lookahead_new(replay, filter, needs.stacks);

	for (struct sample_view *view = views; view < views + replay->jobs; view++) {
		*view = (struct sample_view){
			.namer = { &view->locator, request.symbols,
				   .wants_lines = needs.lines || request.lines,
				   .lookahead = lookahead },
			.filter = filter,
			.events = events,
			.needs = needs,
			.trace_labels.locator = &view->locator,
		};
		locator_init(&view->locator, replay);
		view->tracepoints = needs.payloads ? trace_decoder_new(&view->locator) : NULL;
		vector_each(condition, &filter->labels.conditions)
			trace_labels_add(&view->trace_labels, condition->key);
	}
	return views;
}

static void warn_of_names(const struct replay *replay, const struct sample_view *views)
{
	AUTO_VECTOR VECTOR(struct dso_samples) counts = { 0 };
	AUTO(u64_map_fini) struct u64_map positions = { 0 };

	for (const struct sample_view *view = views; view < views + replay->jobs; view++) {
		vector_each(frame, &view->namer.frames) {
			if (!frame->own_samples)
				continue;

			uint32_t position = u64_map_intern(
				&positions,
				&(struct u64_pair){ .key = (uintptr_t)frame->place.dso });

			if (position >= counts.count)
				vector_push(&counts, (struct dso_samples){ 0 });

			struct dso_samples *count = &counts.items[position];

			count->dso = frame->place.dso;
			count->samples += frame->own_samples;
			if (frame->cpumode == PERF_RECORD_MISC_KERNEL)
				count->in_kernel += frame->own_samples;
			count->lined += frame->line_count ? frame->own_samples : 0;
			if (!frame->symbol.name ||
			    is_made_up_name(frame->symbol.name, frame->symbol.start))
				count->unnamed += frame->own_samples;
			else if (view->needs.shows_lines && !frame->line_count)
				count->unlined += frame->own_samples;
		}
	}
	name_warnings_of_counts(replay, counts.items, counts.count);
}

static struct frame_names names_of(const struct named_frame *frame)
{
	const struct dso *dso = frame->place.dso;
	const struct symbol *symbol = &frame->symbol;

	return (struct frame_names){ dso ? dso->name : "[unknown]", dso ? dso->path : NULL,
				     .symbol = { symbol->name, symbol->name, symbol->linkage,
						 symbol->unit } };
}

/** Returns whether a test that matches nothing is why no sample is shown. */
static bool warn_of_misses(const struct replay *replay, const struct sample_view *views,
			   bool is_empty)
{
	const struct filter *filter = views->filter;
	AUTO(misses_fini) struct misses misses = { .filter = filter };
	uint32_t tests = filter->on_calls | (is_empty ? filter->on_leaf | filter->on_task : 0);
	bool has_frames = false;

	for (const struct sample_view *view = views; view < views + replay->jobs; view++) {
		misses.met_by_leaves = misses.met |= view->met;
		has_frames |= view->marks.count > 0;
	}
	for (const struct sample_view *view = views; view < views + replay->jobs; view++)
		for (size_t i = 0; tests & ~misses.met && i < view->marks.count; i++) {
			const struct named_frame *frame = &view->namer.frames.items[i];

			misses_see_frame(&misses, names_of(frame), frame->lines, frame->line_count,
					 true);
		}
	vector_each(record, &replay->recording->sideband)
		if (tests & filter->on_task && (record->head.type == PERF_RECORD_COMM ||
						record->head.type == PERF_RECORD_FORK))
			misses_see_task(&misses, *record->name ? record->name : NULL, record->pid,
					record->tid);
	tests &= has_frames ? UINT32_MAX : filter->on_task;
	misses_warn(&misses, tests & MARKS_THAT_PRUNE, replay->diagnostics);
	return misses_warn(&misses, tests & ~MARKS_THAT_PRUNE, replay->diagnostics);
}

static void warn_if_none_passed(const struct replay *replay, const struct sample_view *views)
{
	bool is_filtered = views->filter->times || views->filter->cpus;
	bool is_empty = true;

	for (const struct sample_view *view = views; view < views + replay->jobs; view++) {
		is_empty &= !view->has_shown_any;
		is_filtered |= view->was_offered_any;
	}
	if (is_filtered && !warn_of_misses(replay, views, is_empty) && is_empty)
		WARN(replay->diagnostics, "nothing-selected", 1);
}

void sample_views_warn(const struct sample_view *views)
{
	const struct replay *replay = views->locator.replay;
	AUTO(stack_ends_fini) struct stack_ends ends = { 0 };

	warn_if_none_passed(replay, views);
	warn_of_names(replay, views);
	for (const struct sample_view *view = views; view < views + replay->jobs; view++)
		stack_ends_add(&ends, &view->walk.ends);
	stack_ends_warn(&ends, replay);
}

void sample_views_free(struct sample_view *views)
{
	for (struct sample_view *view = views; view < views + views->locator.replay->jobs; view++) {
		tracepoints_free(view->tracepoints);
		trace_labels_fini(&view->trace_labels);
		frame_namer_fini(&view->namer);
		stack_walk_fini(&view->walk);
		vector_fini(&view->marks);
		vector_fini(&view->pruned_calls);
	}
	line_lookahead_free(views->namer.lookahead);
	free(views);
}

struct call sample_view_call_at(struct sample_view *view, uint64_t address)
{
	return (struct call){ address, .cpumode = label_cpumode_of(&view->locator, address, 0) };
}

bool sample_view_take_task(struct sample_view *view, const struct record_head *head)
{
	const struct task *task = view->task = locator_enter(&view->locator, head);
	struct task_name_buffer buffer;

	return !view->filter->on_task ||
	       filter_shows_task(view->filter, task_name(task->name, task->tid, &buffer), task->pid,
				 task->tid);
}

bool sample_view_take_sideband(struct sample_view *view, const struct sideband *record)
{
	bool is_about_itself =
		record_is_mmap(&record->head) || record->head.type == PERF_RECORD_COMM ||
		record->head.type == PERF_RECORD_FORK || record->head.type == PERF_RECORD_EXIT;
	struct record_head subject = record->head;

	if (is_about_itself && record->pid != -1) {
		subject.pid = record->pid;
		subject.tid = record->tid;
	}

	return sample_view_take_task(view, &subject);
}

static bool label_holds(struct sample_view *view, const struct label_condition *condition,
			const struct label_source *source, const struct sample *sample)
{
	const struct event *event =
		&view->locator.replay->recording->events.items[sample->head.event];
	struct label_input input = { sample, .task = view->task,
				     .request = &(struct request){ .stacks = false },
				     .locator = &view->locator };
	struct label_value value = { 0 };
	AUTO(text_fini) struct text number = { 0 };

	// A label of branches belongs to no one sample.
	if (source->fields &&
	    !(event->attr.sample_type & source->fields & ~PERF_SAMPLE_BRANCH_STACK))
		return label_condition_holds(condition, NULL);
	source->read(&input, &value);
	if (source->label.type != LABEL_STRING && value.number != LABEL_ABSENT) {
		text_printf(&number, "%" PRIu64, value.number);
		value.text = text_string(&number);
	}
	return label_condition_holds(condition, value.text);
}

static bool labels_hold(struct sample_view *view, const struct sample *sample)
{
	size_t traced = 0;

	vector_each(condition, &view->filter->labels.conditions) {
		const struct label_source *source = label_source_find(condition->key);
		const char *payload =
			source || traced >= view->trace_labels.labels.count
				? NULL
				: trace_labels_read(&view->trace_labels, traced++, sample);

		if (source ? !label_holds(view, condition, source, sample)
			   : !label_condition_holds(condition, payload ? payload + 1 : NULL))
			return false;
	}
	return true;
}

/** Rewrites the frame, as pruning_apply() does those of a profile. */
static uint32_t prune_frame(struct sample_view *view, struct named_frame *frame)
{
	struct pruned_frame left;

	pruning_of_frame(view->filter, names_of(frame), frame->lines, frame->line_count, &left);
	view->met |= left.marks & ~MARK_NAMED;
	if (left.line_count < frame->line_count) {
		view->met |= left.marks & MARK(FILTER_IGNORE_CALLEES) ? 0 : MARK(FILTER_HIDE);
		frame->lines = arena_copy(&view->namer.arena, left.lines,
					  left.line_count * sizeof(*left.lines));
	}
	frame->line_count = view->needs.lines ? left.line_count : 0;
	if (left.has_new_function) {
		struct function_names names = source_line_names(&left.lines[left.line_count - 1]);

		frame->symbol.name = names.name;
		frame->symbol.linkage = names.linkage;
		frame->symbol.unit = names.unit;
	}
	return left.marks;
}

static uint32_t marks_of(struct sample_view *view, struct call call)
{
	uint32_t position = frame_namer_add(&view->namer, call);

	while (view->marks.count <= position) {
		const struct filter *filter = view->filter;
		struct named_frame *frame = &view->namer.frames.items[view->marks.count];
		uint32_t marks = filter->on_calls ? prune_frame(view, frame) : 0;

		marks |= filter_marks(filter, filter->on_leaf | filter->on_stack, names_of(frame));
		vector_push(&view->marks, marks);
	}
	return view->marks.items[position];
}

static bool shows_code(struct sample_view *view)
{
	const struct filter *filter = view->filter;
	uint32_t leaf = marks_of(view, view->leaf), stack = 0;

	for (size_t i = 0; i < view->call_count && filter->on_stack & ~stack; i++)
		stack |= marks_of(view, view->calls[i]);
	return filter_counts(filter, leaf) && filter_shows_code(filter, leaf, stack);
}

/** Returns whether the sample is still to be shown. */
static bool prune_calls(struct sample_view *view)
{
	uint32_t leaf = marks_of(view, view->leaf), stack = 0;

	view->pruned_calls.count = 0;
	for (size_t i = 0; i < view->call_count; i++) {
		uint32_t marks = marks_of(view, view->calls[i]);

		stack |= marks;
		if (marks & MARK(FILTER_IGNORE_CALLEES))
			view->pruned_calls.count = 0;
		if (!(marks & MARK(FILTER_HIDE)))
			vector_push(&view->pruned_calls, view->calls[i]);
	}
	view->calls = view->pruned_calls.items;
	view->call_count = view->pruned_calls.count;
	if (stack & MARK(FILTER_IGNORE_CALLEES) || leaf & MARK(FILTER_HIDE)) {
		if (!view->call_count)
			return false;
		view->leaf = view->calls[0];
	}
	return pruning_shows(view->filter, leaf | stack);
}

static bool take_stack(struct sample_view *view, const struct sample *sample)
{
	stack_walk_run(&view->walk, &view->locator, view->task, sample);
	view->calls = view->walk.calls.items;
	view->call_count = view->walk.calls.count;
	if (view->filter->on_calls && !prune_calls(view))
		return false;
	if (view->call_count > 1 && view->filter->skip_inner) {
		size_t skipped = min_u64(view->filter->skip_inner, view->call_count - 1);

		view->calls += skipped;
		view->call_count -= skipped;
		view->leaf = view->calls[0];
	}
	return true;
}

bool sample_view_take(struct sample_view *view, const struct sample *sample)
{

	view->leaf = (struct call){ sample->ip, .cpumode = record_cpumode(&sample->head) };
	view->call_count = 0;
	view->was_offered_any = true;
	if (!sample_view_take_task(view, &sample->head) ||
	    (view->events && !view->events[sample->head.event]) || !labels_hold(view, sample))
		return false;
	if (view->needs.stacks && !take_stack(view, sample))
		return false;

	uint64_t limit = view->filter->sites.max_stack ?: UINT64_MAX;

	view->hangs_from_partial_root = view->filter->partial_root && view->needs.stacks &&
					view->walk.end.cause != STACK_WHOLE &&
					view->call_count < limit;
	view->call_count = min_u64(view->call_count, limit);
	if (filter_tests_code(view->filter) && !shows_code(view))
		return false;
	view->has_shown_any = true;
	if (view->namer.wants_symbols) {
		uint32_t leaf = frame_namer_add(&view->namer, view->leaf);

		view->namer.frames.items[leaf].own_samples++;
	}
	return true;
}
