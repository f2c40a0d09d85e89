#include "util/system/resources.h"

#include <malloc.h>
#include <sys/resource.h>

enum {
	RESERVED_DESCRIPTORS = 12,  // the standard streams, the output, kallsyms and the like
	DESCRIPTOR_SHARES = 16,	    // several inputs are open at once, and workers open binaries
	ADDRESS_SPACE_PER_JOB = 128 << 20,  // for its stack and its buffers
	ADDRESS_SPACE_PER_ARENA = 1 << 30,  // malloc reserves 64 MiB for each, used or not
	OWN_MAPPING_SIZE = 1 << 20,
	KEPT_FREE_SIZE = 4 << 20,
};

static uint64_t limit_of(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) ? RLIM_INFINITY : limit.rlim_cur;
}

void resources_prepare(void)
{
	struct rlimit files;
	uint64_t arenas = limit_of(RLIMIT_AS) / ADDRESS_SPACE_PER_ARENA;

	// The usual soft limit of 1024 is for programs that call select().
	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	if (arenas < INT16_MAX)
		mallopt(M_ARENA_MAX, (int)arenas ?: 1);
	// Left alone, malloc raises this at each large free, and then keeps what tables outgrow.
	mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_SIZE);
	mallopt(M_TRIM_THRESHOLD, KEPT_FREE_SIZE);
}

static uint64_t free_descriptors(void)
{
	return max_u64(limit_of(RLIMIT_NOFILE), RESERVED_DESCRIPTORS) - RESERVED_DESCRIPTORS;
}

uint64_t resources_spare_descriptors(void)
{
	return free_descriptors() / DESCRIPTOR_SHARES;
}

unsigned resources_afford_jobs(uint64_t jobs)
{
	uint64_t by_memory = limit_of(RLIMIT_AS) / ADDRESS_SPACE_PER_JOB;

	return min_u64(jobs, min_u64(by_memory, free_descriptors() / 4)) ?: 1;
}
