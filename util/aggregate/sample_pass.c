#include "util/aggregate/sample_pass.h"

#include <inttypes.h>

#include "util/aggregate/resolve.h"
#include "util/aggregate/tally.h"
#include "util/base/cache_line.h"
#include "util/perfdata/chunk_reader.h"
#include "util/profile/merge.h"
#include "util/replay/name_warnings.h"
#include "util/replay/on_off.h"
#include "util/symbols/image.h"
#include "util/system/parallel.h"

// Enough work that waiting for the turn to merge it is rare.
enum {
	CHUNKS_PER_TASK = 4
};

struct worker {
	struct tally tally;
	struct merge merge;
	struct shard_feed feed;
	uint64_t position;  // in the input, of what the tally has listed
	struct chunk_reader *reader;
	struct error *error;
	GAP_BETWEEN_WORKERS;
};

struct pass {
	const struct replay *replay;
	const struct window *window;
	struct worker *workers;
	struct shards shards;
	struct leaf_kinds kinds;
	struct stack_guard guard;
	atomic_bool has_failed;
};

/** Sums what the worker listed for its last task, which has had its turn. */
static void sum_lists(struct worker *worker)
{
	leaf_list_sum(&worker->tally.leaves, &worker->feed, worker->position);
	stack_list_sum(&worker->tally.stacks, &worker->merge, &worker->feed, worker->position);
}

static void read_chunks(void *context, unsigned worker_number, size_t task)
{
	struct pass *pass = context;
	const struct recording *recording = pass->replay->recording;
	struct worker *worker = &pass->workers[worker_number];
	size_t end = min_u64((task + 1) * CHUNKS_PER_TASK, recording->chunks.count);

	if (pass->has_failed)
		return;
	sum_lists(worker);
	for (size_t i = task * CHUNKS_PER_TASK; i < end && !worker->error; i++) {
		const struct chunk *chunk = &recording->chunks.items[i];

		diagnostics_advance(pass->replay->diagnostics, 1);
		if (!chunk->sample_records || !window_touches(pass->window, chunk))
			continue;
		worker->error = chunk_reader_load(worker->reader, i);
		for (const union record *record;
		     !worker->error && (record = chunk_reader_next(worker->reader));) {
			if (!worker->tally.has_only_leaves)
				tally_foresee(&worker->tally,
					      chunk_reader_peek_chain(worker->reader));
			if (window_holds(pass->window, &record->head))
				tally_add(&worker->tally, &record->sample);
		}
	}
	stack_list_search(&worker->tally.stacks, &worker->merge, &pass->guard);
}

static bool merge_chunks(void *context, unsigned worker_number, UNUSED size_t task)
{
	struct pass *pass = context;
	struct worker *worker = &pass->workers[worker_number];

	stack_list_merge(&worker->tally.stacks, &worker->merge, &pass->guard);
	leaf_list_merge(&worker->tally.leaves, &worker->merge, &pass->kinds);
	worker->position = pass->shards.position_count;
	pass->shards.position_count +=
		worker->tally.leaves.leaves.count + worker->tally.stacks.entries.count;
	pass->has_failed = worker->error;
	return !worker->error;
}

static void sum_last_lists(void *context, UNUSED unsigned thread, size_t worker)
{
	const struct pass *pass = context;

	if (!pass->has_failed)	// which leaves some without their turn
		sum_lists(&pass->workers[worker]);
	shard_feed_fini(&pass->workers[worker].feed);
}

static void gather_entries(struct pass *pass, struct profile *profile)
{
	if (pass->kinds.count)
		leaf_sums_gather(&pass->shards, &pass->kinds, profile);
	else
		stack_sums_gather(&pass->shards, profile);
	leaf_kinds_fini(&pass->kinds);
	shards_fini(&pass->shards);
}

static const char *period_unit(const struct attr *attr, const struct request *request)
{
	bool is_clock =
		attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						     attr->config == PERF_COUNT_SW_TASK_CLOCK);

	return is_clock && !request->by_branch && !request->by_weight ? "nanoseconds" : "count";
}

