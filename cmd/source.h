/** One input of a command that works on a profile: a recording, or a stored profile. */
#pragma once

#include "cmd/input.h"
#include "cmd/input_list.h"
#include "util/keys/input_keys.h"
#include "util/pprof/stored_labels.h"

/** What the input holds, which the defaults of a report depend on. */
struct input_traits {
	bool has_stacks;
	bool has_branches;
	bool prefers_branches;	// it was recorded for their sake
	struct input_keys keys;
};

struct source {
	struct input input;
	const char *name;		  // for messages
	struct diagnostics *diagnostics;  // the invocation's, or else own_diagnostics
	struct diagnostics own_diagnostics;

	struct replay replay;	   // its recording is NULL unless one is open
	struct pprof_file stored;  // in place of the replay; its head is NULL unless one is open

	// Once it has been read:
	struct profile profile;
	struct label_survey survey;
};

/** @diagnostics is NULL for one of several inputs, which keeps its warnings to itself. */
struct source *source_new(struct input input, struct diagnostics *diagnostics);
void source_free(struct source *source);

MUST_CHECK struct error *source_open(struct source *source, const struct input_options *options,
				     struct replay_options how);

/** The result lives in @arena. */
struct input_traits source_traits(const struct source *source, struct arena *arena);

MUST_CHECK struct error *source_read(struct source *source, const struct request *request);

/** Lets go of the file and its binaries, and keeps what was read. */
void source_close(struct source *source);
