#include "util/symbols/symbol_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "util/base/interner.h"
#include "util/symbols/debug_dirs.h"
#include "util/symbols/debuginfod.h"
#include "util/symbols/host_kernel.h"

enum {
	// An image is dropped once so many recordings in a row have done without it, so that a long
	// series of builds does not fill the memory.
	MAX_IDLE_JOINS = 4
};

struct shared_image {
	struct image *image;  // or NULL
	size_t last_join;
};

struct symbol_cache {
	struct symbol_options options;

	pthread_mutex_t lock;
	struct kallsyms_loader *kallsyms;  // NULL until the first join
	size_t joins, members;
	struct interner keys;
	VECTOR(struct shared_image) images;  // by the number of the key
	struct arena dsos;
};

struct symbol_cache *symbol_cache_new(const struct symbol_options *options)
{
	struct symbol_cache *cache = xcalloc(1, sizeof(*cache));

	cache->options = *options;
	cache->options.debug_dirs = debug_dirs_new(&cache->options.debug_roots, options->jobs);
	cache->options.debuginfod = debuginfod_new();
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
	interner_fini(&cache->keys);
	arena_fini(&cache->dsos);
	debug_dirs_free(cache->options.debug_dirs);
	debuginfod_free(cache->options.debuginfod);
	pthread_mutex_destroy(&cache->lock);
	free(cache);
}

static struct error *check_options(const struct symbol_options *options,
				   struct diagnostics *diagnostics)
{
	if (options->symfs && *options->symfs) {
		AUTO_CLOSE int fd = open(options->symfs, O_PATH | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0)  // no error, as scripts use a missing folder to turn symbols off
			diagnostics_warn(diagnostics, 1,
					 "--symfs: %s is not a folder, so no binary is found there",
					 options->symfs);
	}
	if (options->vmlinux) {
		struct elf_file *file = NULL;
		struct error *error = elf_file_open(options->vmlinux, &file);

		elf_file_free(file);
		return error_wrap(error, "--vmlinux: cannot read %s", options->vmlinux);
	}
	return NULL;
}

struct error *symbol_cache_join(struct symbol_cache *cache, struct image_sources *sources)
{
	const struct symbol_options *options = &cache->options;
	struct error *error = NULL;

	pthread_mutex_lock(&cache->lock);
	if (!cache->kallsyms)
		error = check_options(options, sources->diagnostics)
				?: error_wrap(
					   kallsyms_loader_new(options->kallsyms ?: HOST_KALLSYMS,
							       options->kallsyms, &cache->kallsyms),
					   "--kallsyms");
	sources->options = *options;
	sources->kallsyms = cache->kallsyms;
	cache->joins++;
	cache->members += !error;
	pthread_mutex_unlock(&cache->lock);
	return error;
}

void symbol_cache_leave(struct symbol_cache *cache)
{
	pthread_mutex_lock(&cache->lock);
	cache->members--;
	vector_each(shared, &cache->images) {
		if (cache->members || cache->joins - shared->last_join < MAX_IDLE_JOINS)
			continue;
		image_free(shared->image);
		shared->image = NULL;
	}
	pthread_mutex_unlock(&cache->lock);
}

/**
 * Without a build-id, each recording judges the file by its own evidence. A vdso or a module costs
 * little once kallsyms is read, and JIT code belongs to one run.
 */
static bool can_share(const struct image_sources *sources, const struct dso *dso)
{
	return dso->build_id.size && !sources->options.stored_root &&
	       (dso->kind == DSO_FILE ||
		(dso->kind == DSO_KERNEL && !sources->recording->kcore_folder));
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
	if (dso->kind == DSO_KERNEL) {
		add_key_part(&key, sources->features->os_release);
		add_key_part(&key, dso->anchor_name ?: "");
		text_printf(&key, "%" PRIx64 " %d", dso->anchor_address,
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
	struct image *image =
		shared->image ?: image_new(copy_dso(&cache->dsos, *dso), &cache->options);

	*shared = (struct shared_image){ image, cache->joins };
	pthread_mutex_unlock(&cache->lock);
	return image;
}
