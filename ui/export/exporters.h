/** The formats of `export`: one row each. */
#pragma once

#include "util/latency/pairing.h"
#include "util/select/subject.h"
#include "util/system/output.h"

struct feedback;
struct page;

struct exporter {
	const char *name;
	const char *endings;  // of the file names that mean this format, with spaces between
	/** Adds what it needs beyond stacks, symbols and inlines. May be NULL. */
	void (*request)(struct request *request);
	/** The output's name is that of its file, if it has one. */
	struct error *(*write)(const struct subject *subject, struct output *output);
	/** In place of write, for a format that holds code, and so needs the recording open. */
	struct error *(*write_with_code)(const struct page *page, struct text *text);
	/** In place of all those, for a format of paired calls, which reads a recording. */
	struct error *(*write_calls)(const struct answer *answer,
				     const struct pairing_options *options, struct output *output);
	/** Or for a format that a compiler reads, which is about one program. */
	struct error *(*write_feedback)(const struct feedback *feedback, struct output *output);
	bool is_binary;	 // and so is not written to a terminal
	bool shows_baseline;
};

/** NULL past the last. */
const char *exporter_name(size_t index);

/** The format called @name or, if that is NULL, the one with the longest ending that @path has. */
MUST_CHECK struct error *exporter_choose(const char *name, const char *path,
					 const struct exporter **chosen);

/** Folded stacks: `command;outermost;...;innermost PERIOD`, a line for each distinct stack. */
void folded_request(struct request *request);
MUST_CHECK struct error *folded_write(const struct subject *subject, struct output *output);

/** Valgrind's callgrind format, for KCachegrind and callgrind_annotate. */
void callgrind_request(struct request *request);
MUST_CHECK struct error *callgrind_write(const struct subject *subject, struct output *output);

/** speedscope's own JSON: one sampled profile for each thread and event. Needs tracks_request(). */
MUST_CHECK struct error *speedscope_write(const struct subject *subject, struct output *output);

/**
 * The Firefox Profiler's processed format, in version 59; the viewer upgrades it to its own. It is
 * gzipped if the output's name ends in .gz. Needs tracks_request().
 */
MUST_CHECK struct error *firefox_write(const struct subject *subject, struct output *output);

/** The stored form of a profile: see Documentation/reference/pprof.md. */
void pprof_export_request(struct request *request);

/** Compresses, unless the file's name ends in .pb. */
MUST_CHECK struct error *pprof_export_write(const struct subject *subject, struct output *output);
