/** A recording made ready to be asked about: indexed, with its machine and its symbolizer. */
#pragma once

#include "util/itrace/itrace.h"
#include "util/machine/machine.h"
#include "util/replay/run_name.h"
#include "util/symbols/symbolizer.h"

struct replay_options {
	struct symbol_cache *symbols;
	unsigned jobs;
	bool takes_pprof;    // which leaves the replay with only its recording, and that unread
	bool wants_symbols;  // so that slow loads can start before the index pass
	bool raw_stacks;     // callers that a chain of frame pointers lacks are not looked for
	struct itrace_options itrace;
};

struct replay {
	struct recording *recording;
	struct machine *machine;
	struct symbolizer *symbolizer;
	struct unwinder *unwinder;
	struct diagnostics *diagnostics;
	unsigned jobs;
	bool raw_stacks;
	struct run_name run;
	struct trace *trace;  // or NULL
};

/** Runs the index pass. Call replay_fini() whether or not it succeeds. */
MUST_CHECK struct error *replay_open(struct replay *replay, const char *path,
				     const struct replay_options *options,
				     struct diagnostics *diagnostics);
void replay_fini(struct replay *replay);

/** Whether any event that has samples records one of the PERF_SAMPLE_* @fields. */
bool replay_has_field(const struct replay *replay, uint64_t fields);

struct image *replay_image(const struct replay *replay, const struct dso *dso);
