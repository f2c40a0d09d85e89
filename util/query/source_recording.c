/** A perf.data file as an input. */
#include "util/aggregate/sample_pass.h"
#include "util/query/shown_warnings.h"
#include "util/query/source.h"
#include "util/replay/stack_walk.h"
#include "util/replay/trace_labels.h"

static bool is_recording(const struct recording *file)
{
	return !file->is_pprof;
}

static struct error *open_recording(struct source *source, const struct source_options *options)
{
	const struct recording *recording = source->replay.recording;

	if (options->replay.wants_symbols && recording->aux_bytes && !options->ignores_traces)
		WARN(source->diagnostics, "hardware-trace", 1, .input = source->name);
	return NULL;
}

static bool is_empty(const struct replay *replay)
{
	return !replay_has_field(replay, UINT64_MAX);
}

void source_warn_if_empty(const struct source *source)
{
	if (is_empty(&source->replay) && !source->replay.recording->incomplete)
		WARN(source->diagnostics, "no-samples", 1, .input = source->name);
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

static void warn_of_unstored(const struct source *source, const struct input_traits *traits,
			     const struct request *request)
{
	if (traits->prefers_branches && !request->by_branch)
		WARN(source->diagnostics, "not-stored/branches", 1, .input = source->name);
	// The default report of such a recording shows the payloads.
	if (traits->keys.is_all_tracepoints && !request_has_label(request, TRACE_LABEL))
		WARN(source->diagnostics, "not-stored/payloads", 1);
}

static struct error *read_recording(struct source *source, const struct request *request)
{
	AUTO(arena_fini) struct arena arena = { 0 };
	struct input_traits traits = traits_of(source, &arena);

	if (request->by_branch && !traits.has_branches)
		return error_new(
			"%s has no branch stacks; record with 'perf record -b', or count samples, as with report --no-branch-stack",
			source->name);
	for (size_t i = 0; i < ARRAY_LEN(labels_to_store); i++)
		if (strcmp(labels_to_store[i], "cpu") != 0 ||
		    replay_has_field(&source->replay, PERF_SAMPLE_CPU))
			interner_add_string(&source->survey.keys, labels_to_store[i]);
	interner_add_string(&source->survey.runs, source->replay.run.text);
	if (!request->off_cpu && request->is_for_storage)
		warn_of_unstored(source, &traits, request);
	if (!request->off_cpu)
		source_warn_if_empty(source);

	AUTO(stack_ends_fini) struct stack_ends ends = { 0 };
	struct error *error = sample_pass_read(&source->replay, request, &source->profile, &ends);

	if (error)
		return error;
	shown_warnings_of_stacks(&source->replay, &source->profile, request->filter, &ends);
	if (request->symbols || request->lines)
		shown_warnings_of_names(&source->replay, &source->profile, request->filter,
					request->shows_lines);
	return NULL;
}

const struct source_kind recording_source = { is_recording, open_recording, traits_of,
					      read_recording };
