/** One input of a query. Each kind of input is a row in source.c, and a file. */
#pragma once

#include "util/keys/input_keys.h"
#include "util/pprof/stored_labels.h"
#include "util/profile/window.h"
#include "util/query/input_list.h"
#include "util/replay/replay.h"

/** What the input holds, which the defaults of a view depend on. */
struct input_traits {
	bool has_stacks;
	bool has_branches;
	bool prefers_branches;	  // it was recorded for their sake
	bool lacks_times;	  // it is known to have samples, and none with a time
	struct interval span_ns;  // of its samples; zeros if only reading them will tell
	struct input_keys keys;
};

/** Those of inputs that have not been looked at, which may hold anything. */
#define UNKNOWN_TRAITS \
	((struct input_traits){ .has_stacks = true, .has_branches = true, .keys.is_unread = true })

struct source {
	struct input input;
	const char *name;		  // for messages
	struct diagnostics *diagnostics;  // the query's, or else own_diagnostics
	struct diagnostics own_diagnostics;

	const struct source_kind *kind;
	struct replay replay;	   // its recording is NULL unless one is open
	struct pprof_file stored;  // in place of the replay

	// Once it has been read:
	struct profile profile;
	struct label_survey survey;
};

struct source_options {
	struct replay_options replay;
};

struct source_kind {
	/** Whether @file is of this kind, by what recording_open() made of its first bytes. */
	bool (*owns)(const struct recording *file);
	/** Takes the file over from the source's replay. May be NULL. */
	struct error *(*open)(struct source *source, const struct source_options *options);
	/** The result lives in @arena. */
	struct input_traits (*traits)(const struct source *source, struct arena *arena);
	/** Fills the source's profile and survey. */
	struct error *(*read)(struct source *source, const struct request *request);
	/** Takes the survey's skipped parts out of the profile. */
	struct error *(*skip)(struct source *source, const struct request *request);
};

extern const struct source_kind pprof_source, recording_source;

/** @diagnostics is NULL for one of several inputs, which keeps its warnings to itself. */
struct source *source_new(struct input input, struct diagnostics *diagnostics);
void source_free(struct source *source);

/** Any thread may call. */
MUST_CHECK struct error *source_open(struct source *source, const struct source_options *options);

/** Lets go of the file and its binaries, and keeps what was read. */
void source_close(struct source *source);

/** Warns if the open recording has no samples, unless it is incomplete. */
void source_warn_if_empty(const struct source *source);
