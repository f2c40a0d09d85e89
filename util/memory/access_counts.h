/** Memory accesses, counted by what their data sources say. The rules are those of perf c2c. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum access_count {
	ACCESS_RECORDS,
	ACCESS_LOCKED,
	ACCESS_LOADS,
	ACCESS_LOADS_UNCACHEABLE,
	ACCESS_LOADS_IO,
	ACCESS_LOADS_MISSED,
	ACCESS_LOADS_UNADDRESSED,
	ACCESS_FILL_BUFFER,
	ACCESS_L1,
	ACCESS_L2,
	ACCESS_LLC,
	ACCESS_LOCAL_HITM,
	ACCESS_REMOTE_HITM,
	ACCESS_REMOTE_HIT,
	ACCESS_LOCAL_DRAM,
	ACCESS_REMOTE_DRAM,
	ACCESS_EXCLUSIVE,
	ACCESS_SHARED,
	ACCESS_BLOCKED_BY_DATA,
	ACCESS_BLOCKED_BY_ADDRESS,
	ACCESS_LOCAL_PEER,
	ACCESS_REMOTE_PEER,
	ACCESS_STORES,
	ACCESS_STORES_UNCACHEABLE,
	ACCESS_STORES_UNADDRESSED,
	ACCESS_STORES_L1_HIT,
	ACCESS_STORES_L1_MISS,
	ACCESS_STORES_NO_LEVEL,
	ACCESS_UNMAPPED,
	ACCESS_UNPARSED,
	ACCESS_KINDS
};

/** A sum of kinds is asked for by a set of these bits. */
#define ACCESS(kind) (UINT64_C(1) << ACCESS_##kind)
#define ACCESS_HITM (ACCESS(LOCAL_HITM) | ACCESS(REMOTE_HITM))
#define ACCESS_PEER (ACCESS(LOCAL_PEER) | ACCESS(REMOTE_PEER))
#define ACCESS_LLC_HITS (ACCESS(LLC) | ACCESS(LOCAL_HITM))
#define ACCESS_LLC_MISSES \
	(ACCESS(LOCAL_DRAM) | ACCESS(REMOTE_DRAM) | ACCESS(REMOTE_HIT) | ACCESS(REMOTE_HITM))
#define ACCESS_PLACED_LOADS \
	(ACCESS(FILL_BUFFER) | ACCESS(L1) | ACCESS(L2) | ACCESS_LLC_HITS | ACCESS_LLC_MISSES)
#define ACCESS_PLACED                                                           \
	(ACCESS_PLACED_LOADS | ACCESS(STORES_L1_HIT) | ACCESS(STORES_L1_MISS) | \
	 ACCESS(STORES_NO_LEVEL))

struct access_counts {
	uint64_t of[ACCESS_KINDS];
};

/** The kinds that one sample counts as. */
uint64_t access_kinds(uint64_t data_source, bool has_address, bool is_mapped);

void access_counts_add(struct access_counts *counts, uint64_t kinds, uint64_t samples);
uint64_t access_counts_sum(const struct access_counts *counts, uint64_t kinds);

/** As JSON and CSV spell it. */
const char *access_count_name(enum access_count kind);
