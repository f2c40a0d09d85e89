#include "util/query/source.h"

static const struct source_kind *const kinds[] = { &pprof_source, &recording_source };

struct source *source_new(struct input input, struct diagnostics *diagnostics)
{
	struct source *source = xcalloc(1, sizeof(*source));

	source->input = input;
	source->name = input.name ?: strcmp(input.path, "-") != 0 ? input.path : "standard input";
	source->diagnostics = diagnostics ?: &source->own_diagnostics;
	diagnostics_init(&source->own_diagnostics);
	profile_init(&source->profile);
	return source;
}

struct error *source_open(struct source *source, const struct source_options *options)
{
	struct error *error = replay_open(&source->replay, source->input.path, &options->replay,
					  source->diagnostics);

	if (error)
		return error_blame(ERROR_INPUT, error);
	for (size_t i = 0; !source->kind && i < ARRAY_LEN(kinds); i++)
		source->kind = kinds[i]->owns(source->replay.recording) ? kinds[i] : NULL;
	assert(source->kind);
	return source->kind->open ? error_blame(ERROR_INPUT, source->kind->open(source, options))
				  : NULL;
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
	run_parts_fini(&source->survey.parts);
	u64_map_fini(&source->survey.skipped);
	diagnostics_fini(&source->own_diagnostics);
	free(source);
}
