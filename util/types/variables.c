#include "util/types/variables.h"

#include <dwarf.h>

#include "util/base/leb128.h"

enum {
	NO_BASE = UINT8_MAX,
	MAX_VARIABLES = 1 << 20,
};

struct reading {
	struct variable frame_base;
	struct range_vector ranges;  // of the open scopes, the innermost last
	struct variables *variables;
};

/** Takes an operation that is understood, into @place; or else fails. */
static bool take_operation(const struct variable *frame_base, unsigned code, struct cursor *bytes,
			   struct variable *place)
{
	bool is_first = place->base == NO_BASE;

	if (is_first && code >= DW_OP_reg0 && code < DW_OP_reg0 + GENERAL_REGISTERS) {
		place->base = code - DW_OP_reg0;
	} else if (is_first && code >= DW_OP_breg0 && code < DW_OP_breg0 + GENERAL_REGISTERS) {
		place->base = code - DW_OP_breg0;
		place->offset = (int64_t)leb128_read(bytes, true);
		place->is_in_memory = true;
	} else if (is_first && code == DW_OP_fbreg && frame_base->base != NO_BASE) {
		place->base = frame_base->base;
		place->offset = (int64_t)(frame_base->offset + leb128_read(bytes, true));
		place->is_in_memory = true;
	} else if (is_first && code == DW_OP_call_frame_cfa) {
		place->base = REGISTER_CFA;
	} else if (place->is_in_memory && code == DW_OP_plus_uconst) {
		place->offset = (int64_t)(place->offset + leb128_read(bytes, false));
	} else if (place->is_in_memory && code == DW_OP_stack_value) {
		place->is_in_memory = false;
	} else if (is_first && code == DW_OP_regx) {  // a vector, which holds no address
		leb128_read(bytes, false);
	} else {
		return is_first &&
		       ((code >= DW_OP_reg0 && code <= DW_OP_reg31) ||
			(code >= DW_OP_lit0 && code <= DW_OP_lit31) || code == DW_OP_stack_value);
	}
	return true;
}

/** Adds each piece, up to the first that is computed in a way that is not understood. */
static void add_pieces(const struct variable *frame_base, struct variable whole,
		       struct cursor bytes, struct variables *variables)
{
	struct variable place = whole;

	place.base = whole.base = NO_BASE;
	while (cursor_left(&bytes)) {
		unsigned code = cursor_u8(&bytes);

		if (code != DW_OP_piece) {
			if (!take_operation(frame_base, code, &bytes, &place))
				return;
			continue;
		}
		place.piece_size = (uint32_t)leb128_read(&bytes, false);
		if (place.base != NO_BASE && place.piece_size)
			vector_push(variables, place);
		whole.piece_offset += place.piece_size;
		place = whole;
	}
	if (place.base != NO_BASE && !bytes.overrun)
		vector_push(variables, place);
}

/** A lone location holds in the scope, whose ranges begin at @first_range. */
static void add_variable(struct reading *reading, const struct die *die, size_t first_range)
{
	AUTO_VECTOR struct locations locations = { 0 };
	const struct range_vector *ranges = &reading->ranges;

	die_add_locations(die, DW_AT_location, &locations);
	vector_each(location, &locations) {
		struct variable variable = { location->start, location->end,
					     .die = die_place(die) };

		if (location->end != UINT64_MAX)
			add_pieces(&reading->frame_base, variable, location->expression,
				   reading->variables);
		for (size_t i = first_range; location->end == UINT64_MAX && i < ranges->count;
		     i++) {
			variable.start = ranges->items[i].start;
			variable.end = ranges->items[i].end;
			add_pieces(&reading->frame_base, variable, location->expression,
				   reading->variables);
		}
	}
}

static struct variable frame_base_of(const struct die *function)
{
	const struct variable none = { .base = NO_BASE };
	AUTO_VECTOR struct locations locations = { 0 };
	AUTO_VECTOR struct variables places = { 0 };

	die_add_locations(function, DW_AT_frame_base, &locations);
	if (locations.count == 1)
		add_pieces(&none, none, locations.items[0].expression, &places);
	return places.count == 1 ? places.items[0] : none;
}

struct scope {
	size_t first_range, range_end;
};

void variables_read(const struct die *function, struct variables *variables)
{
	struct reading reading = { frame_base_of(function), .variables = variables };
	AUTO_VECTOR VECTOR(struct scope) open = { 0 };
	struct die die = *function;
	const uint8_t *next;

	do {
		uint16_t tag = die.kind.tag;
		bool is_scope = !open.count || tag == DW_TAG_lexical_block ||
				tag == DW_TAG_inlined_subroutine;

		next = is_scope ? die_end(&die) : die_skip(&die);
		if (is_scope && die.kind.has_children) {
			struct scope scope = { .first_range = reading.ranges.count };

			die_add_ranges(&die, 0, &reading.ranges);
			scope.range_end = reading.ranges.count;
			if (!die.kind.has_code && open.count)
				scope = vector_last(&open);
			vector_push(&open, scope);
		} else if (!open.count) {
			break;
		} else if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
			add_variable(&reading, &die, vector_last(&open).first_range);
		} else if (!tag && --open.count) {
			reading.ranges.count = vector_last(&open).range_end;
		}
	} while (open.count && variables->count < MAX_VARIABLES && die_read(die.unit, next, &die));
	vector_fini(&reading.ranges);
}
