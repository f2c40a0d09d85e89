#include "cmd/sources.h"

#include "cmd/input_list.h"
#include "util/profile/merge.h"
#include "util/replay/sample_pass.h"
#include "util/replay/stack_walk.h"
#include "util/replay/stored_pass.h"
#include "util/replay/trace_labels.h"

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

static void close_source(struct sources *sources)
{
	if (sources->keeps_inputs)
		vector_push(&sources->kept, sources->replay);
	else
		replay_fini(&sources->replay);
	sources->replay = (struct replay){ 0 };
	pprof_file_fini(&sources->stored);
}

static struct error *open_source(struct sources *sources, size_t number, bool wants_symbols)
{
	const struct input_options *options = sources->options;
	struct replay_options how =
		input_replay_options(sources->invocation, options, wants_symbols);

	how.takes_pprof = true;
	close_source(sources);

	struct error *error = input_open_path(options, options->paths.items[number], &how,
					      &sources->invocation->diagnostics, &sources->replay);
	const struct recording *input = sources->replay.recording;

	if (error)
		return error;
	diagnostics_begin_input(&sources->invocation->diagnostics, input->path);
	if (!input->is_pprof)
		return NULL;
	error = pprof_file_init(&sources->stored, input->path, input->streams.items[0].fd);
	replay_fini(&sources->replay);
	sources->replay.diagnostics = &sources->invocation->diagnostics;
	return error;
}

static struct error *read_source(struct sources *sources, const struct request *request,
				 struct profile *profile)
{
	struct diagnostics *diagnostics = &sources->invocation->diagnostics;

	if (sources->stored.head)
		return stored_pass_run(&sources->stored, request, diagnostics, profile);
	if (request->off_cpu)
		return sample_pass_run(&sources->replay, request, profile);
	if (request->is_for_storage && !request->by_branch &&
	    traits_of(&sources->replay).prefers_branches)
		diagnostics_warn(
			diagnostics, 1,
			"the samples of %s are stored, and not their branches; for those, add --keep symbol_from,symbol_to,cycles",
			sources->replay.recording->path);
	// The default report of such a recording shows the payloads.
	if (request->is_for_storage && sources->traits.keys.is_all_tracepoints &&
	    !request_has_label(request, TRACE_LABEL))
		diagnostics_warn(
			diagnostics, 1,
			"the payloads of tracepoints are not stored; for those, add --keep trace");
	input_warn_if_empty(&sources->replay);
	return sample_pass_run(&sources->replay, request, profile);
}

const char *sources_title(const struct string_vector *paths, struct arena *arena)
{
	const char *first = paths->count ? base_name(paths->items[0]) : "perf.data";

	return paths->count > 1 ? arena_printf(arena, "%s and %zu more", first, paths->count - 1)
				: first;
}

struct error *sources_open(struct sources *sources, struct invocation *invocation,
			   const struct input_options *options, bool wants_symbols)
{
	struct input_options *expanded = arena_copy(&invocation->arena, options, sizeof(*options));
	AUTO_VECTOR struct string_vector paths = { 0 };
	struct error *error = input_list_expand(invocation, &options->paths, &paths)
				      ?: input_prepare(invocation, options);

	*sources = (struct sources){ .invocation = invocation, .options = expanded };
	if (error)
		return error;
	sources->title = sources_title(&paths, &invocation->arena);
	if (!paths.count)
		vector_push(&paths, input_default_path(invocation));
	expanded->paths = (struct string_vector){ arena_copy(&invocation->arena, paths.items,
							     paths.count * sizeof(*paths.items)),
						  paths.count, paths.count };
	options = expanded;
	error = open_source(sources, 0, wants_symbols);
	if (error)
		return error;
	sources->traits = sources->stored.head ? traits_of_stored(&sources->stored)
					       : traits_of(&sources->replay);
	if (sources->replay.recording)
		sources->traits.keys =
			input_keys_of_recording(sources->replay.recording, &invocation->arena);
	sources->traits.keys.is_unread = options->paths.count > 1 || !sources->replay.recording;
	sources->traits.has_stacks |= options->paths.count > 1;
	return NULL;
}

/** Merging forgets where each DSO came from, so this notes the images beforehand. */
static void note_images(struct sources *sources, struct profile *profile,
			const struct profile *part)
{
	for (size_t i = 1; i < part->functions.count; i++) {
		struct function function = part->functions.items[i];
		struct profile_dso dso = part->dsos.items[function.dso.n];
		struct image *image =
			dso.origin ? replay_image(&sources->replay, dso.origin) : NULL;

		dso.origin = NULL;
		function.dso = profile_add_dso(profile, dso);

		function_id id = profile_add_function(profile, function);

		vector_resize(&sources->images, profile->functions.count);
		sources->images.items[id.n] = sources->images.items[id.n] ?: image;
	}
}

struct error *sources_read(struct sources *sources, const struct request *request,
			   struct profile *profile)
{
	struct error *error = NULL;

	if (sources->options->paths.count <= 1)
		return read_source(sources, request, profile);
	for (size_t i = 0; i < sources->options->paths.count && !error; i++) {
		AUTO(profile_fini) struct profile part;

		profile_init(&part);
		error = i ? open_source(sources, i, request->symbols) : NULL;
		error = error ?: read_source(sources, request, &part);
		if (!error && i && part.counts_branches != profile->counts_branches)
			error = error_new(
				"a profile of branches cannot be merged with one of samples");
		if (!error && sources->keeps_inputs)
			note_images(sources, profile, &part);
		if (!error)
			merge_profile(profile, &part);
	}
	profile_seal(profile);
	sources->traits.has_stacks = false;
	vector_each(event, &profile->events)
		sources->traits.has_stacks |= event->has_stacks;
	return error;
}

void sources_fini(struct sources *sources)
{
	close_source(sources);
	vector_each(replay, &sources->kept)
		replay_fini(replay);
	vector_fini(&sources->kept);
	vector_fini(&sources->images);
}
