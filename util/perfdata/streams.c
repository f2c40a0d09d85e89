#include "util/perfdata/streams.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/perfdata/damage.h"
#include "util/perfdata/file_header.h"
#include "util/perfdata/file_kind.h"
#include "util/perfdata/folded_text.h"
#include "util/perfdata/pprof_wire.h"
#include "util/system/decompress.h"
#include "util/system/file.h"
#include "util/system/resources.h"

#define DIGITS "0123456789"

enum {
	SPOOL_BUFFER_SIZE = 256 * 1024
};

/** Takes over @fd, and adds all of its file as a stream. */
static struct error *add_stream(struct recording *recording, int fd)
{
	struct stat status;

	vector_push(&recording->streams, (struct stream){ .fd = fd, .where = "" });
	if (fstat(fd, &status))
		return error_from_errno("cannot read %s", recording->path);
	vector_last(&recording->streams).end = status.st_size;
	vector_last(&recording->streams).file_size = status.st_size;
	vector_last(&recording->streams).written = status.st_mtim;
	recording->stored_size += status.st_size;
	if (recording->streams.count == 1)
		recording->modified = status.st_mtime;
	return NULL;
}

static struct error *check_unchanged(const struct recording *recording, const struct stream *stream,
				     int fd)
{
	struct stat now;

	if (!stream->file_size || fstat(fd, &now) ||
	    ((uint64_t)now.st_size == stream->file_size &&
	     now.st_mtim.tv_sec == stream->written.tv_sec &&
	     now.st_mtim.tv_nsec == stream->written.tv_nsec))
		return NULL;
	// A recorder that is still at work only adds, and the result says that it is of a part.
	if (recording->incomplete && (uint64_t)now.st_size > stream->file_size)
		return NULL;
	return error_blame(
		ERROR_INPUT,
		error_new(
			"%s changed while it was being read; try again once nothing is writing to it",
			recording->path));
}

struct error *recording_check_unchanged(const struct recording *recording)
{
	struct error *error = NULL;

	vector_each(stream, &recording->streams)
		error = error ?: check_unchanged(recording, stream, stream->fd);
	return error;
}

static bool is_of_kind(int fd, enum file_kind wanted)
{
	enum file_kind kind = FILE_KIND_PPROF;
	struct error *error = file_kind_of(fd, "", &kind);
	bool is_one = !error && kind == wanted;

	error_free(error);
	return is_one;
}

static struct error *copy_input(const char *name, int from, int to, struct diagnostics *diagnostics)
{
	AUTO_FREE uint8_t *buffer = xmalloc(SPOOL_BUFFER_SIZE);
	uint8_t magic[MAGIC_SIZE];

	diagnostics_begin_stage(diagnostics, "receiving the recording", 0);
	for (uint64_t total = 0;;) {
		ssize_t got = TEMP_FAILURE_RETRY(read(from, buffer, SPOOL_BUFFER_SIZE));

		if (got <= 0)
			return got ? error_from_errno("cannot read %s", name) : NULL;
		if (!file_write(to, buffer, got))
			return error_from_errno(
				"cannot copy %s to a temporary file (set TMPDIR to a folder with room)",
				name);
		if (total < MAGIC_SIZE)
			memcpy(magic + total, buffer, min_u64(got, MAGIC_SIZE - total));
		total += got;
		diagnostics_advance(diagnostics, got);
		// What is no recording may never end, and its start is enough to refuse it by.
		if (total < MAGIC_SIZE || file_header_has_magic(magic, MAGIC_SIZE))
			continue;
		if (total > PPROF_MAX_SIZE && total - got <= PPROF_MAX_SIZE &&
		    !is_of_kind(to, FILE_KIND_PACKED_RECORDING))
			return NULL;
		if (pprof_wire_may_begin(magic, MAGIC_SIZE))
			continue;
		if (!folded_text_may_begin(magic, MAGIC_SIZE) ||
		    (total > FOLDED_TELLING_SIZE && total - got <= FOLDED_TELLING_SIZE &&
		     !is_of_kind(to, FILE_KIND_FOLDED)))
			return NULL;
	}
}

/** Chunks are read by offset and more than once, so a pipe is first copied to a file. */
static struct error *spool(struct recording *recording, int fd, struct diagnostics *diagnostics)
{
	if (isatty(fd))
		return error_new(
			"%s is a terminal; pipe a recording in (perf record -o - ... | perfsift ... -i -) or give -i a file",
			recording->path);

	int copy = -1;
	struct error *error = file_temporary(&copy);

	if (error)
		return error;
	error = copy_input(recording->path, fd, copy, diagnostics);
	return error_first(error, add_stream(recording, copy));
}

static struct error *cannot_open(const char *path)
{
	const char *cure = "give -i the path of a recording";

