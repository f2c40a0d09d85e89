#include "util/bench/layout.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/system/file.h"

#define WORD_ENDS " \t\n'\";&|()<>=:"

enum {
	BALLAST_SIZE = 128 << 20,
	MOST_EXTRA_PAGES = 256,
	MOST_ENVIRONMENT_PADDING = 4096,
	MOST_PATH_PADDING = 64,
};

static size_t random_below(size_t limit)
{
	uint32_t value;

	return getrandom(&value, sizeof(value), 0) == sizeof(value) ? value % limit : 0;
}

void layout_note_file(struct layout_shuffler *shuffler, int side, size_t variant, const char *path)
{
	size_t count = interner_count(&shuffler->known);

	path = interner_keep(&shuffler->paths, path);
	*u64_map_at(&shuffler->sides_of_path, (uintptr_t)path) |= 1U << side;
	if (interner_add(&shuffler->known, (uint64_t[]){ (uintptr_t)path, side, variant },
			 3 * sizeof(uint64_t)) == count)
		vector_push(&shuffler->files, (struct mapped_file){ path, side, variant });
}

/** Adds the files that the side's command @own runs and its command @other does not. */
static void add_own_files(const struct layout_shuffler *shuffler, int side, size_t own,
			  size_t other, struct string_vector *paths)
{
	vector_each(file, &shuffler->files) {
		uint64_t key[] = { (uintptr_t)file->path, side, other };

		if (file->side == side && file->variant == own &&
		    !interned_table_find(&shuffler->known.table,
					 &(struct interned){ key, sizeof(key) }))
			vector_push(paths, file->path);
	}
}

const char *layout_counterpart(const struct layout_shuffler *shuffler, int side, size_t variant,
			       const char *path)
{
	AUTO_VECTOR struct string_vector own = { 0 }, firsts = { 0 };

	add_own_files(shuffler, side, variant, 0, &own);
	add_own_files(shuffler, side, 0, variant, &firsts);
	for (size_t i = 0; own.count == firsts.count && i < own.count; i++)
		if (!strcmp(own.items[i], path))
			return firsts.items[i];
	return path;
}

/** The pages that were freed last are the first to be given out, so a file would get its own. */
static void occupy(struct layout_shuffler *shuffler, size_t size)
{
	size_t page = getpagesize();

	if (!shuffler->ballast) {
		char *ballast = mmap(NULL, BALLAST_SIZE, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

		if (ballast == MAP_FAILED)
			return;
		madvise(ballast, BALLAST_SIZE, MADV_DONTFORK);
		madvise(ballast, BALLAST_SIZE, MADV_NOHUGEPAGE);
		shuffler->ballast = ballast;
	}
	for (size_t pages = size / page + random_below(MOST_EXTRA_PAGES);
	     pages && shuffler->ballast_used < BALLAST_SIZE; pages--) {
		shuffler->ballast[shuffler->ballast_used] = 1;
		shuffler->ballast_used += page;
	}
}

static bool is_mostly_cached(int fd, size_t size)
{
	size_t pages = (size - 1) / getpagesize() + 1, cached = 0;
	AUTO_FREE unsigned char *states = xcalloc(pages, 1);
	void *view = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

	if (view == MAP_FAILED)
		return false;
	mincore(view, size, states);
	munmap(view, size);
	for (size_t i = 0; i < pages; i++)
		cached += states[i] & 1;
	return cached * 2 > pages;
}

/** False if the file is known to have stayed where it was. */
static bool move_file(struct layout_shuffler *shuffler, const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	struct stat status;
	char buffer[1 << 15];

	if (fd < 0 || fstat(fd, &status) || !status.st_size)
		return true;
	if (shuffler->ballast_used > BALLAST_SIZE / 2) {
		madvise(shuffler->ballast, BALLAST_SIZE, MADV_DONTNEED);
		shuffler->ballast_used = 0;
	}
	fdatasync(fd);	// a dirty page is not dropped
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);

	// The kernel tells the truth only of a file that we could write.
	bool stayed = !access(path, W_OK) && is_mostly_cached(fd, status.st_size);

	occupy(shuffler, status.st_size);
	// Reading ahead would take large folios, and so the very ones that were just freed.
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	while (read(fd, buffer, sizeof(buffer)) > 0)
		continue;
	return !stayed;
}

