#include "util/select/sample_view.h"

#include "util/replay/name_warnings.h"
#include "util/replay/trace_labels.h"

static void view_init(struct sample_view *view, const struct replay *replay,
		      const struct sample_view_options *options)
{
	struct request request = { .stacks = options->stacks, .symbols = options->symbols };

	selection_request(options->selection, &request);
	*view = (struct sample_view){
		.namer = { &view->locator, request.symbols, .wants_lines = options->lines },
		.options = *options,
	};
	view->options.stacks = request.stacks;
	locator_init(&view->locator, replay);
	view->tracepoints = trace_decoder_new(&view->locator);
	request_fini(&request);
}

struct sample_view *sample_views_new(const struct replay *replay,
				     const struct sample_view_options *options)
{
	struct sample_view *views = xcalloc(replay->jobs, sizeof(*views));

	for (unsigned i = 0; i < replay->jobs; i++)
		view_init(&views[i], replay, options);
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
			if (!frame->symbol.name)
				count->unnamed += frame->own_samples;
			else if (view->options.shows_lines && !frame->line_count)
				count->unlined += frame->own_samples;
		}
	}
	name_warnings_of_counts(replay, counts.items, counts.count);
}

static void warn_if_none_passed(const struct replay *replay, const struct sample_view *views,
				const struct window *window)
{
	bool is_filtered = window->times_ns.count || window->cpus.count;

	for (const struct sample_view *view = views; view < views + replay->jobs; view++) {
		if (view->has_shown_any)
			return;
		is_filtered |= view->was_offered_any;
	}
	if (is_filtered)
		diagnostics_warn(replay->diagnostics, 1, "no samples pass the filters");
}

void sample_views_free(struct sample_view *views, const struct window *window)
{
	const struct replay *replay = views->locator.replay;
	AUTO(stack_ends_fini) struct stack_ends ends = { 0 };

	warn_if_none_passed(replay, views, window);
	warn_of_names(replay, views);
	for (struct sample_view *view = views; view < views + replay->jobs; view++) {
		stack_ends_add(&ends, &view->walk.ends);
		tracepoints_free(view->tracepoints);
		frame_namer_fini(&view->namer);
		stack_walk_fini(&view->walk);
	}
	stack_ends_warn(&ends, replay);
	free(views);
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

	view->task = locator_enter(&view->locator, &subject);
	return filter_passes_task(view->options.selection->filter, view->task);
}

static bool leaf_passes(struct sample_view *view)
{
	const struct selection_options *options = view->options.selection;
	const struct filter *filter = options->filter;

	if (!options->hide_unresolved && !filter_tests(filter, FILTER_DSO) &&
	    !filter_tests(filter, FILTER_SYMBOL))
		return true;

	const struct named_frame *frame = frame_namer_get(&view->namer, view->leaf);
	const struct dso *dso = frame->place.dso;

	return (frame->symbol.name || !options->hide_unresolved) &&
	       filter_passes_code(filter, dso ? dso->name : "[unknown]", dso ? dso->path : NULL,
				  frame->symbol.name);
}

static bool has_parent(struct sample_view *view)
{
	for (size_t i = 0; i < view->call_count; i++) {
		const char *name = frame_namer_get(&view->namer, view->calls[i])->symbol.name;

		if (name && !regexec(view->options.selection->parent, name, 0, NULL, 0))
			return true;
	}
	return false;
}

static void take_stack(struct sample_view *view, const struct sample *sample)
{
	stack_walk_run(&view->walk, &view->locator, view->task, sample);
	if (!view->walk.calls.count)
		return;

	size_t skipped = min_u64(view->options.selection->skip_inner, view->walk.calls.count - 1);

	view->calls = view->walk.calls.items + skipped;
	view->call_count = view->walk.calls.count - skipped;
	if (skipped)
		view->leaf = view->calls[0];
}

bool sample_view_take(struct sample_view *view, const struct sample *sample)
{
	view->task = locator_enter(&view->locator, &sample->head);
	view->leaf = (struct call){ sample->ip, record_cpumode(&sample->head), false };
	view->call_count = 0;
	view->was_offered_any = true;
	if (!filter_passes_task(view->options.selection->filter, view->task))
		return false;
	if (view->options.stacks)
		take_stack(view, sample);
	if (!leaf_passes(view) || (view->options.selection->exclude_other && !has_parent(view)))
		return false;
	view->has_shown_any = true;
	if (view->namer.wants_symbols) {
		uint32_t leaf = frame_namer_add(&view->namer, view->leaf);

		view->namer.frames.items[leaf].own_samples++;
	}

	uint64_t limit = view->options.sites.max_stack ?: UINT64_MAX;

	view->hangs_from_partial_root = view->options.partial_root && view->options.stacks &&
					view->walk.end.cause != STACK_WHOLE &&
					view->call_count < limit;
	view->call_count = min_u64(view->call_count, limit);
	return true;
}
