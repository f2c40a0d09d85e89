/**
 * A command that is run once, and of which nothing outlives the run.
 *
 * A keeper process stands between us and the command. It adopts the command's orphans, sums their
 * CPU time, and kills them all when the command ends or our end of a socket closes. So not even
 * SIGKILL leaves one behind, running or stopped.
 */
#pragma once

#include <sys/time.h>
#include <sys/types.h>

#include "util/base/error.h"
#include "util/base/text.h"

struct process_end {
	int status;		     // of the command, as wait() gives it
	uint64_t cpu_ns, kernel_ns;  // of all its descendants; the first includes the second
};

/** A zeroed one has not been started. */
struct process {
	pid_t keeper;
	pid_t pid;   // of the shell, which leads a session
	int socket;  // becomes readable when the command has ended
	int output;  // an unnamed file, with its standard output and error
	bool has_ended;
	struct process_end end;
};

/** Starts only the keeper, for a recorder to attach to. @cpu is -1 for any. */
MUST_CHECK struct error *process_start(struct process *process, const char *line, int cpu,
				       char *const *environment);

/** Starts the command, and leaves it stopped before it has run anything. */
MUST_CHECK struct error *process_launch(struct process *process);

/** Signals the command and its descendants, unless it has ended. */
void process_signal(const struct process *process, int signal);

/** Call it once the socket is readable. */
MUST_CHECK struct error *process_collect(struct process *process);

/** Frees the space of all but the end of the output, so that a flood cannot fill the disk. */
void process_trim_output(const struct process *process);

/** Adds the last lines of the output. */
void process_add_output(const struct process *process, struct text *text);

/** Returns once all its processes are gone. */
void process_fini(struct process *process);

static inline uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * UINT64_C(1000);
}
