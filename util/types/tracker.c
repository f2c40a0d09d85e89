#include "util/types/tracker.h"

#include "util/types/pointee.h"

enum {
	REGISTER_AX = 0,
	REGISTER_BP = 6,
	CALLEE_SAVED = 1 << 3 | 1 << REGISTER_BP | 1 << REGISTER_SP | 0xf << 12,
	CANARY_OFFSET = 0x28,
	VECTOR_SIZE = 16,
};

/** One step in progress. */
struct turn {
	struct moment_in_code now;
	struct knowledge *known;
	const struct decoded *decoded;
};

void tracker_init(struct tracker *tracker, struct binary_types *binary,
		  const struct function_code *code, const struct die *function)
{
	*tracker = (struct tracker){ binary, code, .has_variables = function,
				     .declared =
					     xcalloc(code->count + 1, sizeof(*tracker->declared)) };
	if (function)
		pointee_declare(tracker, function);
}

void tracker_fini(struct tracker *tracker)
{
	free(tracker->declared);
	vector_fini(&tracker->on_stack);
}

struct knowledge knowledge_at_start(bool is_entry)
{
	struct knowledge known = { 0 };

	for (size_t i = 0; i < GENERAL_REGISTERS; i++)
		known.registers[i] = UNKNOWN_VALUE;
	if (is_entry)
		known.registers[REGISTER_SP] =
			(struct value){ VALUE_FRAME, .offset = -POINTER_SIZE };
	return known;
}

static struct value register_value(const struct turn *turn, int number)
{
	return number >= 0		       ? turn->known->registers[number]
	       : number == OPERAND_NO_REGISTER ? value_constant(0)
					       : UNKNOWN_VALUE;
}

/** An index may count from anywhere, so a global is looked up before one is added to its address.
 */
static struct value anchor(const struct turn *turn, struct value value, struct value added)
{
	struct spot spot = value.base == VALUE_ADDRESS && !value.stride && added.stride
				   ? pointee_of(turn->now, value)
				   : (struct spot){ 0 };

	return spot.type && spot.type->kind == TYPE_ARRAY && !spot.offset
		       ? value_pointer(spot.type, 0)
		       : value;
}

static struct value add(const struct turn *turn, struct value a, struct value b)
{
	return value_add(anchor(turn, a, b), anchor(turn, b, a));
}

static struct value address_of(const struct turn *turn, const struct operand *operand)
{
	if (operand->base == OPERAND_PC)
		return (struct value){ VALUE_ADDRESS, .offset = (int64_t)turn->decoded->target };

	struct value index = value_scale(register_value(turn, operand->index), operand->scale ?: 1);
	struct value sum = value_add(add(turn, register_value(turn, operand->base), index),
				     value_constant(operand->value));

	return operand->is_thread_local ? value_add(sum, (struct value){ .base = VALUE_THREAD })
					: sum;
}

static struct spill *find_spill(const struct knowledge *known, uint32_t frame, int64_t offset)
{
	for (size_t i = 0; i < known->spill_count; i++)
		if (known->spills[i].offset == offset && known->spills[i].frame == frame)
			return (struct spill *)&known->spills[i];
	return NULL;
}

static struct value load(const struct turn *turn, struct value address)
{
	struct binary_types *binary = turn->now.tracker->binary;
	struct spot spot = pointee_of(turn->now, address);
	struct spot declared = { .type = spot_settle(&spot) ? spot_target(&binary->types, spot)
							    : NULL };
	const struct spill *spill = address.base == VALUE_FRAME && !address.stride
					    ? find_spill(turn->known, address.frame, address.offset)
					    : NULL;
	uint64_t global =
		address.base == VALUE_ADDRESS ? u64_map_get(&binary->got, address.offset, 0) : 0;

	if (global)
		return (struct value){ VALUE_ADDRESS, .offset = (int64_t)global };
	if (address.base == VALUE_THREAD && !address.offset && !address.stride)
		return address;
	return pointee_refine(turn->now, spill ? spill->value : UNKNOWN_VALUE, declared);
}

static void store(const struct turn *turn, struct value address, uint64_t size, struct value value)
{
	struct knowledge *known = turn->known;
	size_t kept = 0;

	if (address.base != VALUE_FRAME || address.stride)
		return;
	for (size_t i = 0; i < known->spill_count; i++) {
		const struct spill *spill = &known->spills[i];

		if (spill->frame != address.frame ||
		    spill->offset + POINTER_SIZE <= address.offset ||
		    spill->offset >= address.offset + (int64_t)size)
			known->spills[kept++] = *spill;
	}
	known->spill_count = kept;
	// A variable may be changed through a pointer, unseen.
	if (size == POINTER_SIZE && (value.base || value.stride > 1) && kept < MAX_SPILLS &&
	    !pointee_of(turn->now, address).type)
		known->spills[known->spill_count++] =
			(struct spill){ address.offset, address.frame, value };
}

