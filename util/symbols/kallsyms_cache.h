/**
 * The running kernel's symbols in the disk cache. It takes the kernel some 60 ms to write them out.
 *
 * Where the kernel and its modules lie is a secret, and a cache may be backed up or uploaded. So
 * neither an entry nor its key holds an address. Each run asks the kernel for the bases anew, and
 * a process from which it hides them gets nothing.
 */
#pragma once

#include "util/symbols/kallsyms.h"
#include "util/system/disk_cache.h"

struct kallsyms_cache {
	struct disk_cache *disk;  // or NULL
	struct text key;	  // empty unless there is something to save
	struct u64_map bases;
	struct cache_entry entry;
};

/** What HOST_KALLSYMS holds now, or NULL. It must be freed before @cache. */
struct kallsyms *kallsyms_cache_get(struct kallsyms_cache *cache);

/** Keeps @kallsyms, which were read after kallsyms_cache_get() had failed. */
void kallsyms_cache_put(const struct kallsyms_cache *cache, const struct kallsyms *kallsyms);

void kallsyms_cache_fini(struct kallsyms_cache *cache);
