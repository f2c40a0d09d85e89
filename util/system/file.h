/** Reading and writing files, with short transfers and interruptions dealt with. */
#pragma once

#include <sys/types.h>

#include "util/base/error.h"
#include "util/base/text.h"

/**
 * Opens a path that came out of a recording. Anything but a regular file is refused, since a FIFO
 * would hang us and opening a device can have effects. Returns -1 and sets errno on failure.
 */
int file_open_regular(const char *path);

/**
 * Where @path leads on a machine whose root is the folder @root: neither `..` nor a symbolic link
 * leads out of it. If @root is "", that is @path. The caller frees the result, which may not exist.
 */
RETURNS_MEMORY char *file_path_in_root(const char *root, const char *path);

/** Reads until @size bytes or the end of the file. Returns how many, or -1 with errno set. */
ssize_t file_read_at(int fd, void *buffer, size_t size, uint64_t offset);

/** Writes all of @bytes, or returns false with errno set. */
bool file_write(int fd, const void *bytes, size_t size);

/** Appends the rest of @fd to @text, or fails with errno set, as past 4 GiB. Works in /proc. */
bool file_read_rest(int fd, struct text *text);

/** Appends a file that the user named, which may be a pipe, to @text. */
MUST_CHECK struct error *file_read(const char *path, struct text *text);

/** $TMPDIR, or /tmp. */
const char *file_temporary_root(void);

/** Makes a file there that has no name, and so vanishes with the process. */
MUST_CHECK struct error *file_temporary(int *fd);

/** How many bytes of @line are the byte order mark with which some editors begin a file. */
static inline size_t file_mark_size(const char *line)
{
	return starts_with(line, "\xef\xbb\xbf") ? 3 : 0;
}

/**
 * Cuts the next line off the string at *@rest, in place, and returns it without its LF or CRLF.
 * A byte order mark and empty lines are passed over, and the last needs no newline. NULL at the
 * end.
 */
char *file_next_line(char **rest);
