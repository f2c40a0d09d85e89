/**
 * Every address space that ever existed, in one store.
 *
 * A space is a value: mapping something yields a new space and leaves the old one as it was. The
 * two share all but a logarithmic number of tree nodes, so a fork copies nothing, and a look-up
 * costs the same however long the history is.
 */
#pragma once

#include "util/base/vector.h"
#include "util/machine/dso.h"

struct mapping {
	uint64_t start, end;  // half-open
	uint64_t offset;      // in the DSO, of the start
	const struct dso *dso;
	uint64_t shared_bias;  // turns an address into one that all sharers have; 0 if private
};

static inline bool mapping_contains(const struct mapping *mapping, uint64_t address)
{
	return address - mapping->start < mapping->end - mapping->start;
}

static inline uint64_t mapping_offset_of(const struct mapping *mapping, uint64_t address)
{
	return address - mapping->start + mapping->offset;
}

typedef struct {
	uint32_t n;  // 0 is the empty space
} space_id;

struct space_node {
	uint32_t left, right, mapping;
};

/** A zeroed store is ready. */
struct address_spaces {
	VECTOR(struct space_node) nodes;
	VECTOR(struct mapping) mappings;
	size_t frozen_nodes;  // those below belong to spaces that were handed out
};

/** @base with @mapping on top: what it overlaps is removed, trimmed or split. */
space_id address_space_map(struct address_spaces *spaces, space_id base, struct mapping mapping);

space_id address_space_unmap(struct address_spaces *spaces, space_id base, uint64_t start,
			     uint64_t end);

/** The mapping at @address, or NULL. Good until the store next changes. */
const struct mapping *address_space_find(const struct address_spaces *spaces, space_id space,
					 uint64_t address);

/** The same, or failing that the first mapping above @address. */
const struct mapping *address_space_next(const struct address_spaces *spaces, space_id space,
					 uint64_t address);

void address_spaces_fini(struct address_spaces *spaces);
