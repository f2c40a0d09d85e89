#include "cmd/source.h"

#include "util/aggregate/sample_pass.h"
#include "util/pprof/stored_pass.h"
#include "util/replay/stack_walk.h"
#include "util/replay/trace_labels.h"

struct source *source_new(struct input input, struct diagnostics *diagnostics)
{
	struct source *source = xcalloc(1, sizeof(*source));

	source->input = input;
	source->name = strcmp(input.path, "-") != 0 ? input.path : "standard input";
	source->diagnostics = diagnostics ?: &source->own_diagnostics;
	diagnostics_init(&source->own_diagnostics);
	profile_init(&source->profile);
	return source;
}

void source_close(struct source *source)
{
	profile_detach(&source->profile);
	replay_fini(&source->replay);
	pprof_file_fini(&source->stored);
}

void source_free(struct source *source)
{
	if (!source)
		return;
	source_close(source);
	profile_fini(&source->profile);
	interner_fini(&source->survey.keys);
	interner_fini(&source->survey.runs);
	diagnostics_fini(&source->own_diagnostics);
	free(source);
}

struct error *source_open(struct source *source, const struct input_options *options,
			  struct replay_options how)
{
	how.takes_pprof = true;

	struct error *error = input_open_path(options, source->input.path, &how,
					      source->diagnostics, &source->replay);
	const struct recording *file = source->replay.recording;

	if (error || !file->is_pprof)
		return error;
	error = pprof_file_init(&source->stored, source->name, file->streams.items[0].fd);
	replay_fini(&source->replay);
	return error;
}

static struct input_traits traits_of(const struct replay *replay)
{
	bool has_branches = replay_has_field(replay, PERF_SAMPLE_BRANCH_STACK);

	return (struct input_traits){
		.has_stacks = replay_has_stacks(replay),
		.has_branches = has_branches || !replay_has_field(replay, UINT64_MAX),
		.prefers_branches = has_branches && replay->recording->features.has_branch_stack &&
				    !replay_has_field(replay, PERF_SAMPLE_STACK_USER),
	};
}

static struct input_traits traits_of_stored(const struct pprof_file *file)
{
	const Pprof__Details *details = file->head->details;
	struct input_traits traits = { .prefers_branches = details && details->counts_branches };

	for (size_t i = 0; details && i < details->n_label_types; i++)
		traits.keys.is_all_tracepoints |=
			!strcmp(file->strings.items[details->label_types[i]->key], TRACE_LABEL);
	vector_each(stored, &file->events) {
		traits.has_stacks |= stored->event.has_stacks;
		traits.keys.is_all_tracepoints &= stored->event.is_tracepoint;
	}
	// A request for branches is refused later, with the cure that suits a stored profile.
	traits.has_branches = true;
	return traits;
}

struct input_traits source_traits(const struct source *source, struct arena *arena)
{
	struct input_traits traits = source->stored.head ? traits_of_stored(&source->stored)
							 : traits_of(&source->replay);

	if (source->replay.recording)
		traits.keys = input_keys_of_recording(source->replay.recording, arena);
	traits.keys.is_unread = source->stored.head || source->input.labels.count;
	return traits;
}

static void warn_of_unstored(const struct source *source, const struct request *request)
{
	AUTO(arena_fini) struct arena arena = { 0 };
	struct input_traits traits = source_traits(source, &arena);

	if (traits.prefers_branches && !request->by_branch)
		diagnostics_warn(
			source->diagnostics, 1,
			"%s: its samples are stored, and not their branches; for those, add --keep symbol_from,symbol_to,cycles",
			source->name);
	// The default report of such a recording shows the payloads.
	if (traits.keys.is_all_tracepoints && !request_has_label(request, TRACE_LABEL))
		diagnostics_warn(
			source->diagnostics, 1,
			"the payloads of tracepoints are not stored; for those, add --keep trace");
}

static void survey_recording(const struct replay *replay, struct label_survey *survey)
{
	for (size_t i = 0; i < ARRAY_LEN(labels_to_store); i++)
		if (strcmp(labels_to_store[i], "cpu") != 0 ||
		    replay_has_field(replay, PERF_SAMPLE_CPU))
			interner_add_string(&survey->keys, labels_to_store[i]);
	interner_add_string(&survey->runs, replay->run.text);
}

struct error *source_read(struct source *source, const struct request *request)
{
	if (source->stored.head)
		return stored_pass_run(&source->stored, request, source->diagnostics,
				       &source->profile, &source->survey);
	if (request->by_branch && !traits_of(&source->replay).has_branches)
		return error_new(
			"%s has no branch stacks; record with 'perf record -b', or count samples, as with report --no-branch-stack",
			source->name);
	survey_recording(&source->replay, &source->survey);
	if (!request->off_cpu && request->is_for_storage)
		warn_of_unstored(source, request);
	if (!request->off_cpu)
		input_warn_if_empty(&source->replay);
	return sample_pass_run(&source->replay, request, &source->profile);
}