static void add_events(const struct recording *recording, const struct request *request,
		       struct profile *profile)
{
	vector_each(event, &recording->events) {
		struct profile_event copy = {
			.name = event->name,
			.unit = period_unit(&event->attr, request),
			.leader = event->leader,
			.group_name = event->group_name,
			.processor = recording->features.cpu_description,
			.lost_samples = event->lost_samples,
			.has_stacks = event_has_stacks(event),
			.is_tracepoint = event->attr.type == PERF_TYPE_TRACEPOINT,
		};

		profile_add_event(profile, copy);
	}
}

/** Switch records have the fields of their event, even if that has no samples. */
static bool has_field(const struct replay *replay, const struct request *request, uint64_t fields)
{
	vector_each(event, &replay->recording->events)
		if (request->wall && event->attr.sample_type & fields)
			return true;
	return replay_has_field(replay, fields);
}

static void warn_of_missing_labels(const struct replay *replay, const struct request *request)
{
	// The weight of a branch is its cycles.
	if (request->by_weight && !request->by_branch &&
	    !replay_has_field(replay, PERF_SAMPLE_WEIGHT_TYPE))
		WARN(replay->diagnostics, "no-field/weight", 1, .input = replay->recording->path,
		     .subjects = { "weight" });
	if (!request->wall && request_has_label(request, STATE_LABEL))
		WARN(replay->diagnostics, "inapplicable-key/state", 1, .subjects = { STATE_LABEL });
	vector_each(name, &request->labels) {
		const struct label_source *source = label_source_find(*name);

		if (source && source->fields && !has_field(replay, request, source->fields) &&
		    request_needs_label(request, *name))
			WARN(replay->diagnostics, "no-field", 1, .input = replay->recording->path,
			     .subjects = { *name }, .detail = source->record_flag);
	}
}

struct error *sample_pass_window(const struct replay *replay, const struct request *request,
				 struct window *window)
{
	const struct recording *recording = replay->recording;
	struct error *error = NULL;

	if (request->times)
		error = window_parse_times(window, request->times, recording->first_sample_ns,
					   recording->last_sample_ns);
	if (!error && request->cpus)
		error = window_parse_cpus(window, request->cpus);
	error = error ?: on_off_narrow(replay, request->on_off, window);
	if (error || !replay_has_field(replay, UINT64_MAX))
		return error;
	if (request->times && !replay_has_field(replay, PERF_SAMPLE_TIME))
		return error_new(
			"--time: the samples of %s have no time; record with 'perf record --timestamp'",
			recording->path);
	if (request->cpus && !replay_has_field(replay, PERF_SAMPLE_CPU))
		return error_new(
			"--cpu: the samples of %s have no cpu; record with 'perf record --sample-cpu'",
			recording->path);
	return NULL;
}

struct error *sample_pass_tally(const struct replay *replay, const struct request *request,
				struct window *window, struct profile *profile,
				struct stack_ends *ends)
{
	struct pass pass = { replay, .window = window };
	size_t chunks = replay->recording->chunks.count;
	size_t tasks = (chunks + CHUNKS_PER_TASK - 1) / CHUNKS_PER_TASK;
	unsigned jobs = min_u64(replay->jobs, max_u64(tasks, 1));
	AUTO_FREE struct worker *workers = xcalloc(jobs, sizeof(*workers));
	struct error *error = NULL;
	uint64_t malformed = 0, seed = timeline_new_seed(request->timeline);

