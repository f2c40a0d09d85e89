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
 * Maps the anonymous @area into @space, beneath the functions of a jitdump and the code that is
 * there already, which may be a parent's: runtimes change their pages' protection at any time, and
 * each change is recorded as a new mapping. *@known has the areas of code that were mapped before.
 */
space_id jit_code_map_area(struct address_spaces *spaces, space_id space, space_id *known,
			   struct mapping area);

/** @space as the new child @pid has it, whose own map comes first for the code in areas @known. */
space_id jit_code_inherit(struct address_spaces *spaces, space_id space, space_id known,
			  struct dso_catalog *catalog, int32_t pid);
