#include "util/system/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/base/radix_sort.h"
#include "util/base/table.h"
#include "util/system/file.h"
#include "util/system/shrink_guard.h"

#define SECOND_NS UINT64_C(1000000000)

enum {
	MAX_BYTES = 256 << 20,
	MAX_ENTRIES = 1024,
	MAX_ENTRY_BYTES = 64 << 20,
	TOUCH_AFTER_SECONDS = 600,
	HASH_DIGITS = 16,
	NAME_SIZE = 48,
	FINE_TICK_NS = 20000000,  // twice the longest of the kernel's
};

struct disk_cache {
	char *parent;
	struct file_stamp program;
	pthread_mutex_t lock;  // for opening the folder
	int folder;	       // or -1
	atomic_bool has_grown;
};

/** The key follows, and then the contents at the next multiple of 8. */
struct header {
	struct file_stamp program;
	uint64_t key_size, size, checksum;
};

static uint64_t nanoseconds(struct timespec time)
{
	return time.tv_sec * SECOND_NS + time.tv_nsec;
}

static struct file_stamp stamp_from(const struct stat *status)
{
	return (struct file_stamp){ status->st_dev, status->st_ino, status->st_size,
				    nanoseconds(status->st_mtim), nanoseconds(status->st_ctim) };
}

struct file_stamp file_stamp_of(int fd)
{
	struct stat status;
	struct timespec now;

	if (fstat(fd, &status) || clock_gettime(CLOCK_REALTIME, &now))
		return (struct file_stamp){ 0 };

	// Times that look rounded may be those of a file system that counts in seconds, or in two.
	uint64_t tick = status.st_ctim.tv_nsec % (SECOND_NS / 100) ? FINE_TICK_NS : 2 * SECOND_NS;

	return nanoseconds(status.st_ctim) + tick < nanoseconds(now) ? stamp_from(&status)
								     : (struct file_stamp){ 0 };
}

bool file_stamp_holds(const struct file_stamp *stamp, const char *path)
{
	struct stat status;

	if (!stamp->changed_ns || stat(path, &status))
		return false;

	struct file_stamp now = stamp_from(&status);

	return !memcmp(&now, stamp, sizeof(now));
}

struct disk_cache *disk_cache_new(void)
{
	const char *off = getenv("PERFSIFT_NO_CACHE"), *home = getenv("HOME");
	const char *parent = getenv("XDG_CACHE_HOME");
	bool has_parent = parent && *parent == '/';  // the standard says to ignore any other
	struct stat program;

	if ((off && *off) || (!has_parent && (!home || *home != '/')) ||
	    stat("/proc/self/exe", &program))
		return NULL;

	struct disk_cache *cache = xcalloc(1, sizeof(*cache));

	cache->parent = has_parent ? xstrdup(parent) : xasprintf("%s/.cache", home);
	cache->program = stamp_from(&program);
	cache->folder = -1;
	pthread_mutex_init(&cache->lock, NULL);
	return cache;
}

static bool is_private(const struct stat *status)
{
	return status->st_uid == geteuid() && !(status->st_mode & (S_IRWXG | S_IRWXO));
}

/** Under sudo, HOME may be another user's, who could not remove what root leaves there. */
static void make_folder(const char *path)
{
	AUTO_FREE char *above = xstrndup(path, base_name(path) - path);
	struct stat status;

	if (!stat(above, &status) && (status.st_uid == geteuid() || status.st_mode & S_ISVTX))
		mkdir(path, S_IRWXU);
}

/** A folder that others can write to, or that is theirs, is not used at all. */
static int open_folder(const char *parent, bool makes)
{
	AUTO_FREE char *path = xasprintf("%s/perfsift", parent);
	struct stat status;

	if (makes) {
		make_folder(parent);
		make_folder(path);
	}

	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || (!fstat(fd, &status) && status.st_uid == geteuid() &&
		       !(status.st_mode & (S_IWGRP | S_IWOTH))))
		return fd;
	close(fd);
	return -1;
}

static int folder_of(struct disk_cache *cache, bool makes)
{
	if (!cache)
		return -1;
	pthread_mutex_lock(&cache->lock);
	if (cache->folder < 0)
		cache->folder = open_folder(cache->parent, makes);

	int folder = cache->folder;

	pthread_mutex_unlock(&cache->lock);
	return folder;
}

struct listed_entry {
	uint64_t used_ns;  // first, for radix_sort()
	uint64_t size;
	char name[NAME_SIZE];
};

