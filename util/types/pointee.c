#include "util/types/pointee.h"

enum {
	MAX_WORK = 1 << 26  // steps, summed over the variables in registers
};

/** Of two types that one register is said to point to, the larger is not a header or a base. */
static uint64_t rank(const struct data_type *type)
{
	return type ? 2 * type->size + (type->kind >= TYPE_ARRAY ? UINT64_C(1) << 62 : 0) + 1 : 0;
}

/** What the register of @variable points to, if anything. */
static struct spot register_target(struct data_types *types, const struct variable *variable,
				   const struct data_type *type)
{
	struct spot spot = { type, .offset = (int64_t)variable->piece_offset };

	if (variable->base == REGISTER_SP || variable->base == REGISTER_CFA ||
	    variable->offset != (int32_t)variable->offset)
		return (struct spot){ 0 };
	if (variable->is_in_memory)
		return variable->offset || variable->piece_size ? (struct spot){ 0 } : spot;
	if ((variable->piece_size ?: type->size) != POINTER_SIZE ||
	    variable->piece_offset >= type->size)
		return (struct spot){ 0 };
	return (struct spot){ spot_target(types, spot), .offset = -variable->offset };
}

void pointee_declare(struct tracker *tracker, const struct die *function)
{
	struct data_types *types = &tracker->binary->types;
	const struct function_code *code = tracker->code;
	AUTO_VECTOR struct variables variables = { 0 };
	size_t work = 0;

	variables_read(function, &variables);
	vector_each(variable, &variables) {
		struct die die;
		const struct data_type *type = debug_index_read(types->index, variable->die, &die)
						       ? data_type_of(types, die)
						       : NULL;

		if (!type)
			continue;
		if (variable->is_in_memory)
			vector_push(&tracker->on_stack, (struct stack_variable){ *variable, type });

		struct spot target = register_target(types, variable, type);

		for (uint32_t at = function_code_seek(code, variable->start);
		     target.type && at < code->count && code->items[at].address < variable->end &&
		     work++ < MAX_WORK;
		     at++) {
			struct spot *declared = &tracker->declared[at][variable->base];

			if (rank(target.type) > rank(declared->type))
				*declared = target;
		}
	}
}

static struct spot on_stack(struct moment_in_code now, struct value value)
{
	uint64_t address = now.tracker->code->items[now.at].address;
	struct spot found = { 0 };

	vector_each(variable, &now.tracker->on_stack) {
		const struct variable *place = &variable->place;

		if (address < place->start || address >= place->end)
			continue;

		struct value base = place->base == REGISTER_CFA
					    ? (struct value){ .base = VALUE_FRAME }
					    : now.known->registers[place->base];
		uint64_t within =
			(uint64_t)value.offset - (uint64_t)base.offset - (uint64_t)place->offset;

		if (value_same_base(base, value) && !base.stride &&
		    within < (place->piece_size ?: variable->type->size) &&
		    rank(variable->type) > rank(found.type))
			found = (struct spot){ variable->type,
					       .offset = (int64_t)(within + place->piece_offset) };
	}
	return found;
}

struct spot pointee_of(struct moment_in_code now, struct value value)
{
	struct binary_types *binary = now.tracker->binary;
	struct spot spot = { 0 };

	if (value.base == VALUE_POINTER)
		return (struct spot){ value.type, value.offset, value.stride, value.or_further };
	if (value.base == VALUE_FRAME)
		spot = on_stack(now, value);
	else if (value.base == VALUE_THREAD)
		spot = binary_types_thread_local(binary, value.offset);
	else if (value.base == VALUE_ADDRESS || (!value.base && binary->has_fixed_addresses))
		spot = binary_types_global(binary, value.offset);
	spot.stride = value.stride;
	// A variable, unlike what a pointer points to, has no neighbours of its type.
	return spot.type && spot.stride && !spot_stays_within(spot) ? (struct spot){ 0 } : spot;
}

