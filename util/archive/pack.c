#include "util/archive/pack.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "util/archive/libarchive.h"
#include "util/system/atomic_file.h"
#include "util/system/file.h"

enum {
	BLOCK_SIZE = 1 << 20
};

static const struct compression {
	const char *extension;
	int filter;
} compressions[] = {
	{ ".tar.bz2", ARCHIVE_FILTER_BZIP2 }, { ".tar.gz", ARCHIVE_FILTER_GZIP },
	{ ".tgz", ARCHIVE_FILTER_GZIP },      { ".tar.xz", ARCHIVE_FILTER_XZ },
	{ ".tar.zst", ARCHIVE_FILTER_ZSTD },  { ".tar", ARCHIVE_FILTER_NONE },
};

struct writer {
	struct libarchive lib;
	struct archive *tar;
};

static const struct compression *compression_of(const char *path)
{
	for (size_t i = 0; i < ARRAY_LEN(compressions); i++)
		if (ends_with(path, compressions[i].extension))
			return &compressions[i];
	return NULL;
}

struct error *pack_check_name(const char *path)
{
	struct stat status;

	if (!compression_of(path))
		return error_new("%s does not end in .tar, .tar.bz2, .tar.gz, .tar.xz or .tar.zst",
				 path);
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return error_new("%s exists, and is not a regular file", path);
	return NULL;
}

static struct error *write_error(struct writer *writer)
{
	int number = writer->lib.archive_errno(writer->tar);
	const char *message = writer->lib.archive_error_string(writer->tar);

	return error_new("%s", number > 0 ? strerror(number) : message ?: "unknown failure");
}

static struct error *write_header(struct writer *writer, const struct member *member, size_t size)
{
	struct archive_entry *entry = writer->lib.archive_entry_new();

	if (!entry)
		alloc_fail();
	writer->lib.archive_entry_set_pathname(entry, member->name);
	writer->lib.archive_entry_set_mode(entry, member->link ? AE_IFLNK | 0777 : AE_IFREG | 0644);
	writer->lib.archive_entry_set_symlink(entry, member->link);
	writer->lib.archive_entry_set_size(entry, (int64_t)size);
	writer->lib.archive_entry_set_mtime(entry, time(NULL), 0);

	int status = writer->lib.archive_write_header(writer->tar, entry);

	writer->lib.archive_entry_free(entry);
	return status < ARCHIVE_WARN ? write_error(writer) : NULL;
}

static struct error *write_bytes(struct writer *writer, const void *bytes, size_t size)
{
	return size && writer->lib.archive_write_data(writer->tar, bytes, size) < 0
		       ? write_error(writer)
		       : NULL;
}

static struct error *copy_file(struct writer *writer, const struct member *member)
{
	AUTO_CLOSE int fd = file_open_regular(member->source);
	AUTO(text_fini) struct text buffer = { 0 };
	struct stat status;

	// Files in /proc claim to be empty.
	if (fd < 0 || fstat(fd, &status) || (!status.st_size && !file_read_rest(fd, &buffer)))
		return error_from_errno("cannot read %s", member->source);

	size_t size = status.st_size;
	struct error *error = write_header(writer, member, size ?: buffer.count)
				      ?: write_bytes(writer, buffer.items, buffer.count);

	vector_reserve(&buffer, BLOCK_SIZE);
	for (size_t done = 0; !error && done < size; done += BLOCK_SIZE) {
		size_t wanted = min_u64(size - done, BLOCK_SIZE);

		if (file_read_at(fd, buffer.items, wanted, done) != (ssize_t)wanted)
			return error_new("cannot read all of %s", member->source);
		error = write_bytes(writer, buffer.items, wanted);
	}
	return error;
}

static struct error *write_tar(struct writer *writer, const struct manifest *manifest, int filter,
			       int fd, struct diagnostics *diagnostics)
{
	struct error *error = NULL;

	writer->tar = writer->lib.archive_write_new();
	if (!writer->tar)
		alloc_fail();
	if (writer->lib.archive_write_set_format_gnutar(writer->tar) ||
	    writer->lib.archive_write_add_filter(writer->tar, filter) ||
	    writer->lib.archive_write_open_fd(writer->tar, fd))
		error = write_error(writer);
	diagnostics_begin_stage(diagnostics, "packing", manifest->members.count);
	for (size_t i = 0; !error && i < manifest->members.count; i++) {
		const struct member *member = &manifest->members.items[i];

		if (member->source)
			error = copy_file(writer, member);
		else
			error = write_header(writer, member, member->size)
					?: write_bytes(writer, member->bytes, member->size);
		diagnostics_advance(diagnostics, 1);
	}
	if (!error && writer->lib.archive_write_close(writer->tar))
		error = write_error(writer);
	writer->lib.archive_write_free(writer->tar);
	return error;
}

struct error *pack_write(const struct manifest *manifest, const char *path,
			 struct diagnostics *diagnostics)
{
	// Only its owner may read it, as with perf.data: kallsyms gives away kernel addresses.
	struct atomic_file file;
	struct writer writer;
	struct error *error = libarchive_load(&writer.lib) ?: atomic_file_open(&file, path, 0600);

	if (error)
		return error;
	fchmod(file.fd, 0600);	// and not the mode of the file that it replaces
	error = write_tar(&writer, manifest, compression_of(path)->filter, file.fd, diagnostics);
	return atomic_file_close(&file, error_wrap(error, "cannot write %s", path));
}
