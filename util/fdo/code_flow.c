#include "util/fdo/code_flow.h"

#include "util/base/radix_sort.h"
#include "util/disasm/disassembler.h"

static void add_function(struct code_flow *flow, uint64_t offset)
{
	struct symbol symbol;

	if (offset == OFFSET_OUTSIDE || !image_symbol(flow->image, offset, &symbol) ||
	    symbol.is_object || is_made_up_name(symbol.name, symbol.start) ||
	    starts_with(symbol.name, ".plt"))  // the section, which lies around its stubs
		return;
	if (u64_map_intern(&flow->function_of_start, &(struct u64_pair){ .key = symbol.start }) ==
	    flow->functions.count)
		vector_push(&flow->functions, (struct flow_function){ .symbol = symbol });
}

static int compare_functions(const void *left, const void *right, UNUSED void *context)
{
	const struct flow_function *a = left, *b = right;

	return COMPARE(a->symbol.start, b->symbol.start);
}

static int compare_edges(const void *left, const void *right, UNUSED void *context)
{
	const struct code_edge *a = left, *b = right;

	return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

static void find_functions(struct code_flow *flow, const struct code_counts *counts)
{
	vector_each(sample, &counts->samples)
		add_function(flow, sample->key);
	vector_each(range, &counts->ranges)
		add_function(flow, range->from);
	vector_each(branch, &counts->branches) {
		add_function(flow, branch->from);
		add_function(flow, branch->to);
	}
	vector_sort(&flow->functions, compare_functions, NULL);
	vector_each(function, &flow->functions)
		*u64_map_at(&flow->function_of_start, function->symbol.start) =
			function - flow->functions.items;
}

static struct flow_function *function_at(const struct code_flow *flow, uint64_t offset)
{
	struct symbol symbol;
	uint64_t position =
		offset != OFFSET_OUTSIDE && image_symbol(flow->image, offset, &symbol)
			? u64_map_get(&flow->function_of_start, symbol.start, UINT64_MAX)
			: UINT64_MAX;

	return position == UINT64_MAX ? NULL : &flow->functions.items[position];
}

static int compare_offset(const void *offset, const void *instruction)
{
	return COMPARE(*(const uint64_t *)offset,
		       ((const struct flow_instruction *)instruction)->offset);
}

static struct flow_instruction *instruction_at(const struct flow_function *function,
					       uint64_t offset)
{
	return function && function->instructions.count
		       ? bsearch(&offset, function->instructions.items,
				 function->instructions.count, sizeof(struct flow_instruction),
				 compare_offset)
		       : NULL;
}

struct flow_place code_flow_find(const struct code_flow *flow, uint64_t offset)
{
	struct flow_function *function = function_at(flow, offset);

	return (struct flow_place){ function, instruction_at(function, offset) };
}

bool code_flow_is_call(struct flow_place from, struct flow_place to)
{
	// A loop may begin with a function's first instruction.
	return to.instruction && to.instruction == to.function->instructions.items &&
	       (from.function != to.function ||
		(from.instruction && from.instruction->kind == INSTRUCTION_CALL));
}

static void add_samples(struct code_flow *flow, const struct u64_map *samples)
{
	vector_each(sample, samples) {
		struct flow_function *function = function_at(flow, sample->key);

		flow->total += sample->value;
		if (function)
			vector_push(
				&function->instructions,
				(struct flow_instruction){ sample->key, .count = sample->value });
		else
			flow->unnamed += sample->value;
	}
	vector_each(function, &flow->functions)
		vector_radix_sort(&function->instructions);
}

static bool ends_block(enum instruction_kind kind)
{
	return kind == INSTRUCTION_JUMP || kind == INSTRUCTION_CONDITIONAL_JUMP ||
	       kind == INSTRUCTION_RETURN;
}

static struct error *decode(struct image *image, struct flow_function *function)
{
	AUTO_VECTOR struct u64_vector targets = { 0 };
	struct disassembler *disassembler = NULL;
	uint64_t start = function->symbol.start;
	struct code code;
	struct error *error = image_code(image, start, function->symbol.size, &code)
				      ?: disassembler_new(&code, false, &disassembler);
	bool begins_block = true;

	if (error)
		return error;
	for (size_t at = 0; at < code.size;) {
		struct decoded decoded = disassembler_decode(disassembler, at);

		vector_push(&function->instructions,
			    (struct flow_instruction){ start + at, .kind = decoded.kind,
						       .is_direct = decoded.branch != BRANCH_NONE,
						       .begins_block = begins_block });
		// Calls, and jumps that land on the next instruction, are not in every record.
		vector_last(&function->instructions).always_leaves =
			decoded.kind == INSTRUCTION_RETURN ||
			(decoded.kind == INSTRUCTION_JUMP && decoded.branch &&
			 decoded.target != code.address + at + decoded.size);
		if (decoded.branch == BRANCH_JUMP)
			vector_push(&targets, decoded.target - code.address + start);
		begins_block = ends_block(decoded.kind);
		at += decoded.size;
	}
	disassembler_free(disassembler);
	vector_each(target, &targets) {
		struct flow_instruction *instruction = instruction_at(function, *target);

		if (instruction)
			instruction->begins_block = true;
	}
	return NULL;
}

/** Until the ranges are added, `onward` counts the instructions before that always leave. */
static void count_barriers(struct flow_function *function)
{
	uint64_t barriers = 0;

	vector_each(instruction, &function->instructions) {
		instruction->onward = barriers;
		barriers += instruction->always_leaves;
	}
}

/** A range is noted only at its ends, so the work does not grow with its length. */
static void add_ranges(struct code_flow *flow, const struct code_edges *ranges)
{
	AUTO(u64_map_fini) struct u64_map ends = { 0 };

	vector_each(function, &flow->functions)
		count_barriers(function);
	vector_each(range, ranges) {
		struct flow_place first = code_flow_find(flow, range->from);
		const struct flow_instruction *last = instruction_at(first.function, range->to);

		flow->total += range->count;
		if (!first.function) {
			flow->unnamed += range->count;
		} else if (!first.instruction || !last || last < first.instruction ||
			   last->onward != first.instruction->onward) {
			flow->impossible += range->count;
		} else {
			first.instruction->count += range->count;
			// Not by its offset, as symbols can overlap.
			*u64_map_at(&ends, (uintptr_t)last) += range->count;
		}
	}
	vector_each(function, &flow->functions) {
		uint64_t running = 0;

		vector_each(instruction, &function->instructions) {
			instruction->count += running;
			running =
				instruction->count - u64_map_get(&ends, (uintptr_t)instruction, 0);
			instruction->onward = running;
		}
	}
}

static void add_branches(struct code_flow *flow, const struct code_edges *branches)
{
	vector_extend(&flow->branches, branches->items, branches->count);
	vector_sort(&flow->branches, compare_edges, NULL);
	// Only running shows where a jump through a table leads.
	vector_each(branch, branches) {
		struct flow_place from = code_flow_find(flow, branch->from);
		struct flow_instruction *target = code_flow_find(flow, branch->to).instruction;

		if (target && from.instruction &&
		    (from.instruction->kind == INSTRUCTION_JUMP ||
		     from.instruction->kind == INSTRUCTION_CONDITIONAL_JUMP))
			target->begins_block = true;
	}
}

struct error *code_flow_init(struct code_flow *flow, struct image *image,
			     const struct code_counts *counts)
{
	*flow = (struct code_flow){ .is_from_branches = !counts->samples.count, .image = image };
	find_functions(flow, counts);
	if (!flow->is_from_branches) {
		add_samples(flow, &counts->samples);
		return NULL;
	}
	vector_each(function, &flow->functions) {
		struct error *error = decode(image, function);

		if (error)
			return error;
	}
	add_ranges(flow, &counts->ranges);
	add_branches(flow, &counts->branches);
	return NULL;
}

void code_flow_fini(struct code_flow *flow)
{
	vector_each(function, &flow->functions)
		vector_fini(&function->instructions);
	vector_fini(&flow->functions);
	code_edges_fini(&flow->branches);
	u64_map_fini(&flow->function_of_start);
}
