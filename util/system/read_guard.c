#include "util/system/read_guard.h"

#include <stdatomic.h>

// Of the process, as its output is: a context would have to reach every reader of every file.
static struct stat watched;
static atomic_bool was_read;

void read_guard_watch(const struct stat *file)
{
	watched = *file;
}

int read_guard_note(int fd)
{
	struct stat file;

	if (S_ISREG(watched.st_mode) && fd >= 0 && !fstat(fd, &file) &&
	    file.st_dev == watched.st_dev && file.st_ino == watched.st_ino)
		was_read = true;
	return fd;
}

bool read_guard_was_read(void)
{
	return was_read;
}
