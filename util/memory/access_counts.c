#include "util/memory/access_counts.h"

#include <linux/perf_event.h>

#include "util/base/macros.h"

#define IF(condition, kind) ((condition) ? ACCESS(kind) : 0)
#define LEVEL(name) (level & PERF_MEM_LVL_##name)

/** The bits of the level, or its number as such a bit where a driver gives only that. */
static uint64_t level_bits(uint64_t source)
{
	static const uint16_t by_number[16] = {
		[PERF_MEM_LVLNUM_L1] = PERF_MEM_LVL_L1,
		[PERF_MEM_LVLNUM_L2] = PERF_MEM_LVL_L2,
		[PERF_MEM_LVLNUM_L3] = PERF_MEM_LVL_L3,
		[PERF_MEM_LVLNUM_LFB] = PERF_MEM_LVL_LFB,
		[PERF_MEM_LVLNUM_RAM] = PERF_MEM_LVL_LOC_RAM,
	};
	uint64_t level = bits_at(source, PERF_MEM_LVL_SHIFT, 14);
	uint64_t numbered = by_number[bits_at(source, PERF_MEM_LVLNUM_SHIFT, 4)];

	if (level >= PERF_MEM_LVL_L1 || !numbered || bits_at(source, PERF_MEM_REMOTE_SHIFT, 1))
		return level;
	return numbered | (LEVEL(MISS) ?: PERF_MEM_LVL_HIT);
}

static uint64_t load_kinds(uint64_t source, uint64_t level)
{
	uint64_t snoop = bits_at(source, PERF_MEM_SNOOP_SHIFT, 5), kinds = 0;
	bool hit = snoop & PERF_MEM_SNOOP_HIT, hitm = snoop & PERF_MEM_SNOOP_HITM;
	bool peer = bits_at(source, PERF_MEM_SNOOPX_SHIFT, 2) & PERF_MEM_SNOOPX_PEER;
	// With a count of hops, "remote" may mean another core of the same node.
	bool is_remote = bits_at(source, PERF_MEM_REMOTE_SHIFT, 1) &&
			 !bits_at(source, PERF_MEM_HOPS_SHIFT, 3);

	if (LEVEL(HIT))
		kinds = IF(LEVEL(UNC), LOADS_UNCACHEABLE) | IF(LEVEL(IO), LOADS_IO) |
			IF(LEVEL(LFB), FILL_BUFFER) | IF(LEVEL(L1), L1) | IF(LEVEL(L2), L2) |
			IF(LEVEL(L3) && hitm, LOCAL_HITM) | IF(LEVEL(L3) && !hitm, LLC) |
			IF((LEVEL(L2) || LEVEL(L3)) && peer, LOCAL_PEER) |
			IF(LEVEL(LOC_RAM), LOCAL_DRAM) |
			IF(LEVEL(REM_RAM1) || LEVEL(REM_RAM2) || is_remote, REMOTE_DRAM);
	if (kinds & (ACCESS(LOCAL_DRAM) | ACCESS(REMOTE_DRAM)))
		kinds |= hit ? ACCESS(SHARED) : ACCESS(EXCLUSIVE);
	if (LEVEL(REM_CCE1) || LEVEL(REM_CCE2) || is_remote)
		kinds |= hit	? ACCESS(REMOTE_HIT)
			 : hitm ? ACCESS(REMOTE_HITM)
				: IF(peer, REMOTE_HIT) | IF(peer, REMOTE_PEER);
	return kinds | IF(LEVEL(MISS), LOADS_MISSED);
}

static uint64_t store_kinds(uint64_t level)
{
	return IF(LEVEL(HIT) && LEVEL(UNC), STORES_UNCACHEABLE) |
	       IF(LEVEL(HIT) && LEVEL(L1), STORES_L1_HIT) |
	       IF(LEVEL(MISS) && LEVEL(L1), STORES_L1_MISS) | IF(LEVEL(NA), STORES_NO_LEVEL);
}

uint64_t access_kinds(uint64_t data_source, bool has_address, bool is_mapped)
{
	uint64_t level = level_bits(data_source);
	uint64_t blocked = bits_at(data_source, PERF_MEM_BLK_SHIFT, 3);
	uint64_t kinds =
		ACCESS(RECORDS) |
		IF(bits_at(data_source, PERF_MEM_LOCK_SHIFT, 2) & PERF_MEM_LOCK_LOCKED, LOCKED) |
		IF(blocked & PERF_MEM_BLK_DATA, BLOCKED_BY_DATA) |
		IF(blocked & PERF_MEM_BLK_ADDR, BLOCKED_BY_ADDRESS);

	if (data_source & PERF_MEM_OP_LOAD)
		return kinds | ACCESS(LOADS) |
		       (has_address ? load_kinds(data_source, level) | IF(!is_mapped, UNMAPPED)
				    : ACCESS(LOADS_UNADDRESSED));
	if (data_source & PERF_MEM_OP_STORE)
		return kinds | ACCESS(STORES) |
		       (has_address ? store_kinds(level) | IF(!is_mapped, UNMAPPED)
				    : ACCESS(STORES_UNADDRESSED));
	return kinds | ACCESS(UNPARSED);
}

void access_counts_add(struct access_counts *counts, uint64_t kinds, uint64_t samples)
{
	for (; kinds; kinds &= kinds - 1)
		counts->of[__builtin_ctzll(kinds)] += samples;
}

uint64_t access_counts_sum(const struct access_counts *counts, uint64_t kinds)
{
	uint64_t sum = 0;

	for (; kinds; kinds &= kinds - 1)
		sum += counts->of[__builtin_ctzll(kinds)];
	return sum;
}

const char *access_count_name(enum access_count kind)
{
	static const char *const names[ACCESS_KINDS] = {
		"records",
		"locked",
		"loads",
		"loads_uncacheable",
		"loads_io",
		"loads_missed",
		"loads_unaddressed",
		"fill_buffer_hits",
		"l1_hits",
		"l2_hits",
		"llc_hits",
		"local_hitm",
		"remote_hitm",
		"remote_hits",
		"local_dram",
		"remote_dram",
		"dram_exclusive",
		"dram_shared",
		"blocked_by_data",
		"blocked_by_address",
		"local_peer",
		"remote_peer",
		"stores",
		"stores_uncacheable",
		"stores_unaddressed",
		"stores_l1_hit",
		"stores_l1_miss",
		"stores_no_level",
		"unmapped",
		"unparsed",
	};

	return names[kind];
}
