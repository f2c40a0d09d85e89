#include "util/system/zip.h"

#include <sys/stat.h>
#include <unistd.h>

#include "util/base/cursor.h"
#include "util/system/file.h"

enum {
	LOCAL_MAGIC = 0x04034b50,
	ENTRY_MAGIC = 0x02014b50,
	END_MAGIC = 0x06054b50,
	LOCAL_SIZE = 30,
	END_SIZE = 22,	// without the comment that may follow
	PAGE_BYTES = 4096,
	MAX_DIRECTORY_SIZE = 256 << 20,
};

/** Up to @size bytes at @offset, which replace what @buffer held. */
static struct cursor read_part(int fd, uint64_t offset, size_t size, struct text *buffer)
{
	buffer->count = 0;
	vector_reserve(buffer, size + 1);

	ssize_t got = file_read_at(fd, buffer->items, size, offset);

	buffer->count = got < 0 ? 0 : got;
	return cursor_over(buffer->items, buffer->count, HOST_IS_BIG_ENDIAN);
}

static struct cursor read_directory(int fd, uint64_t file_size, struct text *buffer)
{
	size_t size = min_u64(file_size, END_SIZE + UINT16_MAX);
	struct cursor tail = read_part(fd, file_size - size, size, buffer);

	for (size_t end = cursor_left(&tail); end >= END_SIZE; end--) {
		const uint8_t *record = tail.at + end - END_SIZE;

		if (load_u32(record, tail.swap) == END_MAGIC)
			return read_part(fd, load_u32(record + 16, tail.swap),
					 min_u64(load_u32(record + 12, tail.swap),
						 min_u64(file_size, MAX_DIRECTORY_SIZE)),
					 buffer);
	}
	return (struct cursor){ 0 };
}

/** Only a member's own header has the padding that aligns it. Returns 0 if there is none. */
static uint64_t find_start(int fd, uint64_t header_offset)
{
	uint8_t header[LOCAL_SIZE];

	if (file_read_at(fd, header, sizeof(header), header_offset) != sizeof(header) ||
	    load_u32(header, HOST_IS_BIG_ENDIAN) != LOCAL_MAGIC)
		return 0;
	return header_offset + LOCAL_SIZE + load_u16(header + 26, HOST_IS_BIG_ENDIAN) +
	       load_u16(header + 28, HOST_IS_BIG_ENDIAN);
}

static int compare_starts(const void *left, const void *right, UNUSED void *context)
{
	const struct zip_member *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: strcmp(a->name, b->name);
}

void zip_list(int fd, struct arena *arena, struct zip_members *members)
{
	AUTO(text_fini) struct text buffer = { 0 };
	struct stat status;

	if (fstat(fd, &status))
		return;

	struct cursor entries = read_directory(fd, status.st_size, &buffer);

	while (cursor_u32(&entries) == ENTRY_MAGIC) {
		cursor_take(&entries, 6);  // versions and flags

		bool is_compressed = cursor_u16(&entries);

		cursor_take(&entries, 12);  // the time, the checksum and the packed size

		uint64_t size = cursor_u32(&entries);
		size_t name_size = cursor_u16(&entries), extra_size = cursor_u16(&entries);
		size_t comment_size = cursor_u16(&entries);

		cursor_take(&entries, 8);  // the disk and attributes

		uint64_t header_offset = cursor_u32(&entries);
		const char *name = (const char *)cursor_take(&entries, name_size);

		cursor_take(&entries, extra_size + comment_size);

		uint64_t start =
			is_compressed || entries.overrun ? 0 : find_start(fd, header_offset);

		if (start && start % PAGE_BYTES == 0 && size &&
		    start + size <= (uint64_t)status.st_size)
			vector_push(members,
				    (struct zip_member){ start, size,
							 arena_string(arena, name, name_size) });
	}
	vector_sort(members, compare_starts, NULL);
}

static int compare_offset(const void *key, const void *item)
{
	const struct zip_member *member = item;
	uint64_t offset = *(const uint64_t *)key;

	return offset < member->start ? -1 : offset - member->start >= member->size;
}

const struct zip_member *zip_member_at(const struct zip_members *members, uint64_t offset)
{
	return members->count ? bsearch(&offset, members->items, members->count,
					sizeof(*members->items), compare_offset)
			      : NULL;
}

char *zip_outer_path(const char *path)
{
	const char *separator = strstr(path, ZIP_SEPARATOR);

	// A folder's name may end in an exclamation mark, too.
	return separator && access(path, F_OK) ? xstrndup(path, separator - path) : xstrdup(path);
}

bool zip_read(int fd, const char *name, struct text *bytes)
{
	AUTO(arena_fini) struct arena arena = { 0 };
	AUTO_VECTOR struct zip_members members = { 0 };

	zip_list(fd, &arena, &members);
	vector_each(member, &members) {
		if (strcmp(member->name, name) != 0)
			continue;
		read_part(fd, member->start, member->size, bytes);
		return bytes->count == member->size;
	}
	return false;
}
