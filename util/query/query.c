#include "util/query/query.h"

#include <stdio.h>

#include "util/aggregate/resolve.h"
#include "util/aggregate/sample_pass.h"
#include "util/profile/identity.h"
#include "util/profile/partial_root.h"
#include "util/query/reading.h"
#include "util/query/shown_warnings.h"
#include "util/select/misses.h"
#include "util/select/pruning.h"
#include "util/select/sample_view.h"
#include "util/symbols/symbol_cache.h"
#include "util/system/parallel.h"
#include "util/system/resources.h"
#include "util/system/shrink_guard.h"

void query_fini(struct query *query)
{
	vector_fini(&query->inputs);
	vector_fini(&query->labels);
	vector_fini(&query->files.debug_roots);
	filter_fini(&query->filter);
	request_fini(&query->needs);
}

void answer_fini(struct answer *answer)
{
	subject_fini(&answer->subject);
	comparison_fini(&answer->comparison);
	window_fini(&answer->window);
	source_free(answer->first);
	vector_each(source, &answer->kept)
		source_free(*source);
	vector_fini(&answer->kept);
	vector_fini(&answer->images);
	vector_fini(&answer->inputs);
	symbol_cache_free(answer->symbols);
	unpacked_archive_fini(&answer->archive);
	arena_fini(&answer->arena);
}

static void list_inputs(const struct query *query, struct answer *answer)
{
	bool is_stdin_taken = false;

	vector_extend(&answer->inputs, query->inputs.items, query->inputs.count);
	if (!answer->inputs.count)
		vector_push(&answer->inputs,
			    (struct input){ answer->archive.recording ?: DEFAULT_INPUT,
					    .is_default = !answer->archive.recording });
	vector_each(input, &answer->inputs) {
		if (input->is_default && !is_stdin_taken)
			input->path = input_default(query->diagnostics);
		is_stdin_taken |= !strcmp(input->path, "-");
	}
}

/** Makes what all inputs share, the first time. */
static struct error *begin(const struct query *query, struct answer *answer)
{
	if (answer->query)
		return NULL;

	struct subject *subject = &answer->subject;
	struct symbol_options files = query->files;
	struct error *error =
		query->archive ? unpacked_archive_init(&answer->archive, query->archive) : NULL;
	const char *cache = query->archive ? answer->archive.folder.path
					   : query->buildid_dir ?: getenv("PERF_BUILDID_DIR");
	const char *parent = files.symfs ?: getenv("HOME");

	if (error)
		return error;
	if (cache && *cache)
		snprintf(files.buildid_dir, PATH_MAX, "%s", cache);
	else if (parent)
		snprintf(files.buildid_dir, PATH_MAX, "%s/.debug", parent);
	files.jobs =
		resources_afford_jobs(min_u64(query->jobs, MAX_JOBS) ?: parallel_default_jobs());
	answer->symbols = symbol_cache_new(&files);
	answer->query = query;
	answer->replay.diagnostics = subject->diagnostics = query->diagnostics;
	answer->traits = UNKNOWN_TRAITS;
	subject->jobs = files.jobs;
	profile_init(&subject->profile);
	list_inputs(query, answer);
	subject->title = input_list_title(&answer->inputs, query_compares(query), &answer->arena);
	if (query_compares(query))
		subject->base_title = input_list_title(&answer->inputs, 0, &answer->arena);
	return NULL;
}

static struct error *open_first(struct answer *answer, bool wants_symbols, bool needs_records)
{
	const struct query *query = answer->query;
	struct input_traits *traits = &answer->traits;
	AUTO(request_fini) struct request request = { .symbols = wants_symbols };
	bool is_alone = answer->inputs.count == 1;

	filter_request(&query->filter, &request);

	struct source_options how = reading_options(answer, request.symbols);

	how.replay.takes_pprof = !needs_records;
	answer->first = source_new(answer->inputs.items[0], is_alone ? query->diagnostics : NULL);

	struct error *error = source_open(answer->first, &how);

