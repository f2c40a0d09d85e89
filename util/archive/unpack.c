#include "util/archive/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>
#include <zlib.h>

#include "util/archive/libarchive.h"
#include "util/archive/member_path.h"
#include "util/base/bounds.h"
#include "util/system/file.h"

// What `perf archive --all` puts beside the recording.
#define INNER_ARCHIVE "perf.symbols.tar.bz2"

enum {
	BLOCK_SIZE = 1 << 16,
	ENTRY_SIZE = 4096,  // what a file, link or folder takes of the disk, however empty
};

struct unpacker {
	struct libarchive lib;
	struct archive *reader;
	const char *root;
	uint64_t taken;	      // of the disk
	uint64_t outer_size;  // once the outer archive is read, so that ratios do not multiply
};

static struct error *read_error(const struct unpacker *unpacker)
{
	if (unpacker->lib.archive_errno(unpacker->reader) == ENOMEM)
		alloc_fail();
	return error_new("%s",
			 unpacker->lib.archive_error_string(unpacker->reader) ?: "it is damaged");
}

static struct error *take_room(struct unpacker *unpacker, uint64_t size)
{
	uint64_t limit = unpacked_size_limit(
		unpacker->outer_size
			?: (uint64_t)unpacker->lib.archive_filter_bytes(unpacker->reader, -1));

	unpacker->taken += size;
	if (unpacker->taken <= limit)
		return NULL;
	return error_new("the archive unpacks to more than %" PRIu64
			 " bytes, which is the limit for its size",
			 limit);
}

/** Returns how many it made. */
static size_t make_parents(char *path, size_t root_length)
{
	size_t count = 0;

	for (char *slash = path + root_length; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		count += !mkdir(path, 0700);  // a failure shows when the member is made
		*slash = '/';
	}
	return count;
}

static struct error *write_file(struct unpacker *unpacker, const char *path)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	AUTO_FREE char *block = xmalloc(BLOCK_SIZE);
	struct error *error = fd < 0 ? error_from_errno("cannot be created") : NULL;

	for (ssize_t size; !error && (size = unpacker->lib.archive_read_data(unpacker->reader,
									     block, BLOCK_SIZE));) {
		error = size < 0 ? read_error(unpacker) : take_room(unpacker, size);
		if (!error && !file_write(fd, block, size))
			error = error_from_errno("cannot be written in %s (set TMPDIR)",
						 file_temporary_root());
	}
	return error;
}

/**
 * Every link is made to point at a normalised path below the root. No name has "..", so whatever
 * links a later name passes through, it stays below the root too.
 */
static struct error *write_link(const struct unpacker *unpacker, struct archive_entry *entry,
				const char *name, const char *path)
{
	const char *hard = unpacker->lib.archive_entry_hardlink(entry);
	const char *target = hard ?: unpacker->lib.archive_entry_symlink(entry) ?: "";
	AUTO_FREE char *joined = hard ? xstrdup(hard) : xasprintf("%s/../%s", name, target);
	AUTO_FREE char *member = member_path_normalise(joined);

	if (*target == '/' || !member)
		return error_new("it links to %s, outside the archive", target);

	AUTO_FREE char *absolute = xasprintf("%s/%s", unpacker->root, member);

	// tar writes a file that it is given twice as a link to itself.
	if (!strcmp(member, name))
		return NULL;
	unlink(path);
	return symlink(absolute, path) ? error_from_errno("cannot be created") : NULL;
}

static struct error *write_member(struct unpacker *unpacker, struct archive_entry *entry,
				  const char *listed)
{
	const char *root = unpacker->root;
	AUTO_FREE char *name = member_path_normalise(listed);
	bool is_link = unpacker->lib.archive_entry_hardlink(entry) ||
		       unpacker->lib.archive_entry_filetype(entry) == AE_IFLNK;

	if (*listed == '/' || !name)
		return error_new("the name leads outside the archive");
	if (!*name || (!is_link && unpacker->lib.archive_entry_filetype(entry) != AE_IFREG))
		return NULL;

	AUTO_FREE char *path = xasprintf("%s/%s", root, name);

	if (strlen(path) >= PATH_MAX)
		return error_new("the name is too long");

	struct error *error =
		take_room(unpacker, (make_parents(path, strlen(root)) + 1) * ENTRY_SIZE);

	if (error)
		return error;
	if (is_link)
		return write_link(unpacker, entry, name, path);
	unlink(path);
	return write_file(unpacker, path);
}

