#include "ui/export/firefox_stacks.h"

static uint32_t add_node(struct firefox_stacks *stacks, uint32_t caller, uint32_t site)
{
	uint32_t frame = u64_map_intern(&stacks->sites, &(struct u64_pair){ .key = site });

	vector_push(&stacks->nodes, (struct firefox_node){ caller, frame });
	return stacks->nodes.count;
}

/** The profile's stacks are a tree already, so only the part that is new here is looked at. */
static uint32_t add_whole_stack(struct firefox_stacks *stacks, const struct sites *sites,
				stack_id stack)
{
	uint32_t *node_of_stack = stacks->node_of_stack.items;
	size_t first_new = stacks->met.count;

	for (; stack.n && !node_of_stack[stack.n];
	     stack = profile_stack(sites->profile, stack).caller)
		vector_push(&stacks->met, stack.n);

	uint32_t node = node_of_stack[stack.n];

	for (size_t i = stacks->met.count; i-- > first_new;) {
		stack_id new = { stacks->met.items[i] };
		const uint32_t *range =
			&sites->first_of_frame.items[profile_stack(sites->profile, new).frame.n];

		for (uint32_t site = range[1]; site-- > range[0];)
			node = add_node(stacks, node, site);
		node_of_stack[new.n] = node;
	}
	return node;
}

/** For chains that are no stack of the profile. This may repeat a node, which the format allows. */
static uint32_t add_chain(struct firefox_stacks *stacks, const struct sites *sites,
			  const struct entry *entry)
{
	uint32_t node = 0;

	stacks->cursor.count = 0;
	sites_of_entry(sites, entry, ORDER_CALLER, NULL, &stacks->cursor);
	vector_each(site, &stacks->cursor) {
		uint64_t *known = u64_map_at(&stacks->node_of_call, (uint64_t)node << 32 | *site);

		node = *known = *known ?: add_node(stacks, node, *site);
	}
	return node;
}

void firefox_stacks_build(struct firefox_stacks *stacks, const struct subject *subject,
			  const struct tracks *tracks, const struct track *track)
{
	AUTO(track_reader_fini) struct track_reader samples = track_reader_of(tracks, track);
	const struct sites *sites = &subject->routines.sites;

	vector_resize(&stacks->node_of_stack, sites->profile->stacks.count);
	vector_each(stack, &stacks->met)
		stacks->node_of_stack.items[*stack] = 0;
	stacks->met.count = stacks->nodes.count = 0;
	u64_map_fini(&stacks->node_of_entry);
	u64_map_fini(&stacks->sites);
	u64_map_fini(&stacks->node_of_call);
	for (struct track_sample sample; track_next(&samples, &sample);) {
		const struct entry *entry = &subject->selection.entries.items[sample.entry];
		uint64_t *node = u64_map_at(&stacks->node_of_entry, sample.entry);
		bool is_whole =
			sites->max_stack == UINT64_MAX &&
			profile_stack(sites->profile, entry->stack).frame.n == entry->leaf.n;

		if (!*node)
			*node = is_whole ? add_whole_stack(stacks, sites, entry->stack)
					 : add_chain(stacks, sites, entry);
	}
}

void firefox_stacks_fini(struct firefox_stacks *stacks)
{
	vector_fini(&stacks->nodes);
	u64_map_fini(&stacks->node_of_entry);
	u64_map_fini(&stacks->sites);
	vector_fini(&stacks->node_of_stack);
	vector_fini(&stacks->met);
	vector_fini(&stacks->cursor);
	u64_map_fini(&stacks->node_of_call);
}
