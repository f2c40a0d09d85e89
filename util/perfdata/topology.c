#include "util/perfdata/topology.h"

#include <ctype.h>

enum {
	// Far above any real machine, so that a damaged bitmap cannot exhaust memory.
	MOST_RANGES = 1 << 20
};

static int compare_ranges(const void *left, const void *right, UNUSED void *context)
{
	const struct node_range *a = left, *b = right;

	return COMPARE(a->first, b->first) ?: COMPARE(a->node, b->node);
}

static void add_range(struct node_ranges *ranges, struct node_range range)
{
	if (ranges->count && vector_last(ranges).node == range.node &&
	    vector_last(ranges).last + 1 == range.first)
		vector_last(ranges).last = range.last;
	else if (ranges->count < MOST_RANGES)
		vector_push(ranges, range);
}

/** @list is such as "0-3,8". */
static void add_cpu_list(struct node_ranges *ranges, char *list, uint32_t node)
{
	while (isdigit((unsigned char)*list)) {
		uint64_t first = strtoull(list, &list, 10);
		uint64_t last = *list == '-' ? strtoull(list + 1, &list, 10) : first;

		add_range(ranges, (struct node_range){ first, last, node });
		list += *list == ',';
	}
}

void topology_decode_cpus(struct topology *topology, struct cursor *bytes)
{
	topology->cpus.count = 0;
	for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
		uint32_t node = cursor_u32(bytes);

		cursor_take(bytes, 2 * sizeof(uint64_t));  // its memory, in all and free

		uint32_t size = cursor_u32(bytes);
		const char *text = (const char *)cursor_take(bytes, size);
		AUTO_FREE char *list = text && size ? strndup(text, size) : NULL;

		if (list)
			add_cpu_list(&topology->cpus, list, node);
	}
	vector_sort(&topology->cpus, compare_ranges, NULL);
}

void topology_decode_memory(struct topology *topology, struct cursor *bytes)
{
	if (cursor_u64(bytes) != 1)  // the version
		return;
	topology->block_size = cursor_u64(bytes);
	topology->blocks.count = 0;
	for (uint64_t left = cursor_u64(bytes); left && !bytes->overrun; left--) {
		uint32_t node = cursor_u64(bytes);

		cursor_u64(bytes);  // the size of the bitmap, which also begins with it

		uint64_t bits = cursor_u64(bytes);

		for (uint64_t base = 0; base < bits && !bytes->overrun; base += 64) {
			for (uint64_t word = cursor_u64(bytes); word; word &= word - 1) {
				uint64_t block = base + __builtin_ctzll(word);

				add_range(&topology->blocks,
					  (struct node_range){ block, block, node });
			}
		}
	}
	vector_sort(&topology->blocks, compare_ranges, NULL);
}

void topology_fini(struct topology *topology)
{
	vector_fini(&topology->cpus);
	vector_fini(&topology->blocks);
}

static uint32_t node_of(const struct node_ranges *ranges, uint64_t number)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (ranges->items[middle].first <= number)
			low = middle + 1;
		else
			high = middle;
	}
	return low && number <= ranges->items[low - 1].last ? ranges->items[low - 1].node : NO_NODE;
}

uint32_t topology_node_of_cpu(const struct topology *topology, uint32_t cpu)
{
	return node_of(&topology->cpus, cpu);
}

uint32_t topology_node_of_memory(const struct topology *topology, uint64_t physical_address)
{
	return topology->block_size
		       ? node_of(&topology->blocks, physical_address / topology->block_size)
		       : NO_NODE;
}
