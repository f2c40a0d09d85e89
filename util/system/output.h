/**
 * Buffered output that remembers its first failure.
 *
 * Writers add to `text`, call output_drain() now and then, and learn from output_close() whether it
 * all arrived. A reader that closed its end of a pipe is no failure: the rest is dropped.
 */
#pragma once

#include "util/base/text.h"
#include "util/system/atomic_file.h"
#include "util/system/pager.h"

struct output {
	struct text text;
	int fd;
	const char *name;  // for messages
	bool stopped;	   // nothing more will be written, so a long job may as well end
	bool is_paged;	   // if it is a terminal, once there is something to show
	struct pager pager;
	struct error *error;
	struct diagnostics *diagnostics;  // for a format that carries the warnings
	struct atomic_file file;	  // its path is NULL for standard output
};

struct output output_to_stdout(void);

/** Sends an output that has had nothing yet to a file instead: see atomic_file.h. "-" changes
 * nothing. */
MUST_CHECK struct error *output_redirect(struct output *output, const char *path);

/** Writes what has gathered, if that is enough to be worth a system call. */
void output_drain(struct output *output);

/** Writes what has gathered and then @bytes, without copying them if they are many. */
void output_write(struct output *output, const void *bytes, size_t size);

/** Returns @error, or else the output's own. A file is put in place only if there is neither. */
MUST_CHECK struct error *output_close(struct output *output, struct error *error);
