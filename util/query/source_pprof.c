/** A stored profile as an input. */
#include "util/pprof/kernel_addresses.h"
#include "util/pprof/stored_pass.h"
#include "util/query/source.h"
#include "util/replay/trace_labels.h"

static bool is_pprof(const struct recording *file)
{
	return file->is_pprof;
}

static struct error *open_pprof(struct source *source, UNUSED const struct source_options *options)
{
	struct error *error = pprof_file_init(&source->stored, source->name,
					      source->replay.recording->streams.items[0].fd);

	error = error_first(recording_check_unchanged(source->replay.recording), error);
	replay_fini(&source->replay);
	return error;
}

static struct input_traits traits_of(const struct source *source, UNUSED struct arena *arena)
{
	const struct pprof_file *file = &source->stored;
	const Pprof__Details *details = file->head->details;
	// A request for branches is refused later, with the cure that suits a stored profile.
	struct input_traits traits = { .has_branches = true,
				       .prefers_branches = details && (details->counts_branches ||
								       details->prefers_branches),
				       .keys.is_unread = true };

	for (size_t i = 0; details && i < details->n_label_types; i++)
		traits.keys.is_all_tracepoints |=
			!strcmp(file->strings.items[details->label_types[i]->key], TRACE_LABEL);
	vector_each(stored, &file->events) {
		traits.has_stacks |= stored->event.has_stacks;
		traits.keys.is_all_tracepoints &= stored->event.is_tracepoint;
	}
	return traits;
}

static struct error *read_pprof(struct source *source, const struct request *request)
{
	struct error *error = stored_pass_run(&source->stored, request, source->diagnostics,
					      &source->profile, &source->survey);

	if (request->is_for_storage)
		kernel_addresses_hide(&source->profile);
	return error;
}

static struct error *read_again(struct source *source, const struct request *request)
{
	run_parts_fini(&source->survey.parts);
	profile_fini(&source->profile);
	profile_init(&source->profile);
	return read_pprof(source, request);
}

const struct source_kind pprof_source = { is_pprof, open_pprof, traits_of, read_pprof, read_again };
