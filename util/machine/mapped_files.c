#include "util/machine/mapped_files.h"

#include <elf.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "util/system/decompress.h"
#include "util/system/file.h"

#define ZIP_MAGIC "PK\3\4"

void mapped_files_fini(struct mapped_files *files)
{
	vector_each(file, &files->files)
		vector_fini(&file->members);
	vector_fini(&files->files);
	interner_fini(&files->paths);
	arena_fini(&files->arena);
}

static int open_under(const char *root, const char *path)
{
	AUTO_FREE char *place = root ? file_path_in_root(root, path) : NULL;

	return place ? file_open_regular(place) : -1;
}

static int open_recorded(const struct mapped_files *files, const char *container, const char *path)
{
	int fd = open_under(files->roots.stored, path);

	if (fd < 0)
		fd = open_under(container, path);
	return fd < 0 ? open_under(files->roots.symfs ?: "", path) : fd;
}

bool mapped_files_have_perf_map(const struct mapped_files *files, int32_t pid)
{
	struct container container = containers_find(&files->catalog->containers, pid);
	AUTO_FREE char *path = xasprintf(PERF_MAP_PATH, pid);
	AUTO_FREE char *inner_path = xasprintf(PERF_MAP_PATH, container.inner_pid);
	AUTO_CLOSE int fd = open_recorded(files, NULL, path);
	AUTO_CLOSE int inner_fd = open_under(container.root, inner_path);

	return fd >= 0 || inner_fd >= 0;
}

static struct mapped_file examine(struct mapped_files *files, const struct sideband *mmap)
{
	AUTO_CLOSE int fd = open_recorded(
		files, containers_find(&files->catalog->containers, mmap->pid).root, mmap->name);
	struct mapped_file file = { .kind = MAPPED_OTHER };
	char magic[8] = { 0 };

	if (fd < 0 || file_read_at(fd, magic, sizeof(magic), 0) < 0) {
		file.kind = MAPPED_MISSING;
	} else if (starts_with(magic, ELFMAG) || decompress_recognises(magic, sizeof(magic))) {
		file.kind = MAPPED_BINARY;
	} else if (starts_with(magic, ZIP_MAGIC)) {
		file.kind = MAPPED_ZIP;
		zip_list(fd, &files->arena, &file.members);
	}
	return file;
}

/** NULL if the recording leaves no doubt of what is mapped. */
static const struct mapped_file *file_of(struct mapped_files *files, const struct sideband *mmap)
{
	const char *name = mmap->name;

	if (!(mmap->mmap.protection & PROT_EXEC) || !(*name == '/' || starts_with(name, "[anon")) ||
	    ends_with(name, ".so") || strstr(base_name(name), ".so.") ||
	    jitdump_is_announced_by(mmap) || dso_catalog_is_identified(files->catalog, mmap))
		return NULL;

	uint32_t number = interner_add_string(&files->paths, name);

	if (number == files->files.count)
		vector_push(&files->files, examine(files, mmap));
	return &files->files.items[number];
}

bool mapped_files_is_generated(struct mapped_files *files, const struct sideband *mmap)
{
	const struct mapped_file *file = file_of(files, mmap);
	// A loader maps a binary privately. A JIT shares its code with a second, writable view.
	bool is_shared = mmap->mmap.flags & MAP_SHARED,
	     is_memfd = starts_with(mmap->name, "/memfd:");

	if (!file || file->kind == MAPPED_BINARY || file->kind == MAPPED_ZIP)
		return false;
	if (*mmap->name == '[' || (is_memfd && is_shared))
		return true;
	if (file->kind == MAPPED_MISSING && !is_shared && !is_memfd &&
	    !starts_with(mmap->name, "/dev/") && !(mmap->mmap.protection & PROT_WRITE))
		return false;
	return dso_catalog_jit(files->catalog, mmap->pid)->jitdump ||
	       mapped_files_have_perf_map(files, mmap->pid);
}

struct sideband mapped_files_unzip(struct mapped_files *files, const struct sideband *mmap)
{
	const struct mapped_file *file = file_of(files, mmap);
	const struct zip_member *member =
		file ? zip_member_at(&file->members, mmap->mmap.file_offset) : NULL;
	struct sideband unzipped = *mmap;

	if (member) {
		AUTO_FREE char *path = xasprintf("%s" ZIP_SEPARATOR "%s", mmap->name, member->name);

		unzipped.name = interner_keep(&files->catalog->names, path);
		unzipped.mmap.file_offset -= member->start;
	}
	return unzipped;
}
