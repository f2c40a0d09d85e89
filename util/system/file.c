#include "util/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/system/read_guard.h"

#define MAX_WHOLE_FILE_BYTES (UINT64_C(1) << 32)  // of kallsyms, a JIT map, a jitdump or a list

int file_open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
		return -1;
	}
	// O_NONBLOCK means nothing to a regular file, but covers a FIFO swapped in since the stat.
	return read_guard_note(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

/** Fails if the links go round in a circle. */
static bool follow_in_root(struct text *place, const char *path, int *links_left, size_t top)
{
	for (const char *end; *path; path = end + !!*end) {
		size_t parent = place->count;
		char target[PATH_MAX];

		end = strchrnul(path, '/');
		if (end - path == 2 && starts_with(path, "..")) {
			while (place->count > top && vector_pop(place) != '/')
				continue;
		} else if (end - path > 1 || (end > path && *path != '.')) {
			text_add_char(place, '/');
			text_add_bytes(place, path, end - path);

			ssize_t size = readlink(text_string(place), target, sizeof(target) - 1);

			if (size <= 0)
				continue;
			target[size] = '\0';
			place->count = *target == '/' ? top : parent;
			if (!(*links_left)-- || !follow_in_root(place, target, links_left, top))
				return false;
		}
	}
	return true;
}

// openat2() would give a descriptor, where a name is wanted, and containers often forbid it.
char *file_path_in_root(const char *root, const char *path)
{
	AUTO(text_fini) struct text place = { 0 };
	int links_left = MAXSYMLINKS;
	struct stat plain_status, status;

	if (!*root)
		return xstrdup(path);
	text_add(&place, root);
	if (!follow_in_root(&place, path, &links_left, place.count))
		return xstrdup(root);

	// The plain spelling is the better one to show, if it comes to the same.
	AUTO_FREE char *plain = xasprintf("%s%s%s", root, *path == '/' ? "" : "/", path);
	bool is_same = stat(plain, &plain_status) ? access(text_string(&place), F_OK)
						  : !stat(text_string(&place), &status) &&
							    status.st_dev == plain_status.st_dev &&
							    status.st_ino == plain_status.st_ino;

	return xstrdup(is_same ? plain : text_string(&place));
}

ssize_t file_read_at(int fd, void *buffer, size_t size, uint64_t offset)
{
	size_t done = 0;

	while (done < size && offset + done <= INT64_MAX - size) {
		ssize_t got = TEMP_FAILURE_RETRY(
			pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done)));

		if (got < 0)
			return -1;
		if (!got)
			break;
		done += got;
	}
	return (ssize_t)done;
}

bool file_write(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written =
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));

		if (written < 0)
			return false;
		done += written;
	}
	return true;
}

bool file_read_rest(int fd, struct text *text)
{
	struct stat status;
	uint64_t stated_size = fstat(fd, &status) ? 0 : status.st_size;

	while (max_u64(stated_size, text->count) <= MAX_WHOLE_FILE_BYTES) {
		vector_reserve(text, text->count + 65536);

		ssize_t got = TEMP_FAILURE_RETRY(
			read(fd, text->items + text->count, text->capacity - text->count));

		if (got <= 0)
			return !got;
		text->count += got;
	}
	errno = EFBIG;
	return false;
}

struct error *file_read(const char *path, struct text *text)
{
	AUTO_CLOSE int fd = read_guard_note(open(path, O_RDONLY | O_CLOEXEC));

	if (fd < 0 || !file_read_rest(fd, text))
		return error_from_errno("cannot read %s", path);
	return NULL;
}

const char *file_temporary_root(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

struct error *file_temporary(int *fd)
{
	const char *folder = file_temporary_root();
	AUTO_FREE char *path = xasprintf("%s/perfsift-XXXXXX", folder);

	*fd = mkostemp(path, O_CLOEXEC);
	if (*fd < 0)
		return error_from_errno("cannot make a temporary file in %s (set TMPDIR)", folder);
	unlink(path);
	return NULL;
}

char *file_next_line(char **rest)
{
	*rest += file_mark_size(*rest);

	char *line = *rest + strspn(*rest, "\r\n"), *end = strchrnul(line, '\n');

	if (!*line)
		return NULL;
	*rest = *end ? end + 1 : end;
	end[end[-1] == '\r' ? -1 : 0] = '\0';
	return line;
}
