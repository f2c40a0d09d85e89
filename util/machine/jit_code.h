/** The loads and moves of a recording's jitdumps, as mappings in order of time. */
#pragma once

#include "util/machine/address_space.h"
#include "util/machine/dso_catalog.h"
#include "util/machine/jitdump.h"

struct jit_event {
	struct moment moment;
	int32_t pid;
	struct mapping mapping;
};

DEFINE_VECTOR(jit_events, struct jit_event);

/** Reads each dump that @recording announces into @catalog, and lists its events. */
void jit_code_read(const struct recording *recording, struct jit_roots roots,
		   struct dso_catalog *catalog, struct jit_events *events);

/**
 * Maps the anonymous code @area into @space, beneath the functions of a jitdump: runtimes change
 * their pages' protection at any time, and each change is recorded as a new mapping. *@known has
 * the areas that were mapped before, so that no function is stepped over twice.
 */
space_id jit_code_map_area(struct address_spaces *spaces, space_id space, space_id *known,
			   struct mapping area);
