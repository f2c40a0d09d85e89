/**
 * What one instruction does to what is known of the registers and the stack. DWARF says which
 * variable a register holds at some instructions; the rest follows from the code, as when a pointer
 * is loaded from a member or an index is added to it.
 */
#pragma once

#include "util/types/binary_types.h"
#include "util/types/data_access.h"
#include "util/types/function_code.h"
#include "util/types/value.h"
#include "util/types/variables.h"

enum {
	MAX_SPILLS = 32
};

struct spill {
	int64_t offset;
	uint32_t frame;
	struct value value;
};

struct knowledge {
	struct value registers[GENERAL_REGISTERS];
	size_t spill_count;
	struct spill spills[MAX_SPILLS];  // slots of the stack that are no variable's
};

struct stack_variable {
	struct variable place;
	const struct data_type *type;
};

struct tracker {
	struct binary_types *binary;
	const struct function_code *code;
	struct spot (*declared)[GENERAL_REGISTERS];  // for each step: what DWARF has each point to
	VECTOR(struct stack_variable) on_stack;
	bool has_variables;
};

/** @function is NULL if the code has no DWARF. */
void tracker_init(struct tracker *tracker, struct binary_types *binary,
		  const struct function_code *code, const struct die *function);
void tracker_fini(struct tracker *tracker);

/** At the function's entry, or else where nothing is known. */
struct knowledge knowledge_at_start(bool is_entry);

/** Takes @known past the step @at, and returns what that touches. */
struct data_access tracker_step(struct tracker *tracker, uint32_t at, struct knowledge *known);

/** Keeps in @known only what @other agrees with, before the step @at. True if it changed. */
bool tracker_join(struct tracker *tracker, uint32_t at, struct knowledge *known,
		  const struct knowledge *other);
