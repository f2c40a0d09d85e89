// A treap ordered by start address, with path copying. Its depth is logarithmic, so it may recurse.
#include "util/machine/address_space.h"

#include "util/base/table.h"

struct halves {
	uint32_t below, above;
};

static uint64_t priority(const struct address_spaces *spaces, uint32_t node)
{
	// Salted with an address, so that no file can be crafted to unbalance the tree.
	return hash_pair((uintptr_t)spaces, spaces->nodes.items[node].mapping);
}

static uint32_t add_node(struct address_spaces *spaces, struct space_node node)
{
	if (spaces->nodes.count >= UINT32_MAX)
		alloc_fail();
	vector_push(&spaces->nodes, node);
	return (uint32_t)spaces->nodes.count - 1;
}

static uint32_t add_leaf(struct address_spaces *spaces, struct mapping mapping)
{
	if (mapping.start >= mapping.end)
		return 0;
	vector_push(&spaces->mappings, mapping);
	return add_node(spaces, (struct space_node){ .mapping = spaces->mappings.count - 1 });
}

static uint32_t with_children(struct address_spaces *spaces, uint32_t node, uint32_t left,
			      uint32_t right)
{
	struct space_node *old = &spaces->nodes.items[node];
	struct space_node changed = { left, right, old->mapping };

	if (old->left == left && old->right == right)
		return node;
	if (node < spaces->frozen_nodes)
		return add_node(spaces, changed);
	*old = changed;
	return node;
}

/** Parts the mappings that start below @address from the rest. */
static struct halves split(struct address_spaces *spaces, uint32_t root, uint64_t address)
{
	if (!root)
		return (struct halves){ 0, 0 };

	struct space_node node = spaces->nodes.items[root];
	struct halves halves;

	if (spaces->mappings.items[node.mapping].start < address) {
		halves = split(spaces, node.right, address);
		halves.below = with_children(spaces, root, node.left, halves.below);
	} else {
		halves = split(spaces, node.left, address);
		halves.above = with_children(spaces, root, halves.above, node.right);
	}
	return halves;
}

static uint32_t join(struct address_spaces *spaces, uint32_t below, uint32_t above)
{
	if (!below || !above)
		return below ?: above;

	struct space_node low = spaces->nodes.items[below], high = spaces->nodes.items[above];

	if (priority(spaces, below) > priority(spaces, above))
		return with_children(spaces, below, low.left, join(spaces, low.right, above));
	return with_children(spaces, above, join(spaces, below, high.left), high.right);
}

/** What is left of @base on either side once [start, end) is taken out. */
static struct halves cut(struct address_spaces *spaces, space_id base, uint64_t start, uint64_t end)
{
	const struct mapping *first = address_space_find(spaces, base, start);
	const struct mapping *last = address_space_find(spaces, base, end - 1);
	struct mapping head = { .start = start, .end = start }, tail = { 0 };

	if (first)
		head = (struct mapping){ first->start, start, first->offset, first->dso,
					 first->shared_bias };
	if (last)
		tail = (struct mapping){ end, last->end, mapping_offset_of(last, end), last->dso,
					 last->shared_bias };
	if (!spaces->nodes.count)
		add_node(spaces, (struct space_node){ 0 });
	spaces->frozen_nodes = spaces->nodes.count;

	struct halves outer = split(spaces, base.n, head.start);

	outer.above = split(spaces, outer.above, end).above;
	outer.below = join(spaces, outer.below, add_leaf(spaces, head));
	outer.above = join(spaces, add_leaf(spaces, tail), outer.above);
	return outer;
}

space_id address_space_map(struct address_spaces *spaces, space_id base, struct mapping mapping)
{
	if (mapping.start >= mapping.end)
		return base;

	struct halves rest = cut(spaces, base, mapping.start, mapping.end);

	rest.below = join(spaces, rest.below, add_leaf(spaces, mapping));
	return (space_id){ join(spaces, rest.below, rest.above) };
}

space_id address_space_unmap(struct address_spaces *spaces, space_id base, uint64_t start,
			     uint64_t end)
{
	if (start >= end)
		return base;

	struct halves rest = cut(spaces, base, start, end);

	return (space_id){ join(spaces, rest.below, rest.above) };
}

const struct mapping *address_space_next(const struct address_spaces *spaces, space_id space,
					 uint64_t address)
{
	const struct mapping *above = NULL;

	for (uint32_t at = space.n; at;) {
		const struct space_node *node = &spaces->nodes.items[at];
		const struct mapping *mapping = &spaces->mappings.items[node->mapping];

		if (mapping_contains(mapping, address))
			return mapping;
		above = address < mapping->start ? mapping : above;
		at = address < mapping->start ? node->left : node->right;
	}
	return above;
}

const struct mapping *address_space_find(const struct address_spaces *spaces, space_id space,
					 uint64_t address)
{
	const struct mapping *next = address_space_next(spaces, space, address);

	return next && next->start <= address ? next : NULL;
}

void address_spaces_fini(struct address_spaces *spaces)
{
	vector_fini(&spaces->nodes);
	vector_fini(&spaces->mappings);
}
