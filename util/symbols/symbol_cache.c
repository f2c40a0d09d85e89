#include "util/symbols/symbol_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "util/base/interner.h"
#include "util/locate/debug_dirs.h"
#include "util/locate/debuginfod.h"
#include "util/locate/host_kernel.h"

// Images that nobody holds are kept for later inputs, within limits, so that a long series of
// builds does not fill the memory. The oldest go first.
enum {
	MAX_IDLE_BYTES = 512 << 20,   // of their files, and of what was read from them
	LEAST_IMAGE_BYTES = 1 << 20,  // which also limits their number
	JOINS_OF_GRACE = 4,	      // for which even a larger one is kept
};

struct shared_image {
	struct image *image;  // or NULL
	size_t holds;
	// While it is idle:
	size_t last_join;
	uint64_t bytes;
};

struct hold {
	const struct image_sources *holder;
	uint32_t image;
};

struct symbol_cache {
	struct symbol_options options;

	pthread_mutex_t lock;
	struct kallsyms_loader *kallsyms;  // NULL until the first join
	size_t joins;
	struct interner keys;
	VECTOR(struct shared_image) images;  // by the number of the key
	VECTOR(struct hold) holds;
	struct u32_vector idle;	 // the oldest first
	uint64_t idle_bytes;
	struct arena dsos;
};

struct symbol_cache *symbol_cache_new(const struct symbol_options *options)
{
	struct symbol_cache *cache = xcalloc(1, sizeof(*cache));

	cache->options = *options;
	cache->options.debug_dirs = debug_dirs_new(&cache->options.debug_roots, options->jobs);
	cache->options.debuginfod = debuginfod_new();
	cache->options.disk_cache = disk_cache_new();
	pthread_mutex_init(&cache->lock, NULL);
	return cache;
}

void symbol_cache_free(struct symbol_cache *cache)
{
	if (!cache)
		return;
	kallsyms_loader_free(cache->kallsyms);
	vector_each(shared, &cache->images)
		image_free(shared->image);
	vector_fini(&cache->images);
	vector_fini(&cache->holds);
	vector_fini(&cache->idle);
	interner_fini(&cache->keys);
	arena_fini(&cache->dsos);
	debug_dirs_free(cache->options.debug_dirs);
	debuginfod_free(cache->options.debuginfod);
	disk_cache_free(cache->options.disk_cache);
	pthread_mutex_destroy(&cache->lock);
	free(cache);
}

static void check_symfs(const char *symfs, struct diagnostics *diagnostics)
{
	AUTO_CLOSE int fd = open(symfs, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)  // no error, as scripts use a missing folder to turn symbols off
		WARN(diagnostics, "unused-file/symfs", 1, .subjects = { symfs });
}

static struct error *check_vmlinux(const char *path)
{
	struct elf_file *file = NULL;
	struct error *error = path ? elf_file_open(path, &file) : NULL;

	elf_file_free(file);
	return error ? error_wrap(error, "--vmlinux: cannot read %s", path) : NULL;
}

struct error *symbol_cache_join(struct symbol_cache *cache, struct image_sources *sources)
{
	const struct symbol_options *options = &cache->options;
	struct error *error = NULL;

	if (options->symfs && *options->symfs)
		check_symfs(options->symfs, sources->diagnostics);
	pthread_mutex_lock(&cache->lock);
	if (!cache->kallsyms)
		error = check_vmlinux(options->vmlinux)
				?: error_wrap(kallsyms_loader_new(
						      options->kallsyms ?: HOST_KALLSYMS,
						      options->kallsyms, options->disk_cache,
						      &cache->kallsyms),
					      "--kallsyms");
	sources->options = *options;
	sources->kallsyms = cache->kallsyms;
	cache->joins++;
	pthread_mutex_unlock(&cache->lock);
	return error;
}

/** A file's DWARF counts by what is kept of it, or a large one would be inflated again and again.
 */
static uint64_t bytes_of(const struct image *image)
{
	uint64_t bytes = lines_memory(image->lines);

	vector_each(file, &image->files.opened) {
		size_t size = 0;

		elf_rawfile((*file)->elf, &size);
		vector_each(section, &(*file)->sections)
			if (starts_with(section->name, ".debug_") ||
			    starts_with(section->name, ".zdebug_"))
				size -= min_u64(size, section->header.sh_size);
		bytes += size;
	}
	return max_u64(bytes, LEAST_IMAGE_BYTES);
}

