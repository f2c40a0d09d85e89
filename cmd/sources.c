#include "cmd/sources.h"

#include "cmd/reading.h"
#include "util/profile/merge.h"
#include "util/replay/trace_labels.h"

struct merging {
	struct sources *sources;
	struct profile *profile;
	const char *first_name;	 // of the first input that was merged; or NULL
};

struct error *sources_open(struct sources *sources, struct invocation *invocation,
			   const struct input_options *options, bool wants_symbols)
{
	struct input_list *inputs = &sources->inputs;

	*sources = (struct sources){ .invocation = invocation, .options = options };

	struct error *error = input_list_add(inputs, invocation, &options->paths, 0)
				      ?: input_prepare(invocation, options);

	if (error)
		return error;
	sources->title = input_list_title(inputs, 0, &invocation->arena);
	if (!inputs->count)
		vector_push(inputs, (struct input){ .path = input_default_path(invocation) });

	bool is_alone = inputs->count == 1;

	sources->first = source_new(inputs->items[0], is_alone ? &invocation->diagnostics : NULL);
	error = source_open(sources->first, options,
			    input_replay_options(invocation, options, wants_symbols));
	if (error) {
		vector_each(warning, &sources->first->own_diagnostics.warnings)
			diagnostics_warn(&invocation->diagnostics, warning->share, "%s",
					 warning->message);
		return error;
	}
	if (is_alone) {
		sources->replay = sources->first->replay;
		sources->stored = sources->first->stored;
	}
	sources->replay.diagnostics = &invocation->diagnostics;
	sources->traits = source_traits(sources->first, &invocation->arena);
	sources->traits.keys.is_unread |= !is_alone;
	sources->traits.has_stacks |= !is_alone;
	sources->traits.has_branches |= !is_alone;  // one that has none is refused by name
	return NULL;
}

/** Merging forgets where each DSO came from, so this notes the images beforehand. */
static void note_images(struct sources *sources, struct profile *profile,
			const struct source *source)
{
	const struct profile *part = &source->profile;

	for (size_t i = 1; i < part->functions.count; i++) {
		struct function function = part->functions.items[i];
		struct profile_dso dso = part->dsos.items[function.dso.n];
		struct image *image = dso.origin ? replay_image(&source->replay, dso.origin) : NULL;

		dso.origin = NULL;
		function.dso = profile_add_dso(profile, dso);

		function_id id = profile_add_function(profile, function);

		vector_resize(&sources->images, profile->functions.count);
		sources->images.items[id.n] = sources->images.items[id.n] ?: image;
	}
}

static struct error *take_only_input(void *context, struct source *source, UNUSED bool is_left_out)
{
	struct merging *merging = context;

	profile_fini(merging->profile);
	*merging->profile = source->profile;
	profile_init(&source->profile);
	vector_push(&merging->sources->kept, source);
	return NULL;
}

static struct error *merge_input(void *context, struct source *source, bool is_left_out)
{
	struct merging *merging = context;
	struct sources *sources = merging->sources;
	struct profile *profile = merging->profile, *part = &source->profile;
	// Even a profile of no samples needs events, so the last input is merged if none was.
	bool is_wanted = !is_left_out || (!merging->first_name &&
					  source->input.path == vector_last(&sources->inputs).path);
	struct error *error = NULL;

	if (is_wanted && merging->first_name && part->counts_branches != profile->counts_branches) {
		error = error_new(
			"%s and %s: a profile of branches cannot be merged with one of samples",
			merging->first_name, source->name);
	} else if (is_wanted) {
		if (sources->keeps_inputs)
			note_images(sources, profile, source);
		merge_profile(profile, part);
		merging->first_name = merging->first_name ?: source->name;
	}
	if (sources->keeps_inputs) {
		profile_fini(part);
		profile_init(part);
		vector_push(&sources->kept, source);
	} else {
		source_free(source);
	}
	return error;
}

/** The first input chose the default key, before the others were known. */
static void warn_of_untraced(const struct sources *sources, const struct request *request,
			     const struct profile *profile)
{
	if (!sources->traits.keys.is_all_tracepoints || request->is_for_storage ||
	    !request_has_label(request, TRACE_LABEL))
		return;
	vector_each(entry, &profile->entries) {
		const struct profile_event *event = &profile->events.items[entry->event];

		if (!event->is_tracepoint) {
			diagnostics_warn(
				&sources->invocation->diagnostics, 1,
				"%s is not a tracepoint, so it has no trace output; choose other keys, as with --sort comm,dso,symbol",
				event->name);
			return;
		}
	}
}

struct error *sources_read(struct sources *sources, const struct request *request,
			   struct profile *profile)
{
	bool is_alone = sources->inputs.count == 1;
	AUTO(reading_fini)
	struct reading reading = {
		.invocation = sources->invocation,
		.options = sources->options,
		.inputs = &sources->inputs,
		.request = request,
		.first = sources->first,
		.keeps_open = is_alone || sources->keeps_inputs,
		.take = is_alone ? take_only_input : merge_input,
		.context = &(struct merging){ sources, profile, NULL },
	};

	sources->first = NULL;

	struct error *error = reading_run(&reading);

	reading_declare_keys(&reading, profile);
	if (error) {
		sources->replay = (struct replay){ .diagnostics = sources->replay.diagnostics };
		sources->stored = (struct pprof_file){ 0 };
	}
	if (is_alone || error)
		return error;
	profile_seal(profile);
	warn_of_untraced(sources, request, profile);
	sources->traits.has_stacks = false;
	vector_each(event, &profile->events)
		sources->traits.has_stacks |= event->has_stacks;
	return NULL;
}

void sources_fini(struct sources *sources)
{
	source_free(sources->first);
	vector_each(source, &sources->kept)
		source_free(*source);
	vector_fini(&sources->kept);
	vector_fini(&sources->images);
	vector_fini(&sources->inputs);
}