	shards_init(&pass.shards, jobs);
	stack_guard_init(&pass.guard);
	for (struct worker *worker = workers; worker < workers + jobs; worker++) {
		worker->reader =
			chunk_reader_new(replay->recording, RECORD_BIT(PERF_RECORD_SAMPLE));
		tally_init(&worker->tally, replay, request, seed);
		shard_feed_init(&worker->feed, &pass.shards);
		merge_init(&worker->merge, profile, &worker->tally.profile);
		for (uint32_t event = 0; event < profile->events.count; event++)
			vector_push(&worker->merge.events, event);
	}
	pass.workers = workers;
	diagnostics_begin_stage(replay->diagnostics, "reading samples", chunks);
	parallel_in_order(jobs, tasks, read_chunks, merge_chunks, &pass);
	parallel_for(jobs, jobs, sum_last_lists, &pass);
	for (struct worker *worker = workers; worker < workers + jobs; worker++) {
		error = error_first(error, worker->error);
		malformed += chunk_reader_malformed(worker->reader);
		merge_finish(&worker->merge);
		stack_ends_add(ends, &worker->tally.walk.ends);
		tally_fini(&worker->tally);
		chunk_reader_free(worker->reader);
	}
	profile_seal(profile);
	gather_entries(&pass, profile);
	if (itrace_has_sums(replay->trace))
		vector_each(entry, &profile->entries)
			if (replay->recording->events.items[entry->event].made)
				entry->weight.samples = entry->weight.period;
	profile->is_incomplete |= malformed > 0;
	if (malformed)
		WARN(replay->diagnostics, "damaged-samples", 1, .input = replay->recording->path,
		     .count = malformed);
	return error;
}

/** Unless the recording ties its clock to the wall's, it ended when its file was last written. */
static void note_times(const struct recording *recording, const struct window *window,
		       struct profile *profile)
{
	const struct clock_data *clock = &recording->features.clock_data;
	struct interval span = { recording->first_sample_ns, recording->last_sample_ns };
	uint64_t first_ns, end_ns = (uint64_t)recording->modified * NS_PER_SECOND;

	profile->duration_ns = window_duration(window, span, &first_ns);
	if (clock->wall_ns && first_ns)
		profile->start_ns = clock->wall_ns + (first_ns - clock->event_ns);
	else if (recording->modified > 0)
		profile->start_ns = end_ns - min_u64(span.last - first_ns, end_ns);
}

/** A stored profile gives other tools the addresses that they find in the files. */
static void note_segments(const struct replay *replay, struct profile *profile)
{
	vector_each(dso, &profile->dsos) {
		const struct elf_file *file = dso->origin && dso->kind == DSO_FILE
						      ? replay_image(replay, dso->origin)->layout
						      : NULL;

		for (size_t i = file ? file->segments.count : 0; i-- > 0;) {
			const GElf_Phdr *segment = &file->segments.items[i];
			uint64_t slack = min_u64(segment->p_vaddr % max_u64(segment->p_align, 1),
						 segment->p_offset);

			if (!(segment->p_flags & PF_X))
				continue;
			dso->code_address = segment->p_vaddr - slack;
			dso->code_offset = segment->p_offset - slack;
		}
	}
}

struct error *sample_pass_read(const struct replay *replay, const struct request *request,
			       sample_reader *read, struct profile *profile,
			       struct stack_ends *ends)
{
	AUTO(window_fini) struct window window = { 0 };
	struct error *error = request->wall ? NULL : sample_pass_window(replay, request, &window);

	if (!request->wall)
		add_events(replay->recording, request, profile);
	error = error ?: read(replay, request, &window, profile, ends);
	if (error)
		return error;
	note_times(replay->recording, &window, profile);
	profile->lost_records = replay->recording->lost_records;
	profile->is_incomplete |= replay->recording->incomplete;
	profile->has_raw_stacks = replay->raw_stacks;
	profile->counts_branches = request->by_branch;
	if (profile->entries.count)
		warn_of_missing_labels(replay, request);
	if (request->symbols || request->lines)
		resolve_frames(replay, profile, request->lines);
	if (request->is_for_storage)
		note_segments(replay, profile);
	return NULL;
}

struct error *sample_pass_run(const struct replay *replay, const struct request *request,
			      struct profile *profile)
{
	AUTO(stack_ends_fini) struct stack_ends ends = { 0 };
	struct error *error = sample_pass_read(replay, request, sample_pass_tally, profile, &ends);

	if (error)
		return error;
	stack_ends_warn(&ends, replay);
	if (request->symbols || request->lines)
		name_warnings_of_profile(replay, profile, request->shows_lines);
	return NULL;
}