	if (errno == ENOENT)
		cure = "make a recording with perf record, or name one with -i";
	else if (errno == EACCES)
		cure = "ask its owner for the right to read it (chown or chmod)";
	else if (errno == EMFILE)
		cure = "give fewer inputs, or raise the limit (ulimit -n)";
	return error_blame(ERROR_SYSTEM, error_new("cannot open %s: %m; %s", path, cure));
}

static struct error *open_member(struct recording *recording, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", recording->path, name);
	int fd = file_open_regular(path);

	if (fd >= 0) {
		struct error *error = add_stream(recording, fd);
		struct stream *stream = &vector_last(&recording->streams);

		stream->where = arena_printf(&recording->arena, " of %s", name);
		stream->part = strtoul(name + strcspn(name, DIGITS), NULL, 10);
		return error;
	}

	bool is_no_file = errno == ENOENT || errno == EISDIR || errno == EINVAL;

	if (!is_no_file)
		return cannot_open(path);
	if (recording->streams.count)
		return NULL;
	return error_new(
		"%s is a directory with no file 'data', so it is not a recording; give -i a perf.data",
		recording->path);
}

/** Parts that cannot each keep a descriptor are laid end to end in one temporary file. */
static struct error *spill_last_part(struct recording *recording, bool is_first)
{
	struct stream *last = &vector_last(&recording->streams);
	AUTO_CLOSE int part = last->fd;
	struct error *error = NULL;
	ssize_t copied = 0;

	last->fd = last[-1].fd;
	if (is_first)
		error = file_temporary(&last->fd);
	last->offset = last->end = lseek(last->fd, 0, SEEK_CUR);
	while (!error && (copied = sendfile(last->fd, part, NULL, 1 << 30)) > 0)
		last->end += copied;
	if (copied < 0)
		return error_from_errno(
			"cannot copy the parts of %s to a temporary file (raise ulimit -n, or set TMPDIR)",
			recording->path);
	error = error ?: check_unchanged(recording, last, part);
	last->file_size = 0;
	return error;
}

static int is_data_member(const struct dirent *entry)
{
	const char *number = entry->d_name + strlen("data.");

	return starts_with(entry->d_name, "data.") && *number && !number[strspn(number, DIGITS)];
}

static struct error *open_directory(struct recording *recording)
{
	struct dirent **entries = NULL;
	int count = scandir(recording->path, &entries, is_data_member, versionsort);

	if (count < 0)
		return cannot_open(recording->path);

	struct error *error = open_member(recording, "data");
	size_t kept = resources_spare_descriptors() + 1;

	for (int i = 0; i < count; i++) {
		size_t opened = recording->streams.count;

		error = error ?: open_member(recording, entries[i]->d_name);
		if (!error && opened >= kept && recording->streams.count > opened)
			error = spill_last_part(recording, opened == kept);
		free(entries[i]);
	}
	free((void *)entries);

	const char *kcore_folder = arena_printf(&recording->arena, "%s/kcore_dir", recording->path);

	if (!access(kcore_folder, F_OK))
		recording->kcore_folder = kcore_folder;
	return error;
}

struct error *streams_open(struct recording *recording, bool is_stdin,
			   struct diagnostics *diagnostics)
{
	AUTO_CLOSE int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				     : open(recording->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return cannot_open(recording->path);
	if (S_ISDIR(status.st_mode) && !is_stdin)
		return open_directory(recording);
	if (!S_ISREG(status.st_mode) || lseek(fd, 0, SEEK_CUR))
		return spool(recording, fd, diagnostics);

	int kept = fd;

	fd = -1;
	return add_stream(recording, kept);
}

struct error *streams_unpack(struct recording *recording, struct diagnostics *diagnostics)
{
	struct stream *stream = &recording->streams.items[0];
	AUTO_CLOSE int packed = stream->fd;
	struct error *flaw = NULL;

	diagnostics_begin_stage(diagnostics, "unpacking the recording", 0);
	stream->fd = -1;

	struct error *error =
		file_temporary(&stream->fd) ?: decompress_file(packed, stream->fd, &flaw);

	error = error_wrap(error, "cannot unpack %s", recording->path)
			?: check_unchanged(recording, stream, packed);
	if (error)
		return error_first(error, flaw);
	stream->file_size = 0;
	stream->end = lseek(stream->fd, 0, SEEK_CUR);
	stream->where = arena_printf(&recording->arena, "%s once unpacked", stream->where);
	if (flaw)
		damage_note(recording, "%s", flaw->message);
	stream->is_cut = flaw;
	error_free(flaw);
	return NULL;
}

void streams_close(struct recording *recording)
{
	// Parts that were laid end to end share a descriptor.
	vector_each(stream, &recording->streams)
		if (stream == recording->streams.items || stream->fd != stream[-1].fd)
			close(stream->fd);
	vector_fini(&recording->streams);
}
