#include "util/system/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/system/read_guard.h"

static char *descriptor_path(int fd)
{
	return xasprintf("/proc/self/fd/%d", fd);
}

static char *folder_of(const char *path)
{
	return xasprintf("%.*s.", (int)(base_name(path) - path), path);
}

/** A pid alone will not do: containers that share a folder have the same ones, run after run. */
static char *unused_path(const char *folder)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return xasprintf("%sperfsift-%d-%ld.tmp", folder, getpid(), now.tv_nsec);
}

static int open_unnamed(const char *folder, mode_t mode)
{
	// Only a link from /proc can name it afterwards.
	return access("/proc/self/fd", F_OK) ? -1
					     : open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
}

/**
 * Where symlinks lead from @path. One in /proc, which is where /dev/stdout leads, stands for an
 * open descriptor and is not followed.
 */
static char *follow_links(const char *path)
{
	char *place = xstrdup(path), target[PATH_MAX];

	for (int i = 0; i < MAXSYMLINKS; i++) {
		ssize_t size = readlink(place, target, sizeof(target));
		AUTO_FREE char *folder = folder_of(place);
		struct statfs system;

		if (size <= 0 || statfs(folder, &system) || system.f_type == PROC_SUPER_MAGIC)
			break;
		free(place);
		place = *target == '/' ? xstrndup(target, size)
				       : xasprintf("%s/%.*s", folder, (int)size, target);
	}
	return place;
}

/** Opening /dev/stdout anew would start at the top of a file that the shell is adding to. */
static int open_directly(const char *path)
{
	char *end;
	int fd = (int)strtol(base_name(path), &end, 10);
	struct stat named, own;

	if (!*end && !stat(path, &named) && !fstat(fd, &own) && named.st_dev == own.st_dev &&
	    named.st_ino == own.st_ino)
		return fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
}

struct error *atomic_file_open(struct atomic_file *file, const char *name, mode_t mode)
{
	*file = (struct atomic_file){ .fd = -1, .path = follow_links(name) };

	const char *path = file->path;
	AUTO_FREE char *folder = folder_of(path);
	struct stat old;
	bool exists = !lstat(path, &old);

	if (exists && !S_ISREG(old.st_mode)) {
		file->fd = open_directly(path);
	} else if (*path && (!exists || !access(path, W_OK))) {
		file->temporary_path = unused_path(folder);
		file->fd = open_unnamed(folder, mode);
		if (file->fd < 0) {
			file->fd = open(file->temporary_path,
					O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
			file->has_name = file->fd >= 0;
		}
		if (file->fd >= 0 && exists)
			fchmod(file->fd, old.st_mode & ACCESSPERMS);
	}
	return file->fd < 0 ? atomic_file_close(file, error_from_errno("cannot write %s", name))
			    : NULL;
}

static bool put_in_place(struct atomic_file *file)
{
	AUTO_FREE char *unnamed = descriptor_path(file->fd);

	if (file->temporary_path && !file->has_name) {
		if (linkat(AT_FDCWD, unnamed, AT_FDCWD, file->temporary_path, AT_SYMLINK_FOLLOW))
			return false;
		file->has_name = true;
	}

	// Some file systems report a full disk only now.
	bool closed = !close(file->fd);

	file->fd = -1;
	return closed && (!file->temporary_path || !rename(file->temporary_path, file->path));
}

struct error *atomic_file_close(struct atomic_file *file, struct error *error)
{
	if (!error && read_guard_was_read())
		error = error_new("%s is an input; name another file to write", file->path);
	if (!error && !put_in_place(file))
		error = error_from_errno("cannot write %s", file->path);
	if (error && file->temporary_path && file->has_name)
		unlink(file->temporary_path);
	alloc_close_at(&file->fd);
	free(file->path);
	free(file->temporary_path);
	*file = (struct atomic_file){ .fd = -1 };
	return error;
}
