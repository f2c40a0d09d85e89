/**
 * What one run has worked out, kept for the next in $XDG_CACHE_HOME/perfsift.
 *
 * An entry is a file that is mapped. It holds its whole key, which begins with the identity of this
 * very program, and a checksum. It is only ever replaced whole, by a rename, so it needs no lock.
 * Nothing here fails: an entry that is damaged or cannot be written is one that is not there. A
 * NULL cache has nothing and keeps nothing. Any thread may call.
 */
#pragma once

#include <sys/stat.h>
#include <sys/uio.h>

#include "util/base/text.h"

struct disk_cache;

/** NULL if PERFSIFT_NO_CACHE is set, or no folder is. It touches nothing until it is used. */
struct disk_cache *disk_cache_new(void);

/** Removes the entries that have been unused for longest, if there are too many. */
void disk_cache_free(struct disk_cache *cache);

struct cache_entry {
	const void *bytes;  // aligned to 8
	size_t size;
	struct iovec mapping;
};

/** Returns a zeroed entry if there is none. The entry may outlive the cache. */
struct cache_entry disk_cache_get(struct disk_cache *cache, const struct text *key);
void cache_entry_fini(struct cache_entry *entry);

void disk_cache_put(struct disk_cache *cache, const struct text *key, const void *bytes,
		    size_t size);

/** What any change to a file changes. It cannot be set back, unlike the time of modification. */
struct file_stamp {
	uint64_t device, inode, size, modified_ns, changed_ns;
};

/** Zeroed for a file so new that it could change again within the same tick of its clock. */
struct file_stamp file_stamp_of(int fd);

/** Whether @stamp is not zeroed, and the file at @path still has it. */
bool file_stamp_holds(const struct file_stamp *stamp, const char *path);