/** Sets @loose_file to the top of the first name, other than that of the inner archive. */
static struct error *write_members(struct unpacker *unpacker, char **loose_file)
{
	for (;;) {
		struct archive_entry *entry;
		int status = unpacker->lib.archive_read_next_header(unpacker->reader, &entry);

		if (status == ARCHIVE_EOF)
			return NULL;
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return read_error(unpacker);

		const char *name = unpacker->lib.archive_entry_pathname(entry) ?: "";
		struct error *error = write_member(unpacker, entry, name);

		if (error)
			return error_wrap(error, "%s", name);
		name += starts_with(name, "./") ? 2 : 0;
		if (!*loose_file && unpacker->lib.archive_entry_filetype(entry) == AE_IFREG &&
		    strcmp(name, INNER_ARCHIVE) != 0)
			*loose_file =
				xasprintf("%s/%.*s", unpacker->root, (int)strcspn(name, "/"), name);
	}
}

/** libarchive skips gzip's checksum, and so would take damaged files for sound ones. */
static struct error *check_gzip(int fd)
{
	AUTO_FREE char *block = xmalloc(BLOCK_SIZE);
	gzFile file = gzdopen(dup(fd), "r");

	if (!file)
		return error_from_errno("reading it again");

	int size = !gzdirect(file);

	while (size > 0)
		size = gzread(file, block, BLOCK_SIZE);
	return gzclose(file) || size ? error_new("its gzip data is damaged") : NULL;
}

static struct error *unpack(struct unpacker *unpacker, const char *path, char **loose_file)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return error_new("%s", strerror(errno));

	struct archive *reader = unpacker->reader = unpacker->lib.archive_read_new();

	if (!reader)
		alloc_fail();
	// Named one by one, since some other filters would run programs.
	unpacker->lib.archive_read_support_format_tar(reader);
	unpacker->lib.archive_read_support_filter_bzip2(reader);
	unpacker->lib.archive_read_support_filter_gzip(reader);
	unpacker->lib.archive_read_support_filter_xz(reader);
	unpacker->lib.archive_read_support_filter_zstd(reader);

	struct error *error = unpacker->lib.archive_read_open_fd(reader, fd, BLOCK_SIZE)
				      ? read_error(unpacker)
				      : write_members(unpacker, loose_file);

	unpacker->outer_size = unpacker->lib.archive_filter_bytes(reader, -1);
	unpacker->lib.archive_read_free(reader);
	// A pipe cannot be read again.
	return error || lseek(fd, 0, SEEK_SET) ? error : check_gzip(fd);
}

struct error *unpacked_archive_init(struct unpacked_archive *unpacked, const char *path)
{
	struct error *error = scratch_folder_init(&unpacked->folder);
	struct unpacker unpacker = { .root = unpacked->folder.path };

	error = error ?: libarchive_load(&unpacker.lib) ?: unpack(&unpacker, path, &unpacked->recording);
	if (error)
		return error_wrap(error, "cannot unpack %s", path);

	AUTO_FREE char *inner = xasprintf("%s/" INNER_ARCHIVE, unpacked->folder.path);

	if (!access(inner, F_OK))
		return error_wrap(unpack(&unpacker, inner, &unpacked->recording),
				  "cannot unpack " INNER_ARCHIVE " in %s", path);
	free(unpacked->recording);
	unpacked->recording = NULL;
	return NULL;
}

void unpacked_archive_fini(struct unpacked_archive *unpacked)
{
	scratch_folder_fini(&unpacked->folder);
	free(unpacked->recording);
	unpacked->recording = NULL;
}