/** Whether an array leads from the one to the other, and they are not two of a kind by chance. */
static bool are_one_array(struct moment_in_code now, struct value a, struct value b,
			  uint64_t stride)
{
	a.stride = b.stride = stride;

	struct spot first = pointee_of(now, a), second = pointee_of(now, b);
	bool is_one_object = a.offset - first.offset == b.offset - second.offset;

	return is_one_object && spot_settle(&first) && spot_settle(&second) &&
	       data_type_same(first.type, second.type) && first.offset == second.offset;
}

/** As a pointer to a type, whichever variable it was in. */
static struct value typed(struct moment_in_code now, struct value value)
{
	struct spot spot = pointee_of(now, value);

	if (!spot_settle(&spot))
		return UNKNOWN_VALUE;
	return (struct value){ VALUE_POINTER, .type = spot.type, .offset = spot.offset,
			       .stride = spot.stride, .or_further = spot.or_further };
}

/** A pointer to one of two members, as a search of a tree has, or else unknown. */
static struct value one_of_two(struct value a, struct value b)
{
	int64_t first = a.offset < b.offset ? a.offset : b.offset;
	uint64_t places[] = { a.offset - first, a.offset - first + a.or_further, b.offset - first,
			      b.offset - first + b.or_further };
	uint64_t further = max_u64(places[1], places[3]);

	if (!a.type || !data_type_same(a.type, b.type) || a.type->kind != TYPE_RECORD || a.stride ||
	    b.stride || further > UINT16_MAX)
		return UNKNOWN_VALUE;
	for (size_t i = 0; i < ARRAY_LEN(places); i++)
		if (places[i] && places[i] != further)
			return UNKNOWN_VALUE;
	return (struct value){ VALUE_POINTER, .type = a.type, .offset = first,
			       .or_further = further };
}

struct value pointee_join(struct moment_in_code now, struct value a, struct value b)
{
	// Nothing is reached through a null pointer.
	if (value_equal(a, b) || (a.base > VALUE_MIXED && value_is_constant(b) && !b.offset))
		return a;
	if (b.base > VALUE_MIXED && value_is_constant(a) && !a.offset)
		return b;
	if (a.base == VALUE_MIXED || b.base == VALUE_MIXED)
		return (struct value){ VALUE_MIXED, .stride = 1 };
	if (value_same_base(a, b)) {
		struct value both = value_span(a, b);

		if (!a.base || a.offset == b.offset || are_one_array(now, a, b, both.stride))
			return both;
	}
	a = typed(now, a);
	b = typed(now, b);
	return value_same_base(a, b) && a.offset == b.offset ? value_span(a, b) : one_of_two(a, b);
}

struct value pointee_refine(struct moment_in_code now, struct value value, struct spot declared)
{
	if (!declared.type)
		return value;

	// A variable that moved by whole elements walks an array, and the code may reach back in
	// it.
	if (value.base == VALUE_POINTER && !value.or_further &&
	    data_type_same(value.type, declared.type) && value.type->size) {
		uint64_t moved =
			value_span(value, value_pointer(declared.type, declared.offset)).stride;

		if (moved && moved % value.type->size == 0)
			return (struct value){ VALUE_POINTER, .type = value.type,
					       .offset = declared.offset,
					       .stride = value.type->size };
	}

	struct spot spot = value.base ? pointee_of(now, value) : (struct spot){ 0 };
	bool is_in_record = spot_settle(&spot) && spot.type->kind == TYPE_RECORD;

	// A pointer to a member is better known by the whole that it is in.
	if (is_in_record && (declared.type->kind < TYPE_ARRAY ||
			     (spot_holds(spot, declared.type, declared.offset) &&
			      (value.stride || !data_type_same(spot.type, declared.type)))))
		return value;
	if (value.base == VALUE_FRAME && !value.stride &&
	    (spot.type || declared.type->kind < TYPE_ARRAY) &&
	    (!spot.type || data_type_same(spot.type, declared.type)))
		return value;
	return value_pointer(declared.type, declared.offset);
}
