#include "util/symbols/symbolizer.h"

#include <unistd.h>

#include "util/locate/host_kernel.h"
#include "util/locate/stored_root.h"
#include "util/symbols/symbol_cache.h"

struct symbolizer {
	struct symbol_cache *cache;
	struct image_sources sources;
	char *stored_root;
	struct origin origin;

	pthread_mutex_t lock;
	VECTOR(struct image *) images;	// by the index of their DSO; NULL until asked for
	VECTOR(struct image *) owned;	// those that are not the cache's
};

struct error *symbolizer_new(struct symbol_cache *cache, const struct recording *recording,
			     struct diagnostics *diagnostics, struct symbolizer **result)
{
	struct image_sources sources = {
		.recording = recording,
		.features = &recording->features,
		.diagnostics = diagnostics,
	};
	struct error *error = symbol_cache_join(cache, &sources);

	if (error)
		return error;

	struct symbolizer *symbolizer = xcalloc(1, sizeof(*symbolizer));

	sources.own_kallsyms = kallsyms_loader_lazy("");
	symbolizer->cache = cache;
	symbolizer->sources = sources;
	pthread_mutex_init(&symbolizer->lock, NULL);
	*result = symbolizer;
	return NULL;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	kallsyms_loader_free(symbolizer->sources.own_kallsyms);
	vector_each(image, &symbolizer->owned)
		image_free(*image);
	vector_fini(&symbolizer->owned);
	vector_fini(&symbolizer->images);
	symbol_cache_release(symbolizer->cache, &symbolizer->sources);
	pthread_mutex_destroy(&symbolizer->lock);
	origin_fini(&symbolizer->origin);
	free(symbolizer->stored_root);
	free(symbolizer);
}

static const char *find_stored_root(struct symbolizer *symbolizer)
{
	struct symbol_options *options = &symbolizer->sources.options;
	AUTO_FREE char *roots = xasprintf("%s/" STORED_ROOTS, options->buildid_dir);

	if (!*options->buildid_dir || access(roots, F_OK))
		return NULL;

	AUTO_FREE char *name = stored_root_name(symbolizer->sources.recording);

	symbolizer->stored_root = xasprintf("%s/%s", options->buildid_dir, name);
	options->stored_root =
		access(symbolizer->stored_root, F_OK) ? NULL : symbolizer->stored_root;
	return options->stored_root;
}

static const char *dump_contradiction(const void *origin, const struct dso *dso, const char *path)
{
	return trust_jitdump(origin, dso, path).reason;
}

struct jit_roots symbolizer_begin(struct symbolizer *symbolizer)
{
	struct symbol_options *options = &symbolizer->sources.options;
	struct origin *origin = &symbolizer->origin;

	origin_init(origin, symbolizer->sources.recording, options->trusts_files);
	origin->stored_root = find_stored_root(symbolizer);
	options->origin = origin;
	return (struct jit_roots){ options->stored_root, options->symfs, dump_contradiction,
				   origin };
}

const struct symbol_options *symbolizer_options(const struct symbolizer *symbolizer)
{
	return &symbolizer->sources.options;
}

/** The samples of a tracepoint without stacks are shown by their fields, as a rule. */
static bool may_show_kernel_code(const struct recording *recording)
{
	vector_each(event, &recording->events)
		if (!attr_has(&event->attr, ATTR_EXCLUDE_KERNEL) &&
		    (event->attr.type != PERF_TYPE_TRACEPOINT || event_has_stacks(event)))
			return true;
	return !recording->events.count;
}

// This is only a guess, as a pipe has no header yet. Whether the symbols fit is checked on use.
void symbolizer_prefetch_kernel(struct symbolizer *symbolizer)
{
	const struct symbol_options *options = &symbolizer->sources.options;
	const struct features *features = symbolizer->sources.features;
	bool may_be_host = !*features->os_release || host_kernel_has_release(features);

	if (may_show_kernel_code(symbolizer->sources.recording) &&
	    (options->kallsyms || (may_be_host && !options->symfs && !options->vmlinux)))
		kallsyms_loader_start(symbolizer->sources.kallsyms);
}

static struct image *find_image(struct symbolizer *symbolizer, const struct dso *dso)
{
	struct image *image = symbol_cache_image(symbolizer->cache, &symbolizer->sources, dso);

	if (!image) {
		image = image_new(dso, &symbolizer->sources.options);
		vector_push(&symbolizer->owned, image);
	}
	return image;
}

struct image *symbolizer_image(struct symbolizer *symbolizer, const struct dso *dso,
			       const struct dso *kernel)
{
	struct image *own_jit =
		dso->own_jit ? symbolizer_image(symbolizer, dso->own_jit, kernel) : NULL;
	struct image *parent_jit =
		dso->parent_jit ? symbolizer_image(symbolizer, dso->parent_jit, kernel) : NULL;

	pthread_mutex_lock(&symbolizer->lock);
	if (dso->index >= symbolizer->images.count)
		vector_resize(&symbolizer->images, (size_t)dso->index + 1);
	if (!symbolizer->images.items[dso->index])
		symbolizer->images.items[dso->index] = find_image(symbolizer, dso);

	struct image *image = symbolizer->images.items[dso->index];

	if (own_jit && !image->own_jit) {
		image->own_jit = own_jit;
		image->parent_jit = parent_jit;
	}
	pthread_mutex_unlock(&symbolizer->lock);
	image_load(image, &symbolizer->sources, kernel);
	return image;
}
