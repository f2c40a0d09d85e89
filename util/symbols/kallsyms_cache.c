#include "util/symbols/kallsyms_cache.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "util/base/meters.h"
#include "util/symbols/kallsyms_loader.h"
#include "util/system/file.h"

enum {
	MAX_LOW_LINES = 4096  // the offsets of per-CPU variables may come first
};

static bool add_file(const char *path, struct text *text)
{
	AUTO_CLOSE int fd = file_open_regular(path);

	return fd >= 0 && file_read_rest(fd, text);
}

static bool add_kernel(struct text *key, struct u64_map *bases)
{
	FILE *list = fopen(HOST_KALLSYMS, "re");
	AUTO_FREE char *line = NULL;
	uint64_t base = 0;
	size_t size = 0;

	if (!list)
		return false;
	for (int i = 0; i < MAX_LOW_LINES && base < UPPER_HALF && getline(&line, &size, list) > 0;
	     i++)
		base = strtoull(line, NULL, 16);
	fclose(list);
	*u64_map_at(bases, hash_string("")) = base;
	return base >= UPPER_HALF && add_file("/proc/sys/kernel/random/boot_id", key);
}

/** A module that is loaded again may be another build in the same place, but its folder is new. */
static bool add_modules(struct text *key, struct u64_map *bases)
{
	AUTO(text_fini) struct text list = { 0 };
	struct stat status;

	if (!add_file("/proc/modules", &list))
		return errno == ENOENT;

	char *rest = (char *)text_string(&list);

	for (char *line; (line = file_next_line(&rest));) {
		int length = (int)strcspn(line, " ");
		AUTO_FREE char *folder = xasprintf("/sys/module/%.*s", length, line);
		AUTO_FREE char *name = xasprintf("[%.*s]", length, line);
		const char *state = strstr(line, " Live ");
		uint64_t base = state ? strtoull(state + strlen(" Live "), NULL, 16) : 0;

		if (base < UPPER_HALF || stat(folder, &status))
			return false;
		text_printf(key, "%s %" PRIu64 "\n", name, (uint64_t)status.st_ino);
		*u64_map_at(bases, hash_string(name)) = base;
	}
	return true;
}

static bool identify(struct text *key, struct u64_map *bases)
{
	text_add(key, "kallsyms ");
	return add_kernel(key, bases) && add_modules(key, bases);
}

struct kallsyms *kallsyms_cache_get(struct kallsyms_cache *cache)
{
	if (!cache->disk || !identify(&cache->key, &cache->bases)) {
		cache->key.count = 0;
		return NULL;
	}
	cache->entry = disk_cache_get(cache->disk, &cache->key);

	struct kallsyms *kallsyms =
		kallsyms_over(cursor_over(cache->entry.bytes, cache->entry.size, false),
			      &cache->bases, HOST_KALLSYMS);

	meters_count("kallsyms on disk", !!kallsyms, !kallsyms);
	if (kallsyms)
		cache->key.count = 0;
	return kallsyms;
}

void kallsyms_cache_put(const struct kallsyms_cache *cache, const struct kallsyms *kallsyms)
{
	AUTO(kallsyms_cache_fini) struct kallsyms_cache now = { 0 };

	// A module may have come or gone while the list was read.
	if (!cache->key.count || !identify(&now.key, &now.bases) ||
	    now.key.count != cache->key.count ||
	    memcmp(now.key.items, cache->key.items, now.key.count) != 0)
		return;

	AUTO(text_fini) struct text bytes = kallsyms_pack(kallsyms, &now.bases);

	disk_cache_put(cache->disk, &now.key, bytes.items, bytes.count);
}

void kallsyms_cache_fini(struct kallsyms_cache *cache)
{
	text_fini(&cache->key);
	u64_map_fini(&cache->bases);
	cache_entry_fini(&cache->entry);
}