static struct value read_operand(const struct turn *turn, const struct operand *operand)
{
	struct binary_types *binary = turn->now.tracker->binary;

	if (operand->kind == OPERAND_MEMORY)
		return operand->size == POINTER_SIZE ? load(turn, address_of(turn, operand))
						     : UNKNOWN_VALUE;
	if (operand->kind == OPERAND_IMMEDIATE)
		return (struct value){
			binary->has_fixed_addresses &&
					binary_types_global(binary, operand->value).type
				? VALUE_ADDRESS
				: VALUE_NUMBER,
			.offset = operand->value
		};

	struct value value = register_value(turn, operand->base);

	return operand->size == POINTER_SIZE || (operand->size == 4 && !value.base) ? value
										    : UNKNOWN_VALUE;
}

static struct value multiply(struct value a, struct value b)
{
	if (value_is_constant(b))
		return value_scale(a, b.offset);
	if (value_is_constant(a))
		return value_scale(b, a.offset);
	return value_scale(UNKNOWN_VALUE,
			   (int64_t)(a.base ? 1 : stride_join(a.stride, llabs(a.offset))));
}

/** What the instruction leaves in its first operand. */
static struct value compute(const struct turn *turn)
{
	const struct decoded *decoded = turn->decoded;
	const struct operand *to = decoded->operands, *from = to + 1;

	if (decoded->kind == INSTRUCTION_MOVE || decoded->operation == OPERATION_WIDEN)
		return read_operand(turn, from);
	if (decoded->kind == INSTRUCTION_LOAD_ADDRESS)
		return address_of(turn, from);
	if (!decoded->operation || decoded->operand_count < 2 || from->is_implicit) {
		int change = (decoded->operation == OPERATION_INCREMENT) -
			     (decoded->operation == OPERATION_DECREMENT);

		return change ? value_add(read_operand(turn, to), value_constant(change))
			      : UNKNOWN_VALUE;
	}

	struct value a = read_operand(turn, to), b = read_operand(turn, from);

	switch (decoded->operation) {
	case OPERATION_ADD:
		return add(turn, a, b);
	case OPERATION_SUBTRACT:
		return value_subtract(anchor(turn, a, b), b);
	case OPERATION_MULTIPLY:
		return multiply(
			from[1].kind == OPERAND_IMMEDIATE ? value_constant(from[1].value) : a, b);
	case OPERATION_SHIFT_LEFT:
		return value_is_constant(b) && (uint64_t)b.offset < 32
			       ? value_scale(a, INT64_C(1) << b.offset)
			       : UNKNOWN_VALUE;
	case OPERATION_AND:
		return value_is_constant(b) && b.offset
			       ? value_scale(UNKNOWN_VALUE,
					     (int64_t)(b.offset & -(uint64_t)b.offset))
			       : UNKNOWN_VALUE;
	case OPERATION_XOR:
		return from->kind == OPERAND_REGISTER && to->kind == OPERAND_REGISTER &&
				       from->base == to->base
			       ? value_constant(0)
			       : UNKNOWN_VALUE;
	case OPERATION_CHOOSE:
		return pointee_join(turn->now, a, b);
	default:
		return UNKNOWN_VALUE;
	}
}

static void write_operand(const struct turn *turn, const struct operand *operand,
			  struct value value)
{
	// An address of a program that is not moved fits in 32 bits.
	if (operand->size < 4 || (operand->size == 4 && value.base && value.base != VALUE_ADDRESS))
		value = UNKNOWN_VALUE;
	if (operand->kind == OPERAND_MEMORY)
		store(turn, address_of(turn, operand), operand->size, value);
	else if (operand->kind == OPERAND_REGISTER && operand->base >= 0)
		turn->known->registers[operand->base] = value;
}

static void call(const struct turn *turn)
{
	struct binary_types *binary = turn->now.tracker->binary;
	struct spot result = { .type = turn->decoded->branch
					       ? binary_types_result(binary, turn->decoded->target)
					       : NULL };

	for (size_t i = 0; i < GENERAL_REGISTERS; i++)
		if (!(CALLEE_SAVED >> i & 1))
			turn->known->registers[i] = UNKNOWN_VALUE;
	if (result.type && result.type->size == POINTER_SIZE)
		turn->known->registers[REGISTER_AX] =
			value_pointer(spot_target(&binary->types, result), 0);
}

