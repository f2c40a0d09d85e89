#include "util/stat/metrics.h"

#define KIND(type, config) ((uint64_t)(type) << 32 | (config))
#define HARDWARE(name) KIND(PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name)
#define CLOCK KIND(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK)
#define LOADS(cache) KIND(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache)
#define MISSES(cache, name)                                                                \
	{                                                                                  \
		"of all " name " accesses", 2, true, 100,                                  \
			LOADS(cache) | PERF_COUNT_HW_CACHE_RESULT_MISS << 16, LOADS(cache) \
	}

static const struct metric ratios[] = {
	{ "GHz", 3, false, 1, HARDWARE(CPU_CYCLES), CLOCK },
	{ "insn per cycle", 2, false, 1, HARDWARE(INSTRUCTIONS), HARDWARE(CPU_CYCLES) },
	{ "of all branches", 2, true, 100, HARDWARE(BRANCH_MISSES), HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "of all cache refs", 2, true, 100, HARDWARE(CACHE_MISSES), HARDWARE(CACHE_REFERENCES) },
	{ "frontend cycles idle", 2, true, 100, HARDWARE(STALLED_CYCLES_FRONTEND),
	  HARDWARE(CPU_CYCLES) },
	{ "backend cycles idle", 2, true, 100, HARDWARE(STALLED_CYCLES_BACKEND),
	  HARDWARE(CPU_CYCLES) },
	MISSES(L1D, "L1-dcache"),
	MISSES(L1I, "L1-icache"),
	MISSES(LL, "LL-cache"),
	MISSES(DTLB, "dTLB cache"),
	MISSES(ITLB, "iTLB cache"),
};

static const struct metric utilization = { "CPUs utilized", 3, .factor = 1 };
static const struct metric rates[] = { { "G/sec", 3, .factor = 1 },
				       { "M/sec", 3, .factor = 1e3 },
				       { "K/sec", 3, .factor = 1e6 },
				       { "/sec", 3, .factor = 1e9 } };

static uint64_t kind_of(const struct attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CPU_CLOCK)
		return CLOCK;
	return KIND(attr->type, (uint32_t)attr->config);
}

/** Two counts are compared only if they are of one PMU, and of the same modes of the CPU. */
static uint64_t key_of(uint64_t kind, const struct attr *attr)
{
	return kind == CLOCK ? CLOCK
			     : hash_pair(kind, bits_at(attr->flags, ATTR_EXCLUDE_USER, 3) |
						       (attr->config >> 32 << 32));
}

/** A clock is in milliseconds if it has a unit. */
static double plain_value(const struct count *count)
{
	return count->value *
	       (kind_of(&count->event->attr) == CLOCK && count->has_fraction ? 1e6 : 1);
}

static void set(struct count *count, const struct metric *metric, double base)
{
	count->metric = metric;
	count->metric_value = metric->factor * plain_value(count) / base;
}

static double find_base(const struct u64_map *positions, const struct count *counts, uint64_t kind,
			const struct attr *attr)
{
	const struct u64_pair *found =
		u64_map_find(positions, &(struct u64_pair){ .key = key_of(kind, attr) });

	return found ? plain_value(&counts[found->value]) : 0;
}

static void add_metric(struct count *count, const struct u64_map *positions,
		       const struct count *counts, uint64_t length_ns)
{
	const struct attr *attr = &count->event->attr;
	double clock_ns = find_base(positions, counts, CLOCK, attr), base;

	if (kind_of(attr) == CLOCK) {
		if (length_ns)
			set(count, &utilization, (double)length_ns);
		return;
	}
	for (size_t i = 0; i < ARRAY_LEN(ratios); i++) {
		if (ratios[i].event != kind_of(attr))
			continue;
		if ((base = find_base(positions, counts, ratios[i].base, attr)) > 0)
			set(count, &ratios[i], base);
		return;
	}
	for (size_t i = 0; clock_ns > 0 && !*count->unit && i < ARRAY_LEN(rates); i++) {
		set(count, &rates[i], clock_ns);
		if (count->metric_value >= 1)
			return;
	}
}

void metrics_add(struct count *counts, size_t count, uint64_t length_ns)
{
	AUTO(u64_map_fini) struct u64_map positions = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct attr *attr = &counts[i].event->attr;

		if (counts[i].state == COUNT_IS_KNOWN)
			u64_map_intern(&positions,
				       &(struct u64_pair){ key_of(kind_of(attr), attr), i });
	}
	for (size_t i = 0; i < count; i++)
		if (counts[i].state == COUNT_IS_KNOWN)
			add_metric(&counts[i], &positions, counts, length_ns);
}
