#include "util/locate/debug_dirs.h"

#include <fts.h>
#include <sys/stat.h>

#include "util/base/arena.h"
#include "util/base/table.h"
#include "util/elf/elf_file.h"
#include "util/system/parallel.h"

struct entry {
	const char *path;
	struct build_id id;
	size_t next;  // a later entry whose id hashes the same, counting from 1; or 0
};

struct debug_dirs {
	struct string_vector roots;  // ends with NULL
	unsigned jobs;

	pthread_mutex_t lock;
	bool is_scanned;
	VECTOR(struct entry) entries;
	struct u64_map firsts;	// from the hash of an id to an entry, counting from 1
	struct arena arena;
};

struct debug_dirs *debug_dirs_new(const struct string_vector *roots, unsigned jobs)
{
	if (!roots->count)
		return NULL;

	struct debug_dirs *dirs = xcalloc(1, sizeof(*dirs));

	vector_extend(&dirs->roots, roots->items, roots->count);
	vector_push(&dirs->roots, NULL);
	dirs->jobs = jobs;
	pthread_mutex_init(&dirs->lock, NULL);
	return dirs;
}

void debug_dirs_free(struct debug_dirs *dirs)
{
	if (!dirs)
		return;
	pthread_mutex_destroy(&dirs->lock);
	vector_fini(&dirs->roots);
	vector_fini(&dirs->entries);
	u64_map_fini(&dirs->firsts);
	arena_fini(&dirs->arena);
	free(dirs);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/** Of compressed files only modules are worth unpacking; and files of /proc have no size. */
static bool may_be_elf(const FTSENT *node)
{
	const char *name = node->fts_name;
	bool is_packed =
		ends_with(name, ".gz") || ends_with(name, ".xz") || ends_with(name, ".zst");

	return node->fts_statp->st_size && (!is_packed || strstr(name, ".ko."));
}

// Links are followed. fts notices loops, but would enter a folder once for each way that leads to
// it.
static void list_files(struct debug_dirs *dirs)
{
	FTS *walk = fts_open((char *const *)dirs->roots.items, FTS_LOGICAL, compare_names);
	AUTO(u64_map_fini) struct u64_map visits = { 0 };

	if (!walk)
		return;
	for (FTSENT *node; (node = fts_read(walk));) {
		const struct stat *status = node->fts_statp;

		if (node->fts_info != FTS_D && node->fts_info != FTS_F)
			continue;
		if ((*u64_map_at(&visits, hash_pair(status->st_dev, status->st_ino)))++)
			fts_set(walk, node, FTS_SKIP);
		else if (node->fts_info == FTS_F && may_be_elf(node))
			vector_push(&dirs->entries,
				    (struct entry){
					    .path = arena_strdup(&dirs->arena, node->fts_path) });
	}
	fts_close(walk);
}

static void read_id(void *context, UNUSED unsigned worker, size_t position)
{
	struct entry *entry = (struct entry *)context + position;
	struct elf_file *file = NULL;

	error_free(elf_file_open(entry->path, &file));
	if (file)
		entry->id = file->build_id;
	elf_file_free(file);
}

static uint64_t hash_id(const struct build_id *id)
{
	return hash_bytes(id->bytes, sizeof(id->bytes));
}

static void scan(struct debug_dirs *dirs)
{
	list_files(dirs);
	parallel_for(dirs->jobs, dirs->entries.count, read_id, dirs->entries.items);
	for (size_t i = dirs->entries.count; i-- > 0;) {
		uint64_t *first = u64_map_at(&dirs->firsts, hash_id(&dirs->entries.items[i].id));

		dirs->entries.items[i].next = *first;
		*first = i + 1;
	}
}

void debug_dirs_find(struct debug_dirs *dirs, const struct build_id *id,
		     struct string_vector *paths)
{
	pthread_mutex_lock(&dirs->lock);
	if (!dirs->is_scanned)
		scan(dirs);
	dirs->is_scanned = true;
	pthread_mutex_unlock(&dirs->lock);
	for (size_t at = u64_map_get(&dirs->firsts, hash_id(id), 0); at;
	     at = dirs->entries.items[at - 1].next)
		vector_push(paths, dirs->entries.items[at - 1].path);
}
