/** The program that shows long text on a terminal a page at a time. */
#pragma once

#include <sys/types.h>

#include "util/base/error.h"

/** A zeroed pager is not running. */
struct pager {
	pid_t pid;
	int fd;	 // that it reads from
};

/** Starts the user's pager on @fd, unless that is no terminal of ours or they want none. */
void pager_start(struct pager *pager, int fd);

/** Ends its input, and waits until the user leaves it. */
MUST_CHECK struct error *pager_finish(struct pager *pager);
