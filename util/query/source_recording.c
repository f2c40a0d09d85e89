/** A perf.data file as an input. */
#include "util/aggregate/sample_pass.h"
#include "util/pprof/kernel_addresses.h"
#include "util/profile/merge.h"
#include "util/query/shown_warnings.h"
#include "util/query/source.h"
#include "util/replay/label_sources.h"
#include "util/replay/stack_walk.h"
#include "util/replay/trace_labels.h"
#include "util/types/typing.h"
#include "util/wall/wall_pass.h"

static bool is_recording(const struct recording *file)
{
	return !file->is_pprof;
}

static bool is_empty(const struct replay *replay)
{
	return !replay_has_field(replay, UINT64_MAX);
}

void source_warn_if_empty(const struct source *source)
{
	if (is_empty(&source->replay) && !source->replay.recording->incomplete &&
	    !itrace_is_only_checked(source->replay.trace))
		WARN(source->diagnostics, "no-samples", 1, .input = source->name,
		     .cure = source->replay.recording->record_counts[RECORD_STAT]
				     ? "'perfsift stat report' shows its counts"
				     : NULL);
}

static struct input_traits traits_of(const struct source *source, struct arena *arena)
{
	const struct replay *replay = &source->replay;
	const struct recording *recording = replay->recording;
	bool has_branches = replay_has_field(replay, PERF_SAMPLE_BRANCH_STACK);

	return (struct input_traits){
		.has_stacks = replay_has_stacks(replay),
		.has_branches = has_branches || is_empty(replay),
		.prefers_branches = has_branches && recording->features.has_branch_stack &&
				    !replay_has_field(replay, PERF_SAMPLE_STACK_USER),
		.lacks_times = !replay_has_field(replay, PERF_SAMPLE_TIME) && !is_empty(replay),
		.span_ns = { recording->first_sample_ns, recording->last_sample_ns },
		.keys = input_keys_of_recording(recording, arena),
	};
}

/** Adds to @request all else that the samples hold, but for their times. */
static void ask_for_the_rest(const struct replay *replay, const struct input_traits *traits,
			     struct request *request)
{
	size_t asked = request->labels.count;

	for (const struct label_source *source = label_sources; source->read; source++)
		if (!source->is_derived &&
		    (source->is_of_branch
			     ? request->by_branch
			     : replay_has_field(replay,
						source->fields & ~(uint64_t)PERF_SAMPLE_TIME)))
			request_label(request, source->label.name);
	if (traits->keys.field_count && replay_has_field(replay, PERF_SAMPLE_RAW))
		request_label(request, TRACE_LABEL);
	request->spare_labels += request->labels.count - asked;
}

/** Unless the recording was made for them, an LBR's calls are only how its stacks were taken. */
static bool has_branches_to_store(const struct replay *replay, const struct input_traits *traits)
{
	vector_each(event, &replay->recording->events)
		if (event->sample_records && event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK &&
		    (traits->prefers_branches || !attr_has_lbr_stacks(&event->attr)))
			return true;
	return false;
}

/** Gives each event of the profile a twin that counts its branches. @request is changed for it. */
static struct error *add_branches(struct source *source, const struct input_traits *traits,
				  struct request *request)
{
	AUTO(profile_fini) struct profile branches;

	profile_init(&branches);
	request->by_branch = true;
	ask_for_the_rest(&source->replay, traits, request);

	struct error *error = sample_pass_run(&source->replay, request, &branches);

	if (error)
		return error;
	kernel_addresses_hide(&branches);
	branches.lost_records = branches.duration_ns = branches.counts_branches = 0;
	vector_each(event, &branches.events) {
		AUTO_FREE char *name = xasprintf(BRANCHES_MARK "%s", event->name);

		event->name = profile_string(&branches, name);
		event->lost_samples = 0;
		event->counts_branches = true;
	}

	AUTO(profile_fini) struct profile samples = source->profile;