	if (error) {
		vector_each(warning, &answer->first->own_diagnostics.warnings)
			diagnostics_warn(query->diagnostics, warning);
		return error;
	}
	*traits = answer->first->kind->traits(answer->first, &answer->arena);
	traits->keys.is_unread |=
		!is_alone || answer->first->input.labels.count || query_wall_view(query);
	traits->has_stacks |= !is_alone;
	traits->has_branches |= !is_alone;  // one that has none is refused by name
	traits->prefers_branches &= !query_compares(query);
	if (is_alone) {
		answer->only = answer->first;
		answer->replay = answer->first->replay;
		answer->replay.diagnostics = query->diagnostics;
	}
	return answer->replay.recording && !query_wall_view(query)
		       ? sample_pass_window(&answer->replay, &request, &answer->window)
		       : NULL;
}

struct error *query_open(const struct query *query, bool wants_symbols, struct answer *answer)
{
	return begin(query, answer)
		       ?: answer->first ? NULL
					: open_first(answer, wants_symbols, false);
}

struct error *query_samples(const struct query *query, struct answer *answer)
{

	AUTO(profile_fini) struct profile events;

	profile_init(&events);

	struct error *error = sample_view_check(&query->filter) ?: begin(query, answer);

	error = error ?: open_first(answer, query->needs.symbols, true);
	if (error)
		return error;
	assert(answer->only);
	vector_each(event, &answer->replay.recording->events)
		profile_add_event(&events, (struct profile_event){ .name = event->name });
	return selection_find_events(&events, query->filter.event, &answer->arena, &answer->events);
}

struct error *query_sum(struct answer *answer, const struct request *request)
{
	answer->profile = &answer->subject.profile;
	return sample_pass_run(&answer->replay, request, answer->profile);
}

static void prune(struct answer *answer)
{
	const struct filter *filter = &answer->query->filter;
	struct diagnostics *diagnostics = answer->query->diagnostics;
	AUTO(misses_fini) struct misses misses = { .filter = filter };

	if (!filter->on_calls || !answer->profile->entries.count)
		return;
	misses_see_profile(&misses, answer->profile);
	misses_warn(&misses, filter->on_calls & MARKS_THAT_PRUNE, diagnostics);
	answer->misses_focus =
		misses_warn(&misses, filter->on_calls & ~MARKS_THAT_PRUNE, diagnostics);
	pruning_apply(filter, answer->profile);
	if (answer->images.count)
		vector_resize(&answer->images, answer->profile->functions.count);
}

static void request_wall_view(const struct query *query, struct request *request)
{
	AUTO_FREE char *events = xstrdup(query->filter.event ?: WALL_EVENT);

	events[strcspn(events, ",")] = '\0';
	request->wall = is_wall_event(events) ? query_wall_view(query) : WALL_NONE;
	if (!request->wall || !request->is_for_storage)
		return;
	request_label(request, STATE_LABEL);
	if (request->wall == WALL_OFF_CPU)
		return;
	request_label(request, CAUSE_LABEL);
	request_label(request, WAKER_LABEL);
}

/** @more has what is needed beyond the query's needs. */
static struct error *read_inputs(const struct query *query, struct request more,
				 struct answer *answer)
{
	AUTO(request_fini) struct request request = query->needs;

	request.labels = (struct string_vector){ 0 };
	for (size_t i = 0; i < query->needs.labels.count - query->needs.spare_labels; i++)
		request_label(&request, query->needs.labels.items[i]);
	filter_request(&query->filter, &request);
	request.filter = &query->filter;
	if (request.keeps_timeline) {
		request.timeline = &answer->subject.timeline;
		timeline_init(request.timeline);
	}
	request.stacks |= more.stacks;
	request.symbols |= more.symbols;
	request.lines |= more.lines;
	request_wall_view(query, &request);
	vector_each(condition, &query->filter.labels.conditions)
		request_label(&request, condition->key);

	size_t needed = request.labels.count;

	vector_each(label, &query->needs.labels)
		request_label(&request, *label);
	request.spare_labels = request.labels.count - needed;

	struct error *error = query_compares(query)
				      ? begin(query, answer) ?: reading_compare(answer, &request)
				      : query_open(query, request.symbols, answer)
						?: reading_merge(answer, &request);