static void execute(const struct turn *turn)
{
	const struct decoded *decoded = turn->decoded;
	struct value *top = &turn->known->registers[REGISTER_SP];

	if (decoded->kind == INSTRUCTION_CALL) {
		call(turn);
	} else if (decoded->operation == OPERATION_PUSH) {
		struct value pushed = read_operand(turn, decoded->operands);

		*top = value_add(*top, value_constant(-POINTER_SIZE));
		store(turn, *top, POINTER_SIZE, pushed);
	} else if (decoded->operation == OPERATION_POP) {
		struct value popped = load(turn, *top);

		*top = value_add(*top, value_constant(POINTER_SIZE));
		write_operand(turn, decoded->operands, popped);
	} else {
		struct value result = decoded->operand_count ? compute(turn) : UNKNOWN_VALUE;

		// Memory first, as its address is made of the registers as they were.
		for (int is_register = 0; is_register < 2; is_register++)
			for (size_t i = 0; i < decoded->operand_count; i++)
				if (decoded->operands[i].is_written &&
				    (decoded->operands[i].kind == OPERAND_REGISTER) == is_register)
					write_operand(turn, &decoded->operands[i],
						      i ? UNKNOWN_VALUE : result);
	}
}

static struct data_access access_through(const struct turn *turn, const struct operand *operand)
{
	struct value address = address_of(turn, operand);
	struct spot spot = pointee_of(turn->now, address);

	if (operand->is_implicit && (operand->base == REGISTER_SP || operand->base == REGISTER_BP))
		return (struct data_access){ .outcome = DATA_STACK };
	if (address.base == VALUE_THREAD && address.offset == CANARY_OFFSET && !address.stride)
		return (struct data_access){ .outcome = DATA_CANARY };
	if (!spot.type)
		return (struct data_access){
			.outcome = address.base == VALUE_FRAME && !address.stride &&
						   turn->now.tracker->has_variables
					   ? DATA_STACK
					   : DATA_WITHOUT_POINTER
		};

	// Anything may be reached through a pointer to char, which is then no evidence.
	bool is_cast = address.base == VALUE_POINTER && spot.type->kind < TYPE_ARRAY &&
		       operand->size != spot.type->size && operand->size < VECTOR_SIZE &&
		       (spot.type->size == 1 || operand->size % spot.type->size);

	return !is_cast && spot_settle(&spot) &&
			       (spot.type->kind != TYPE_RECORD || spot_fits(spot, operand->size))
		       ? (struct data_access){ DATA_TYPED, spot }
		       : (struct data_access){ .outcome = DATA_OUTSIDE_TYPE };
}

static struct data_access access_of(const struct turn *turn)
{
	const struct decoded *decoded = turn->decoded;

	for (size_t i = 0; i < decoded->operand_count && decoded->kind != INSTRUCTION_NOP; i++) {
		const struct operand *operand = &decoded->operands[i];

		if (operand->kind == OPERAND_MEMORY && (operand->is_read || operand->is_written))
			return access_through(turn, operand);
	}
	return (struct data_access){ .outcome = DATA_NONE };
}

/** Takes in what DWARF says, and gives a name to each number that has none. */
static void prepare(struct tracker *tracker, uint32_t at, struct knowledge *known)
{
	struct moment_in_code now = { tracker, at, known };
	struct value *top = &known->registers[REGISTER_SP];

	// As after alloca(), or where the stack was aligned.
	if (top->base != VALUE_FRAME || top->stride)
		*top = (struct value){ VALUE_FRAME, .frame = at + 1 };
	for (size_t i = 0; i < GENERAL_REGISTERS; i++) {
		struct value *value = &known->registers[i];

		*value = pointee_refine(now, *value, tracker->declared[at][i]);
		if (value->stride && !value->factor)
			value->factor = ((uint64_t)at + 1) * GENERAL_REGISTERS + i;
	}
}

struct data_access tracker_step(struct tracker *tracker, uint32_t at, struct knowledge *known)
{
	struct turn turn = { { tracker, at, known }, known, &tracker->code->items[at].decoded };

	prepare(tracker, at, known);

	struct data_access access = access_of(&turn);

	execute(&turn);
	return access;
}

bool tracker_join(struct tracker *tracker, uint32_t at, struct knowledge *known,
		  const struct knowledge *other)
{
	struct moment_in_code now = { tracker, at, other };
	bool has_changed = false;
	size_t kept = 0;

	for (size_t i = 0; i < GENERAL_REGISTERS; i++) {
		struct value both = pointee_join(now, known->registers[i], other->registers[i]);

		has_changed |= !value_equal(both, known->registers[i]);
		known->registers[i] = both;
	}
	for (size_t i = 0; i < known->spill_count; i++) {
		struct spill spill = known->spills[i];
		const struct spill *same = find_spill(other, spill.frame, spill.offset);

		spill.value = same ? pointee_join(now, spill.value, same->value) : UNKNOWN_VALUE;
		has_changed |= !value_equal(spill.value, known->spills[i].value);
		if (spill.value.base || spill.value.stride != 1)
			known->spills[kept++] = spill;
	}
	known->spill_count = kept;
	return has_changed;
}
