#include "util/replay/replay.h"

#include "util/unwind/unwinder.h"

struct error *replay_open(struct replay *replay, const char *path,
			  const struct replay_options *options, struct diagnostics *diagnostics)
{
	*replay = (struct replay){ .diagnostics = diagnostics,
				   .jobs = options->jobs,
				   .raw_stacks = options->raw_stacks };

	struct error *error = recording_open(path, diagnostics, &replay->recording);

	if (error)
		return error;
	if (replay->recording->is_pprof)
		return options->takes_pprof
			       ? NULL
			       : error_new(
					 "%s is a stored profile, which holds sums and no records; give -i the recording",
					 replay->recording->path);
	error = symbolizer_new(options->symbols, replay->recording, diagnostics,
			       &replay->symbolizer);
	if (error)
		return error;
	if (options->wants_symbols && options->jobs > 1)
		symbolizer_prefetch_kernel(replay->symbolizer);
	error = recording_index(replay->recording, options->jobs, diagnostics);
	if (error)
		return error;
	replay->run = run_name_of_recording(replay->recording);
	replay->machine = machine_new(replay->recording, symbolizer_begin(replay->symbolizer));
	error = itrace_open(replay->recording, replay->machine, replay->symbolizer,
			    &options->itrace, options->jobs, diagnostics, &replay->trace);
	if (error)
		return error;
	replay->unwinder = unwinder_new(replay->recording, replay->machine, replay->symbolizer);
	return NULL;
}

void replay_fini(struct replay *replay)
{
	unwinder_free(replay->unwinder);
	itrace_free(replay->trace);
	symbolizer_free(replay->symbolizer);
	machine_free(replay->machine);
	recording_free(replay->recording);
	*replay = (struct replay){ 0 };
}

bool replay_has_field(const struct replay *replay, uint64_t fields)
{
	vector_each(event, &replay->recording->events)
		if (event->sample_records && (event->attr.sample_type & fields))
			return true;
	return false;
}

struct image *replay_image(const struct replay *replay, const struct dso *dso)
{
	return symbolizer_image(replay->symbolizer, dso, machine_kernel(replay->machine));
}