	if (error)
		return error;
	answer->traits.keys.profile = answer->profile;
	prune(answer);
	if (query->filter.partial_root)
		profile_gather_partial_stacks(answer->profile);
	identity_name_all(answer->profile);
	// A comparison holds no other event.
	return query_compares(query) ? NULL
				     : selection_find_events(answer->profile, query->filter.event,
							     &answer->arena, &answer->events);
}

struct error *query_read(const struct query *query, struct answer *answer)
{
	return read_inputs(query, (struct request){ 0 }, answer);
}

void query_add_lines(struct answer *answer, const struct request *wanted, struct request *read)
{
	if (answer->replay.recording && wanted->lines && !read->lines) {
		resolve_lines(&answer->replay, answer->profile);
		identity_name_inlined(answer->profile);
	}
	if (answer->replay.recording && wanted->shows_lines && !read->shows_lines)
		shown_warnings_of_names(&answer->replay, answer->profile, &answer->query->filter,
					true);
	read->lines |= wanted->lines;
	read->shows_lines |= wanted->shows_lines;
}

static void warn_of_empty_selection(const struct answer *answer)
{
	const struct filter *filter = &answer->query->filter;
	AUTO(misses_fini) struct misses misses = { .filter = filter };
	uint32_t tests =
		filter->on_task | filter->on_leaf | (filter->exclude_other ? filter->on_stack : 0);

	misses_see_profile(&misses, answer->profile);
	if (!misses_warn(&misses, answer->profile->entries.count ? tests : 0,
			 answer->query->diagnostics))
		WARN(answer->query->diagnostics, "nothing-selected", 1);
}

void query_select(const struct answer *answer, bool may_borrow, struct selection *selection)
{
	const struct filter *filter = &answer->query->filter;

	diagnostics_begin_stage(answer->query->diagnostics, "sorting", 0);
	selection_init(selection, answer->profile,
		       &(struct selection_options){ filter, answer->events, may_borrow });
	if (!selection->entries.count && !answer->misses_focus &&
	    (answer->profile->entries.count || filter->times || filter->cpus))
		warn_of_empty_selection(answer);
}

struct error *query_profile(const struct query *query, struct answer *answer)
{
	struct error *error = query_read(query, answer);

	if (!error)
		query_select(answer, false, &answer->subject.selection);
	return error;
}

/** In these cases everything seems to have changed. */
static void warn_of_unlike_sides(const struct subject *subject)
{
	const struct profile_event *events = subject->profile.events.items;

	for (uint32_t event = 1; event < subject->profile.events.count; event += 2) {
		uint32_t base = subject_base_event(event);
		bool is_shown = subject_shows_event(subject, event);

		if (is_shown != subject_shows_event(subject, base))
			WARN(subject->diagnostics, "empty-side/event", 1,
			     .input = is_shown ? subject->base_title : subject->title,
			     .subjects = { events[event].name });
		else if (is_shown && events[event].has_stacks != events[base].has_stacks)
			WARN(subject->diagnostics, "no-stacks/side", 1,
			     .input = events[event].has_stacks ? subject->base_title
							       : subject->title);
	}
}

struct error *query_stacks(const struct query *query, struct answer *answer)
{
	struct subject *subject = &answer->subject;
	struct request more = { .stacks = true,
				.symbols = true,
				.lines = query->filter.sites.inlines };
	struct error *error = read_inputs(query, more, answer);

	if (error)
		return error;
	if (query_compares(query)) {
		profile_fini(&subject->profile);
		subject->profile = answer->comparison.profile;
		profile_init(&answer->comparison.profile);
		answer->profile = &subject->profile;
	}
	query_select(answer, false, &subject->selection);
	routines_init(&subject->routines, &subject->profile, query->filter.sites);
	if (query_compares(query))
		warn_of_unlike_sides(subject);
	return NULL;
}

struct error *query_check_inputs(const struct answer *answer)
{
	struct error *error = answer->replay.recording
				      ? recording_check_unchanged(answer->replay.recording)
				      : NULL;

	if (error || !shrink_guard_was_needed())
		return error;
	return error_blame(
		ERROR_SYSTEM,
		error_new(
			"a recording or a binary shrank while it was being read; try again once nothing is writing to it"));
}
