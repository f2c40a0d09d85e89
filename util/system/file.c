#include "util/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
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
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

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
