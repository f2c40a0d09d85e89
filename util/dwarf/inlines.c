#include "util/dwarf/inlines.h"

#include <dwarf.h>

enum {
	MAX_DIE_DEPTH = 4096,
	// DIEs can share one long list of ranges, so the size of the file does not limit their sum.
	MAX_UNIT_RANGES = 1 << 24,
};

struct walk {
	struct inlines *inlines;
	const struct debug_unit *unit;
	struct range_vector ranges;
	struct u32_vector enclosing;  // for each DIE that is open, the scope of its children
};

/** Notes @die if it is a scope with code, and returns the scope that its children are in. */
static uint32_t visit(struct walk *walk, Dwarf_Die *die)
{
	uint32_t outer = vector_last(&walk->enclosing);
	uint32_t position = (uint32_t)walk->inlines->scopes.count;
	int tag = dwarf_tag(die);

	if (tag == DW_TAG_subprogram)
		outer = RANGE_MAP_NONE;
	else if (tag != DW_TAG_inlined_subroutine || outer == RANGE_MAP_NONE)
		return outer;
	if (debug_unit_add_ranges(walk->unit, die, position, &walk->ranges) ||
	    tag == DW_TAG_inlined_subroutine) {
		vector_push(&walk->inlines->scopes, (struct scope){ .die = *die, .caller = outer });
		return position;
	}
	return RANGE_MAP_NONE;
}

/**
 * Moves past @die and its children, leaving the DIEs that end there. Asking for a parent's sibling
 * would parse all its children again, so the walk goes on from the zero that ends them.
 */
static bool step_over(struct walk *walk, Dwarf_Die *die)
{
	Dwarf_CU *unit = die->cu;
	Dwarf_Die next;
	int status = dwarf_siblingof(die, &next);

	if (status < 0 || !next.addr)
		return false;
	while (!*(const char *)next.addr) {
		if (!--walk->enclosing.count ||
		    !dwarf_die_addr_die(dwarf_cu_getdwarf(unit), (char *)next.addr + 1, &next) ||
		    next.cu != unit)
			return false;
	}
	*die = next;
	return true;
}

// Every DIE is entered: functions are also defined in namespaces, classes and other functions.
static void walk_unit(struct walk *walk, Dwarf_Die *unit)
{
	Dwarf_Die die, child;

	if (dwarf_child(unit, &die))
		return;
	vector_push(&walk->enclosing, RANGE_MAP_NONE);
	while (walk->ranges.count < MAX_UNIT_RANGES) {
		uint32_t scope = visit(walk, &die);

		if (walk->enclosing.count < MAX_DIE_DEPTH && !dwarf_child(&die, &child)) {
			vector_push(&walk->enclosing, scope);
			die = child;
		} else if (!step_over(walk, &die)) {
			return;
		}
	}
}

void inlines_read(struct inlines *inlines, struct debug_unit *unit)
{
	struct walk walk = { .inlines = inlines, .unit = unit };

	walk_unit(&walk, &unit->die);
	// A scope comes after those around it, so the greatest position is the innermost.
	range_map_build(&inlines->map, &walk.ranges);
	vector_fini(&walk.enclosing);
}

void inlines_fini(struct inlines *inlines)
{
	vector_fini(&inlines->scopes);
	range_map_fini(&inlines->map);
}

static struct scope *scope_at(const struct inlines *inlines, uint32_t position)
{
	return position == RANGE_MAP_NONE ? NULL : &inlines->scopes.items[position];
}

struct scope *inlines_find(const struct inlines *inlines, uint64_t address)
{
	return scope_at(inlines, range_map_find(&inlines->map, address));
}

struct scope *inlines_caller(const struct inlines *inlines, const struct scope *scope)
{
	return scope_at(inlines, scope->caller);
}
