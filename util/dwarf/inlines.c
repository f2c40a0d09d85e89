#include "util/dwarf/inlines.h"

#include <dwarf.h>

enum {
	MAX_DIE_DEPTH = 4096,
	// DIEs can share one long list of ranges, so the size of the file does not limit their sum.
	MAX_UNIT_RANGES = 1 << 24,
};

struct walk {
	struct inlines *inlines;
	bool is_thorough;
	struct range_vector ranges;
	uint64_t ranges_read;
	struct u32_vector enclosing;  // for each DIE that is open, the scope of its children
};

/** Adds those ranges of @die that are wanted. False if there are none. */
static bool add_ranges(struct walk *walk, const struct die *die)
{
	struct range_vector *ranges = &walk->ranges;
	size_t first = ranges->count, kept = first;

	die_add_ranges(die, (uint32_t)walk->inlines->scopes.count, ranges);
	walk->ranges_read += ranges->count - first;
	for (size_t i = first; i < ranges->count; i++)
		if (address_filter_meets(&walk->inlines->filter, ranges->items[i].start,
					 ranges->items[i].end))
			ranges->items[kept++] = ranges->items[i];
	ranges->count = kept;
	return kept > first;
}

static uint32_t add_scope(struct walk *walk, const struct die *die, uint32_t caller)
{
	vector_push(&walk->inlines->scopes, (struct scope){ .die = die->at, .caller = caller });
	return (uint32_t)walk->inlines->scopes.count - 1;
}

/** Notes @die if it is a *@scope, and returns whether its children may hold wanted code. */
static bool visit(struct walk *walk, const struct die *die, uint32_t *scope)
{
	bool is_in_function = *scope != RANGE_MAP_NONE;

	switch (die->kind.tag) {
	case DW_TAG_subprogram:
		if (is_in_function && !walk->is_thorough)
			return false;
		*scope = add_ranges(walk, die) ? add_scope(walk, die, RANGE_MAP_NONE)
					       : RANGE_MAP_NONE;
		return *scope != RANGE_MAP_NONE;
	case DW_TAG_inlined_subroutine:
		// Even without a wanted range: those of its children are not always within its own.
		if (is_in_function) {
			add_ranges(walk, die);
			*scope = add_scope(walk, die, *scope);
		}
		return is_in_function;
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_with_stmt:
		return true;
	default:
		return false;
	}
}

/** Most of a unit is types, and few functions are defined in them or in other functions. */
static void walk_unit(struct walk *walk)
{
	struct debug_unit *unit = walk->inlines->unit;
	const uint8_t *at = unit->root.kind.has_children ? die_end(&unit->root) : NULL;
	struct die die;

	vector_push(&walk->enclosing, RANGE_MAP_NONE);
	while (walk->enclosing.count && walk->ranges_read < MAX_UNIT_RANGES &&
	       die_read(unit, at, &die)) {
		uint32_t scope = vector_last(&walk->enclosing);

		if ((visit(walk, &die, &scope) || walk->is_thorough) && die.kind.has_children &&
		    walk->enclosing.count < MAX_DIE_DEPTH) {
			vector_push(&walk->enclosing, scope);
			at = die_end(&die);
		} else {
			walk->enclosing.count -= !die.kind.tag;
			at = die_skip(&die);
		}
	}
}

static void add_map(struct inlines *inlines)
{
	struct walk walk = { .inlines = inlines, .is_thorough = inlines->map_count };

	walk_unit(&walk);
	// A scope comes after those around it, so the greatest position is the innermost.
	range_map_build(&inlines->maps[inlines->map_count++], &walk.ranges);
	vector_fini(&walk.enclosing);
}

void inlines_init(struct inlines *inlines, struct debug_unit *unit, struct address_filter filter)
{
	inlines->unit = unit;
	inlines->filter = filter;
}

void inlines_fini(struct inlines *inlines)
{
	vector_fini(&inlines->scopes);
	for (size_t i = 0; i < inlines->map_count; i++)
		range_map_fini(&inlines->maps[i]);
}

uint32_t inlines_find(struct inlines *inlines, uint64_t address)
{
	uint32_t position = RANGE_MAP_NONE;

	for (size_t i = 0; i < ARRAY_LEN(inlines->maps) && position == RANGE_MAP_NONE; i++) {
		if (i == inlines->map_count)
			add_map(inlines);
		position = range_map_find(&inlines->maps[i], address);
	}
	return position;
}
