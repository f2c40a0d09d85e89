/** The options of report that tell of the recording itself, and not of its samples. */
#pragma once

#include "cmd/common/query_options.h"

struct recording_options {
	bool header, header_only, topology, stats, tasks, mmaps, dump, threads;
	const char *pretty;
	enum cli_choice skip_empty;
};

extern const struct cli_option recording_option_group[];

/** The first of them that was given and is about the text of one recording; or NULL. */
const char *recording_option_given(const struct recording_options *options);

/** The same, of those that take the place of the report. */
const char *recording_option_instead(const struct recording_options *options);

/** For a prepared query, and one of those. */
MUST_CHECK struct error *recording_describe(struct invocation *invocation,
					    const struct recording_options *options);

/** Writes the header if it was asked for, and returns whether it was. */
bool recording_write_header(struct invocation *invocation, const struct recording_options *options);

/** Writes the table of --threads, if that was asked for. */
MUST_CHECK struct error *recording_write_threads(struct invocation *invocation,
						 const struct recording_options *options);
