/**
 * Reads one kallsyms file, once, and ahead of need if asked to: the kernel takes tens of
 * milliseconds to write out /proc/kallsyms. Any thread may call.
 */
#pragma once

#include "util/base/diagnostics.h"
#include "util/symbols/kallsyms_cache.h"

#define HOST_KALLSYMS "/proc/kallsyms"

struct kallsyms_loader;

/** A loader that reads nothing until it is asked to. */
struct kallsyms_loader *kallsyms_loader_lazy(const char *path);

/**
 * With @reads_now, the file is read at once, and it is an error if it cannot be. @cache is for
 * HOST_KALLSYMS alone, and may be NULL.
 */
MUST_CHECK struct error *kallsyms_loader_new(const char *path, bool reads_now,
					     struct disk_cache *cache,
					     struct kallsyms_loader **result);

/** Does not wait for a read in the background to finish. */
void kallsyms_loader_free(struct kallsyms_loader *loader);

/** The loader of @path: @first itself, or another that is made once and freed with @first. */
struct kallsyms_loader *kallsyms_loader_for(struct kallsyms_loader *first, const char *path);

void kallsyms_loader_start(struct kallsyms_loader *loader);

/** Waits for the symbols. Returns NULL and sets @failure to the cause if there are none. */
const struct kallsyms *kallsyms_loader_get(struct kallsyms_loader *loader, const char **failure);