	profile_init(&source->profile);
	merge_profile(&source->profile, &samples);
	merge_profile(&source->profile, &branches);
	profile_seal(&source->profile);
	source->profile.prefers_branches = traits->prefers_branches;
	return NULL;
}

static uint64_t part_of(const struct source *source, const struct entry *entry)
{
	return run_part_id(source->survey.run_hash, &source->profile.events.items[entry->event]);
}

static void survey_parts(struct source *source)
{
	const struct profile *profile = &source->profile;
	AUTO_FREE struct weight *weights = xcalloc(profile->events.count, sizeof(*weights));

	source->survey.run_hash = hash_string(source->replay.run.text);
	vector_each(entry, &profile->entries)
		weight_add(&weights[entry->event], entry->weight);
	for (struct entry of = { 0 }; of.event < profile->events.count; of.event++) {
		struct run_part part = { part_of(source, &of), .lacks_threads = true };

		if (weights[of.event].samples)
			weight_add(&run_parts_upsert(&source->survey.parts, &part)->weight,
				   weights[of.event]);
	}
}

static sample_reader *choose_reader(const struct request *request)
{
	if (request->wall)
		return wall_pass_read;
	return request_has_label(request, PARALLELISM_LABEL) ? wall_pass_read_samples
							     : sample_pass_tally;
}

static struct error *read_recording(struct source *source, const struct request *asked)
{
	AUTO(arena_fini) struct arena arena = { 0 };
	AUTO(request_fini) struct request request = *asked;
	struct input_traits traits = traits_of(source, &arena);

	request.labels = (struct string_vector){ 0 };
	vector_extend(&request.labels, asked->labels.items, asked->labels.count);
	if (request.by_branch && !traits.has_branches)
		return error_new(
			"%s has no branch stacks; record with 'perf record -b', or count samples, as with report --no-branch-stack",
			source->name);
	for (size_t i = 0; i < ARRAY_LEN(labels_to_store); i++)
		if (strcmp(labels_to_store[i], "cpu") != 0 ||
		    replay_has_field(&source->replay, PERF_SAMPLE_CPU))
			interner_add_string(&source->survey.keys, labels_to_store[i]);

	bool stores_all = !request.wall && request.is_for_storage && !request.stores_only_asked;

	request.symbols |= typing_is_requested(&request);
	if (stores_all)
		ask_for_the_rest(&source->replay, &traits, &request);
	if (!request.wall)
		source_warn_if_empty(source);

	AUTO(stack_ends_fini) struct stack_ends ends = { 0 };
	struct error *error = sample_pass_read(&source->replay, &request, choose_reader(&request),
					       &source->profile, &ends);

	if (!error && typing_is_requested(&request))
		error = typing_add_labels(&source->replay, &source->profile);
	if (error)
		return error_first(recording_check_unchanged(source->replay.recording), error);
	shown_warnings_of_stacks(&source->replay, &source->profile, request.filter, &ends);
	if (request.symbols || request.lines)
		shown_warnings_of_names(&source->replay, &source->profile, request.filter,
					request.shows_lines);
	if (typing_is_requested(&request))
		shown_warnings_of_types(&source->replay, &source->profile, request.filter);
	if (request.is_for_storage)
		kernel_addresses_hide(&source->profile);
	if (stores_all && !request.by_branch && has_branches_to_store(&source->replay, &traits))
		error = add_branches(source, &traits, &request);
	if (stores_all && !request_has_label(asked, TRACE_LABEL))
		kernel_addresses_hide_in_text(&source->profile, TRACE_LABEL);
	survey_parts(source);
	return error_first(recording_check_unchanged(source->replay.recording), error);
}

static struct error *skip_events(struct source *source, UNUSED const struct request *request)
{
	struct entry_table *entries = &source->profile.entries;
	size_t kept = 0;

	vector_each(entry, entries)
		if (!u64_map_get(&source->survey.skipped, part_of(source, entry), false))
			entries->items[kept++] = *entry;
	entries->count = kept;
	return NULL;
}

const struct source_kind recording_source = { is_recording, NULL, traits_of, read_recording,
					      skip_events };