static void begin_idling(struct symbol_cache *cache, uint32_t number)
{
	struct shared_image *shared = &cache->images.items[number];

	shared->last_join = cache->joins;
	shared->bytes = bytes_of(shared->image);
	cache->idle_bytes += shared->bytes;
	vector_push(&cache->idle, number);
}

static void end_idling(struct symbol_cache *cache, uint32_t number)
{
	size_t kept = 0;

	vector_each(other, &cache->idle)
		if (*other != number)
			cache->idle.items[kept++] = *other;
	cache->idle.count = kept;
	cache->idle_bytes -= cache->images.items[number].bytes;
}

static void drop_oldest(struct symbol_cache *cache)
{
	while (cache->idle_bytes > MAX_IDLE_BYTES) {
		struct shared_image *oldest = &cache->images.items[cache->idle.items[0]];

		if (cache->joins - oldest->last_join < JOINS_OF_GRACE)
			return;
		end_idling(cache, cache->idle.items[0]);
		image_free(oldest->image);
		oldest->image = NULL;
	}
}

void symbol_cache_release(struct symbol_cache *cache, const struct image_sources *sources)
{
	size_t kept = 0;

	pthread_mutex_lock(&cache->lock);
	vector_each(hold, &cache->holds) {
		if (hold->holder != sources)
			cache->holds.items[kept++] = *hold;
		else if (!--cache->images.items[hold->image].holds)
			begin_idling(cache, hold->image);
	}
	cache->holds.count = kept;
	drop_oldest(cache);
	pthread_mutex_unlock(&cache->lock);
}

/** A vdso or a module costs little once kallsyms is read, and JIT code belongs to one run. */
static bool can_share(const struct image_sources *sources, const struct dso *dso)
{
	if (sources->options.stored_root || sources->features->recorded_symbols.tables.count)
		return false;
	return (dso->kind == DSO_FILE && !dso->container_root) ||
	       (dso->kind == DSO_KERNEL && dso->build_id.size && !sources->recording->kcore_folder);
}

static void add_key_part(struct text *key, const char *part)
{
	vector_extend(key, part, strlen(part) + 1);
}

/** All that loading @dso reads, but for the options. */
static struct text key_of(const struct image_sources *sources, const struct dso *dso)
{
	struct text key = { 0 };

	text_printf(&key, "%d %s ", dso->kind, build_id_format(&dso->build_id).hex);
	add_key_part(&key, dso->path);
	add_key_part(&key, dso->name);
	if (dso->kind == DSO_FILE)
		locate_add_key(&sources->options, dso, &key);
	if (dso->kind == DSO_KERNEL) {
		add_key_part(&key, sources->features->os_release);
		add_key_part(&key, dso->anchor_name ?: "");
		text_printf(&key, "%" PRIx64 " %" PRIx64 " %d %d", dso->anchor_address, dso->size,
			    sources->options.origin->host,
			    host_kernel_matches(sources->features, &dso->build_id));
	}
	return key;
}

static const struct dso *copy_dso(struct arena *arena, struct dso dso)
{
	dso.path = arena_strdup(arena, dso.path);
	dso.name = arena_strdup(arena, dso.name);
	if (dso.anchor_name)
		dso.anchor_name = arena_strdup(arena, dso.anchor_name);
	return arena_copy(arena, &dso, sizeof(dso));
}

struct image *symbol_cache_image(struct symbol_cache *cache, const struct image_sources *sources,
				 const struct dso *dso)
{
	if (!can_share(sources, dso))
		return NULL;

	AUTO(text_fini) struct text key = key_of(sources, dso);

	pthread_mutex_lock(&cache->lock);

	uint32_t number = interner_add(&cache->keys, key.items, key.count);

	vector_resize(&cache->images, interner_count(&cache->keys));

	struct shared_image *shared = &cache->images.items[number];

	if (!shared->image)
		shared->image = image_new(copy_dso(&cache->dsos, *dso), &cache->options);
	else if (!shared->holds)
		end_idling(cache, number);
	shared->holds++;
	vector_push(&cache->holds, (struct hold){ sources, number });

	struct image *image = shared->image;

	pthread_mutex_unlock(&cache->lock);
	return image;
}
