/**
 * Which files a command reads, such as sources, is known only once it has read them. So the file
 * that its output would replace is watched for wherever files are opened.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/** Call it before there are other threads that open files. */
void read_guard_watch(const struct stat *file);

/** Notes that @fd, which may be -1, was opened to be read, and returns it. */
int read_guard_note(int fd);

/** Whether the watched file has been opened since. */
bool read_guard_was_read(void);
