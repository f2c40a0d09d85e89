/** Which NUMA node a CPU or a physical address belongs to, as a recording's header says. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/vector.h"

#define NO_NODE UINT32_MAX

struct node_range {
	uint64_t first, last;
	uint32_t node;
};

DEFINE_VECTOR(node_ranges, struct node_range);

struct topology {
	struct node_ranges cpus, blocks;  // each in order
	uint64_t block_size;
};

void topology_decode_cpus(struct topology *topology, struct cursor *bytes);
void topology_decode_memory(struct topology *topology, struct cursor *bytes);
void topology_fini(struct topology *topology);

// These give NO_NODE if the header does not tell.
uint32_t topology_node_of_cpu(const struct topology *topology, uint32_t cpu);
uint32_t topology_node_of_memory(const struct topology *topology, uint64_t physical_address);
