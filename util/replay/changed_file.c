#include "util/replay/changed_file.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "util/system/file.h"

enum {
	LARGEST_PAGE_SIZE = 64 << 10
};

static void measure_mappings(struct change_detector *detector)
{
	vector_each(record, &detector->recording->sideband) {
		if (!record_is_mmap(&record->head) || !(record->mmap.protection & PROT_EXEC))
			continue;

		uint32_t number = interner_add_string(&detector->paths, record->name);

		vector_resize(&detector->extents, interner_count(&detector->paths));

		struct mapped_extent *extent = &detector->extents.items[number];

		extent->last_offset = max_u64(extent->last_offset, record->mmap.file_offset);
		extent->longest = max_u64(extent->longest, record->mmap.length);
	}
}

/** A loader first maps all segments in one piece, which may well be longer than the file. */
static uint64_t memory_span(const struct elf_file *file)
{
	uint64_t start = UINT64_MAX, end = 0;

	vector_each(segment, &file->segments) {
		start = min_u64(start, segment->p_vaddr);
		end = max_u64(end, segment->p_vaddr + segment->p_memsz);
	}
	return end > start ? end - start : 0;
}

static bool is_too_small(struct change_detector *detector, const struct image *image, uint64_t size)
{
	if (!detector->extents.count)
		measure_mappings(detector);

	uint32_t number = interner_add_string(&detector->paths, image->dso->path);

	vector_resize(&detector->extents, interner_count(&detector->paths));

	struct mapped_extent extent = detector->extents.items[number];
	uint64_t room = max_u64(size, memory_span(image->files.runtime));

	return extent.last_offset >= size ||
	       extent.longest > room + UINT64_C(2) * LARGEST_PAGE_SIZE;
}

/** A copy has an inode and times of its own. A recorded path may go on with " (deleted)". */
static bool is_at_recorded_path(const struct image *image)
{
	const char *path = image->files.runtime->path;

	while (starts_with(path, "//"))
		path++;
	return starts_with(image->dso->path, path);
}

static bool has_other_generation(int fd, uint64_t recorded)
{
	// The request is declared for a long, but file systems write an int.
	uint32_t generation[2] = { 0 };

	return recorded && !ioctl(fd, FS_IOC_GETVERSION, generation) && generation[0] &&
	       generation[0] != (uint32_t)recorded;
}

const char *change_detector_check(struct change_detector *detector, const struct image *image)
{
	const struct dso *dso = image->dso;
	time_t recorded = detector->recording->modified;
	struct stat status;

	if (dso->kind != DSO_FILE || dso->build_id.size || !image->files.runtime)
		return NULL;

	AUTO_CLOSE int fd = file_open_regular(image->files.runtime->path);

	if (fd < 0 || fstat(fd, &status))
		return NULL;
	if (is_too_small(detector, image, status.st_size))
		return "it is smaller than what was mapped";
	if (!is_at_recorded_path(image))
		return NULL;
	if (dso->inode && dso->inode != status.st_ino)
		return "its inode differs";
	if (has_other_generation(fd, dso->generation))
		return "its inode has been reused";
	if (recorded && status.st_mtime > recorded)
		return "it is newer than the recording";
	return NULL;
}

void change_detector_fini(struct change_detector *detector)
{
	interner_fini(&detector->paths);
	vector_fini(&detector->extents);
}
