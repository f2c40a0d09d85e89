#include "util/symbols/kallsyms_loader.h"

#include <errno.h>
#include <unistd.h>

#include "util/base/meters.h"
#include "util/system/file.h"

enum {
	READ_SIZE = 1 << 16,
	USUAL_SIZE = 1 << 24,  // costs nothing until it is written to
};

struct kallsyms_loader {
	char *path;
	_Atomic(struct kallsyms_loader *) next;
	pthread_t thread;
	atomic_bool has_thread, is_cancelled;

	pthread_mutex_t lock;  // held while loading
	bool is_read;
	struct text text;
	struct kallsyms *kallsyms;
	struct error *error;
	struct kallsyms_cache cache;
};

static struct error *read_unless_cancelled(struct kallsyms_loader *loader)
{
	AUTO_CLOSE int fd = file_open_regular(loader->path);
	struct text *text = &loader->text;

	if (fd >= 0)
		vector_reserve(text, USUAL_SIZE);
	while (fd >= 0 && !loader->is_cancelled) {
		vector_reserve(text, text->count + READ_SIZE);

		ssize_t got = TEMP_FAILURE_RETRY(read(fd, text->items + text->count, READ_SIZE));

		if (!got)
			return NULL;
		if (got < 0)
			break;
		text->count += got;
	}
	return error_new("%s", strerror(loader->is_cancelled ? ECANCELED : errno));
}

static void *load(void *context)
{
	struct kallsyms_loader *loader = context;

	pthread_mutex_lock(&loader->lock);

	bool is_first = !loader->is_read;

	if (is_first && !(loader->kallsyms = kallsyms_cache_get(&loader->cache)))
		loader->error = read_unless_cancelled(loader);
	loader->is_read = true;
	if (!loader->error && !loader->kallsyms)
		loader->error = kallsyms_parse(&loader->text, &loader->kallsyms);
	pthread_mutex_unlock(&loader->lock);
	if (is_first && loader->kallsyms)  // while others use them
		kallsyms_cache_put(&loader->cache, loader->kallsyms);
	return NULL;
}

struct kallsyms_loader *kallsyms_loader_lazy(const char *path)
{
	struct kallsyms_loader *loader = xcalloc(1, sizeof(*loader));

	loader->path = xstrdup(path);
	pthread_mutex_init(&loader->lock, NULL);
	return loader;
}

struct error *kallsyms_loader_new(const char *path, bool reads_now, struct disk_cache *cache,
				  struct kallsyms_loader **result)
{
	struct kallsyms_loader *loader = kallsyms_loader_lazy(path);
	struct error *error = reads_now ? file_read(path, &loader->text) : NULL;

	loader->is_read = reads_now;
	loader->cache.disk = cache;
	if (error)
		kallsyms_loader_free(loader);
	else
		*result = loader;
	return error;
}

static void free_one(struct kallsyms_loader *loader)
{
	loader->is_cancelled = true;
	if (loader->has_thread)
		pthread_join(loader->thread, NULL);
	pthread_mutex_destroy(&loader->lock);
	text_fini(&loader->text);
	kallsyms_free(loader->kallsyms);
	kallsyms_cache_fini(&loader->cache);
	error_free(loader->error);
	free(loader->path);
	free(loader);
}

void kallsyms_loader_free(struct kallsyms_loader *loader)
{
	for (struct kallsyms_loader *next; loader; loader = next) {
		next = loader->next;
		free_one(loader);
	}
}

struct kallsyms_loader *kallsyms_loader_for(struct kallsyms_loader *first, const char *path)
{
	struct kallsyms_loader *loader = first;

	for (; strcmp(loader->path, path) != 0; loader = loader->next) {
		struct kallsyms_loader *none = NULL,
				       *added = loader->next ? NULL : kallsyms_loader_lazy(path);

		if (added && !atomic_compare_exchange_strong(&loader->next, &none, added))
			free_one(added);
	}
	return loader;
}

static void *load_aside(void *loader)
{
	load(loader);
	meters_add_aside("reading kallsyms", span_clock());
	return NULL;
}

void kallsyms_loader_start(struct kallsyms_loader *loader)
{
	if (!atomic_exchange(&loader->has_thread, true) &&
	    pthread_create(&loader->thread, NULL, load_aside, loader))
		loader->has_thread = false;
}

const struct kallsyms *kallsyms_loader_get(struct kallsyms_loader *loader, const char **failure)
{
	load(loader);
	*failure = loader->error ? loader->error->message : NULL;
	return loader->kallsyms;
}