/** What a crash left half written goes the same way. Files with other names are not ours. */
static void trim(int folder)
{
	AUTO_VECTOR VECTOR(struct listed_entry) entries = { 0 };
	DIR *listing = fdopendir(folder);
	uint64_t total = 0;
	struct stat status;

	for (struct dirent *file; listing && (file = readdir(listing));) {
		if (strspn(file->d_name, "0123456789abcdef") != HASH_DIGITS ||
		    !starts_with(file->d_name + HASH_DIGITS, ".entry") ||
		    strlen(file->d_name) >= NAME_SIZE ||
		    fstatat(folder, file->d_name, &status, AT_SYMLINK_NOFOLLOW))
			continue;
		vector_push(&entries, (struct listed_entry){ nanoseconds(status.st_mtim),
							     status.st_size, "" });
		memcpy(vector_last(&entries).name, file->d_name, strlen(file->d_name));
		total += status.st_size;
	}
	vector_radix_sort(&entries);
	for (size_t i = 0;
	     i < entries.count && (total > MAX_BYTES || entries.count - i > MAX_ENTRIES); i++) {
		unlinkat(folder, entries.items[i].name, 0);
		total -= entries.items[i].size;
	}
	if (listing)
		closedir(listing);
	else
		close(folder);
}

void disk_cache_free(struct disk_cache *cache)
{
	if (!cache)
		return;
	if (cache->has_grown)
		trim(openat(cache->folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	alloc_close_at(&cache->folder);
	pthread_mutex_destroy(&cache->lock);
	free(cache->parent);
	free(cache);
}

static void name_entry(const struct disk_cache *cache, const struct text *key, char name[NAME_SIZE])
{
	snprintf(name, NAME_SIZE, "%016" PRIx64 ".entry",
		 hash_pair(hash_bytes(&cache->program, sizeof(cache->program)),
			   hash_bytes(key->items, key->count)));
}

static size_t contents_offset(const struct text *key)
{
	return sizeof(struct header) + (key->count + 7) / 8 * 8;
}

struct cache_entry disk_cache_get(struct disk_cache *cache, const struct text *key)
{
	int folder = folder_of(cache, false);
	struct cache_entry entry = { 0 };
	size_t offset = contents_offset(key);
	char name[NAME_SIZE];
	struct stat status;

	if (folder < 0)
		return entry;
	name_entry(cache, key, name);

	AUTO_CLOSE int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode) || !is_private(&status) ||
	    status.st_size < (off_t)offset || status.st_size > MAX_ENTRY_BYTES)
		return entry;

	struct header *header =
		mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);

	if (header == MAP_FAILED)
		return entry;
	entry = (struct cache_entry){ (char *)header + offset,
				      status.st_size - offset,
				      { header, status.st_size } };
	if (memcmp(&header->program, &cache->program, sizeof(cache->program)) != 0 ||
	    header->key_size != key->count || memcmp(header + 1, key->items, key->count) != 0 ||
	    header->size != entry.size || header->checksum != hash_bytes(entry.bytes, entry.size))
		cache_entry_fini(&entry);
	else if (status.st_mtime + TOUCH_AFTER_SECONDS < time(NULL))
		futimens(fd, NULL);
	return entry;
}

void cache_entry_fini(struct cache_entry *entry)
{
	if (entry->mapping.iov_base)
		munmap(entry->mapping.iov_base, entry->mapping.iov_len);
	*entry = (struct cache_entry){ 0 };
}

/** To write past `ulimit -f` would raise a signal. */
static bool may_write(uint64_t size)
{
	struct rlimit limit;

	return size <= MAX_ENTRY_BYTES && !getrlimit(RLIMIT_FSIZE, &limit) &&
	       size <= limit.rlim_cur && !shrink_guard_was_needed();
}

void disk_cache_put(struct disk_cache *cache, const struct text *key, const void *bytes,
		    size_t size)
{
	int folder = may_write(contents_offset(key) + size) ? folder_of(cache, true) : -1;
	char name[NAME_SIZE], draft[2 * NAME_SIZE];

	if (folder < 0)
		return;
	name_entry(cache, key, name);
	snprintf(draft, sizeof(draft), "%s.%d", name, gettid());

	AUTO_CLOSE int fd =
		openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);

	if (fd < 0)
		return;

	struct header header = { cache->program, key->count, size, hash_bytes(bytes, size) };
	AUTO(text_fini) struct text head = { 0 };

	text_add_bytes(&head, &header, sizeof(header));
	text_add_bytes(&head, key->items, key->count);
	vector_resize(&head, contents_offset(key));
	cache->has_grown = true;

	bool is_written = file_write(fd, head.items, head.count) && file_write(fd, bytes, size);

	// To rename over a file makes ext4 write to the disk at once. The checksum makes up for it.
	if (is_written)
		unlinkat(folder, name, 0);
	if (!is_written || renameat(folder, draft, folder, name))
		unlinkat(folder, draft, 0);
}
