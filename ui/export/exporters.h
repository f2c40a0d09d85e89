/** The formats of `export`: one row each. */
#pragma once

#include "util/latency/pairing.h"
#include "util/select/subject.h"
#include "util/system/output.h"

struct listing_options;

struct exporter {
	const char *name;
	const char *endings;  // of the file names that mean this format, with spaces between
	/** Adds what it needs beyond stacks, symbols and inlines. May be NULL. */
	void (*request)(struct request *request);
	/** The output's name is that of its file, if it has one. */
	struct error *(*write)(const struct subject *subject, struct output *output);
	/** In place of write, for a format that holds code, and so needs the recording open. */
	struct error *(*write_with_code)(const struct subject *subject,
					 const struct listing_options *listings,
					 struct output *output);
	/** In place of all those, for a format of paired calls, which reads a recording. */
	struct error *(*write_calls)(const struct answer *answer,
				     const struct pairing_options *options, struct output *output);
	bool is_binary;	 // and so is not written to a terminal
	bool shows_baseline;
};

/** NULL past the last. */
const char *exporter_name(size_t index);

/** The format called @name or, if that is NULL, the one with the longest ending that @path has. */
MUST_CHECK struct error *exporter_choose(const char *name, const char *path,
					 const struct exporter **chosen);
