/**
 * A private temporary folder that goes away however the process ends. A child process waits for
 * the end of a pipe and then removes it, so not even SIGKILL leaves it behind.
 */
#pragma once

#include <sys/types.h>

#include "util/base/error.h"

/** A zeroed struct has no folder. */
struct scratch_folder {
	char *path;
	pid_t cleanup_pid;
	int pipe_fd;  // closing it has the folder removed
};

MUST_CHECK struct error *scratch_folder_init(struct scratch_folder *folder);

/** Returns once the folder is gone. */
void scratch_folder_fini(struct scratch_folder *folder);
