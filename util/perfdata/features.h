/** The optional sections of a header, which describe the machine and how it was recorded. */
#pragma once

#include "util/base/build_id.h"
#include "util/perfdata/bpf_programs.h"
#include "util/perfdata/recorded_symbols.h"
#include "util/perfdata/topology.h"
#include "util/perfdata/tracing_data.h"

struct recording;

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS,
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM,
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC,
	FEATURE_AUXTRACE,
	FEATURE_STAT,
	FEATURE_CACHE,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEM_TOPOLOGY,
	FEATURE_CLOCKID,
	FEATURE_DIR_FORMAT,
	FEATURE_BPF_PROG_INFO,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,
	FEATURE_CPU_PMU_CAPS,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPS,
	FEATURE_CPU_DOMAIN_INFO,
	FEATURE_E_MACHINE,
	FEATURE_CLN_SIZE,
	FEATURE_KNOWN_LIMIT,
	FEATURE_LIMIT = 256,
};

enum feature_state {
	FEATURE_IS_ABSENT,
	FEATURE_IS_PRESENT,
	FEATURE_IS_DAMAGED,  // what was sound before the damage is kept
};

struct recorded_build_id {
	struct build_id id;
	const char *path;
	uint8_t cpumode;
};

struct pmu_mapping {
	uint32_t type;	// as in an attr
	const char *name;
};

struct pmu_capabilities {
	const char *pmu;
	struct string_vector settings;	// each is "NAME=VALUE"
};

/** Turns the CPU's own counter into the time of records; from a TIME_CONV record. */
struct time_conversion {
	bool counter_is_short;
	uint64_t shift, multiplier, zero_ns, cycles, mask;
};

static inline uint64_t time_conversion_apply(const struct time_conversion *conversion,
					     uint64_t count)
{
	unsigned shift = conversion->shift % 64;

	if (conversion->counter_is_short)
		count = conversion->cycles + ((count - conversion->cycles) & conversion->mask);
	return conversion->zero_ns + (count >> shift) * conversion->multiplier +
	       (bits_at(count, 0, shift) * conversion->multiplier >> shift);
}

/** One instant by the wall clock and by the clock of the records. */
struct clock_data {
	int32_t clockid;
	uint64_t wall_ns, event_ns;
};

/** What the recording says of its machine. A missing string is "". */
struct features {
	const char *hostname, *os_release, *perf_version, *arch, *cpu_description;
	struct string_vector command_line;
	VECTOR(struct recorded_build_id) build_ids;
	bool has_branch_stack;	// recorded with -b or -j

	uint8_t states[FEATURE_LIMIT];	// an enum feature_state for each feature
	const char *cpu_id;
	uint32_t cpus_available, cpus_online;
	uint32_t ring_buffers;	// by an ID_INDEX record; 0 without one
	uint64_t memory_kb;
	uint32_t elf_machine, elf_flags, cache_line_size;
	VECTOR(struct pmu_mapping) pmus;
	struct u64_map pmu_of_type;
	struct string_vector cpu_capabilities;	// each is "NAME=VALUE"
	VECTOR(struct pmu_capabilities) pmu_capabilities;
	uint64_t first_sample_ns, last_sample_ns;  // 0 unless perf record looked
	uint64_t clock_resolution_ns, directory_version;
	uint32_t compression_method, compression_level, compression_ratio;
	struct topology topology;
	struct cursor sections[FEATURE_KNOWN_LIMIT];  // the bytes of the topologies and the caches
	struct u32_vector socket_of_cpu;
	struct clock_data clock_data;
	struct time_conversion time_conversion;
	struct tracing_data tracing_data;
	struct bpf_programs bpf_programs;
	struct recorded_symbols recorded_symbols;
	bool from_hiperf;
	struct string_vector
		event_names;  // by position, as some pipes name events before they have any
};

static inline bool features_has(const struct features *features, enum feature feature)
{
	return features->states[feature] == FEATURE_IS_PRESENT;
}

/** The name of the PMU whose events have the attr type @type, or NULL. */
const char *features_pmu_name(const struct features *features, uint32_t type);

void features_init(struct features *features);
void features_fini(struct features *features);

/** Takes one feature into @recording. Those that name or group events need the events first. */
void features_decode(struct recording *recording, uint64_t feature, struct cursor bytes);

/** The same, for one that lies within the recording's first file. */
MUST_CHECK struct error *features_read(struct recording *recording, unsigned feature,
				       uint64_t offset, uint64_t size);