/** A system tool or library that only one side uses is often held by others, and is no build. */
static bool is_of_system(const char *path)
{
	return starts_with(path, "/usr/") || starts_with(path, "/lib") ||
	       starts_with(path, "/bin/");
}

void layout_move_files(struct layout_shuffler *shuffler, const size_t variants[2],
		       struct diagnostics *diagnostics)
{
	vector_each(file, &shuffler->files)
		if (file->variant == variants[file->side] &&
		    u64_map_get(&shuffler->sides_of_path, (uintptr_t)file->path, 0) != 3 &&
		    !move_file(shuffler, file->path) && !is_of_system(file->path))
			WARN(diagnostics, "unmoved-code", 1, .input = file->path);
}

void layout_shuffler_fini(struct layout_shuffler *shuffler)
{
	if (shuffler->ballast)
		munmap(shuffler->ballast, BALLAST_SIZE);
	vector_fini(&shuffler->files);
	interner_fini(&shuffler->paths);
	interner_fini(&shuffler->known);
	u64_map_fini(&shuffler->sides_of_path);
}

char **layout_pad_environment(struct arena *arena)
{
	size_t count = 0;

	while (environ[count])
		count++;

	char **padded = arena_alloc(arena, (count + 2) * sizeof(*padded));

	memcpy(padded, environ, count * sizeof(*padded));
	padded[count] = arena_printf(arena, "PERFSIFT_PADDING=%0*d",
				     (int)random_below(MOST_ENVIRONMENT_PADDING), 0);
	return padded;
}

struct path_word {
	const char *slash;  // its last; NULL past the last word
	size_t length;
};

/** The next word from *@rest on that is the path of a file, and is not in the @other command. */
static struct path_word next_path(const char **rest, const char *other)
{
	while (*(*rest += strspn(*rest, WORD_ENDS))) {
		size_t length = strcspn(*rest, WORD_ENDS);
		AUTO_FREE char *word = xstrndup(*rest, length);
		const char *slash = memrchr(*rest, '/', length), *twin = strstr(other, word);
		struct stat status;

		*rest += length;
		if (twin && (twin == other || strchr(WORD_ENDS, twin[-1])) &&
		    strchr(WORD_ENDS, twin[length]))
			continue;
		if (slash && !stat(word, &status) && S_ISREG(status.st_mode))
			return (struct path_word){ slash, length };
	}
	return (struct path_word){ 0 };
}

void layout_pad_paths(const char *const commands[2], char *lines[2])
{
	const char *whole[2] = { commands[0], commands[1] ?: "" };
	const char *rest[2] = { whole[0], whole[1] }, *copied[2] = { whole[0], whole[1] };
	struct text padded[2] = { 0 };

	for (;;) {
		struct path_word words[2] = { next_path(&rest[0], whole[1]),
					      next_path(&rest[1], whole[0]) };
		size_t length =
			max_u64(words[0].length, words[1].length) + random_below(MOST_PATH_PADDING);

		if (!words[0].slash && !words[1].slash)
			break;
		for (int side = 0; side < 2; side++) {
			if (!words[side].slash)
				continue;
			text_add_bytes(&padded[side], copied[side],
				       words[side].slash - copied[side]);
			text_repeat(&padded[side], '/', (ptrdiff_t)(length - words[side].length));
			copied[side] = words[side].slash;
		}
	}
	for (int side = 0; side < 2; side++) {
		text_add(&padded[side], copied[side]);
		lines[side] = commands[side] ? text_release(&padded[side]) : NULL;
		text_fini(&padded[side]);
	}
}
