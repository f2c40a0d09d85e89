#include "util/types/flow.h"

enum {
	MAX_PASSES = 64,
	REGISTER_CX = 2,
};

/** What is known where paths meet. */
struct junction {
	struct knowledge known;
	bool is_stale;	// it changed since the steps after it were taken
};

struct flow {
	struct tracker tracker;
	struct junction **junctions;  // for each step; NULL unless a path has led there
	struct junction *tables;      // at all the jumps through tables
	bool has_changed;
};

static void arrive(struct flow *flow, struct junction **junction, uint32_t at,
		   const struct knowledge *known)
{
	if (!*junction) {
		*junction = xmalloc(sizeof(**junction));
		(*junction)->known = *known;
	} else if (!tracker_join(&flow->tracker, at, &(*junction)->known, known)) {
		return;
	}
	(*junction)->is_stale = flow->has_changed = true;
}

/** A jump that leaves the function finds the stack as the entry did. */
static bool is_table_jump(const struct step *step, const struct knowledge *known, bool has_frame)
{
	struct value top = known->registers[REGISTER_SP];

	return step->decoded.kind == INSTRUCTION_JUMP && !step->decoded.branch &&
	       (!has_frame || top.frame || top.offset != -POINTER_SIZE);
}

static void run_block(struct flow *flow, uint32_t at, bool has_frame, struct data_access *accesses)
{
	const struct function_code *code = flow->tracker.code;
	struct knowledge known = flow->junctions[at]->known;

	flow->junctions[at]->is_stale = false;
	do {
		const struct step *step = &code->items[at];

		accesses[at] = tracker_step(&flow->tracker, at, &known);
		if (step->target != NO_STEP)
			arrive(flow, &flow->junctions[step->target], step->target, &known);
		if (is_table_jump(step, &known, has_frame))
			arrive(flow, &flow->tables, at, &known);
		if (++at == code->count || !code->items[at].follows)
			return;
	} while (code->items[at].first_jump == NO_STEP);
	arrive(flow, &flow->junctions[at], at, &known);
}

static bool has_pushes(const struct function_code *code)
{
	for (uint32_t at = code->entry; at < code->count && !code->items[at].decoded.branch; at++)
		if (code->items[at].decoded.operation == OPERATION_PUSH)
			return true;
	return false;
}

/** False if it does not come to rest. */
static bool settle(struct flow *flow, struct data_access *accesses)
{
	const struct function_code *code = flow->tracker.code;
	bool has_frame = has_pushes(code);

	for (int pass = 0; flow->has_changed; pass++) {
		bool has_new_tables = flow->tables && flow->tables->is_stale;

		if (pass == MAX_PASSES)
			return false;
		flow->has_changed = false;
		if (has_new_tables)
			flow->tables->is_stale = false;
		for (uint32_t at = 0; at < code->count; at++) {
			if (has_new_tables && function_code_is_orphan(code, at))
				arrive(flow, &flow->junctions[at], at, &flow->tables->known);
			if (flow->junctions[at] && flow->junctions[at]->is_stale)
				run_block(flow, at, has_frame, accesses);
		}
	}
	return true;
}

void flow_run(struct binary_types *binary, const struct function_code *code,
	      const struct die *function, struct data_accesses *accesses)
{
	struct flow flow = { .junctions = xcalloc(code->count + 1, sizeof(struct junction *)) };
	struct knowledge known = knowledge_at_start(true);

	tracker_init(&flow.tracker, binary, code, function);
	accesses->count = 0;
	vector_resize(accesses, code->count);
	if (code->entry != NO_STEP)
		arrive(&flow, &flow.junctions[code->entry], code->entry, &known);

	bool is_settled = settle(&flow, accesses->items);

	// What no path reached, such as a landing pad, has only what DWARF says at each step.
	for (uint32_t at = 0, is_reached = false; at < code->count; at++) {
		const struct step *step = &code->items[at];

		if (!step->follows || step->first_jump != NO_STEP) {
			is_reached = is_settled && flow.junctions[at];
			known = knowledge_at_start(false);
		}
		if (!is_reached)
			accesses->items[at] = tracker_step(&flow.tracker, at, &known);
		free(flow.junctions[at]);
	}
	vector_each(access, accesses)
		if (!function && access->outcome > DATA_WITHOUT_DWARF)
			access->outcome = DATA_WITHOUT_DWARF;
	free(flow.junctions);
	free(flow.tables);
	tracker_fini(&flow.tracker);
}

/** A string instruction with a count is interrupted while it runs. */
static bool repeats(const struct decoded *decoded)
{
	for (size_t i = 0; i < decoded->operand_count; i++) {
		const struct operand *operand = &decoded->operands[i];

		if (operand->kind == OPERAND_REGISTER && operand->base == REGISTER_CX &&
		    operand->is_implicit && operand->is_written)
			return true;
	}
	return false;
}

/** A processor fuses a comparison with the conditional jump after it, and they end as one. */
static struct data_access access_ending_at(const struct function_code *code,
					   const struct data_accesses *accesses, uint32_t at)
{
	const struct step *step = &code->items[at];
	bool is_fused = step->decoded.kind == INSTRUCTION_CONDITIONAL_JUMP && step->follows &&
			step->first_jump == NO_STEP &&
			step[-1].decoded.operation == OPERATION_COMPARE;

	// After a call it is the callee's return that ran last.
	if (step->decoded.kind == INSTRUCTION_CALL)
		return (struct data_access){ .outcome = DATA_STACK };
	return accesses->items[at - is_fused];
}

static struct data_access either(struct data_access a, struct data_access b)
{
	if (a.outcome == b.outcome && data_type_same(a.spot.type, b.spot.type) &&
	    a.spot.offset == b.spot.offset && a.spot.or_further == b.spot.or_further)
		return a;
	if ((a.outcome == DATA_NONE || a.outcome == DATA_STACK) &&
	    (b.outcome == DATA_NONE || b.outcome == DATA_STACK))
		return (struct data_access){ .outcome = DATA_NONE };
	return (struct data_access){ .outcome = a.outcome == DATA_WITHOUT_DWARF ||
								b.outcome == DATA_WITHOUT_DWARF
							? DATA_WITHOUT_DWARF
							: DATA_AFTER_JOIN };
}

/** The steps that may have run last, and what they have in common. */
struct candidates {
	struct data_access common;
	bool has_any;
};

static void consider(struct candidates *candidates, const struct function_code *code,
		     const struct data_accesses *accesses, uint32_t from, uint32_t to)
{
	struct data_access access = access_ending_at(code, accesses, from);

	// The way into a loop is taken once, and counts only if it may be slow.
	if (from < code->items[to].loop_head && access.outcome == DATA_NONE)
		return;
	candidates->common = candidates->has_any ? either(candidates->common, access) : access;
	candidates->has_any = true;
}

struct data_access flow_before(const struct function_code *code,
			       const struct data_accesses *accesses, uint32_t at)
{
	const struct step *step = &code->items[at];
	struct candidates candidates = { { .outcome = at == code->entry ? DATA_STACK : DATA_NONE },
					 at == code->entry };

	if (repeats(&step->decoded) && accesses->items[at].outcome != DATA_NONE)
		return accesses->items[at];
	for (uint32_t jump = step->first_jump; jump != NO_STEP; jump = code->items[jump].next_jump)
		consider(&candidates, code, accesses, jump, at);
	if (step->follows)
		consider(&candidates, code, accesses, at - 1, at);
	return candidates.common;
}
