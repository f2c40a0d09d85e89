/** What one instruction is, whichever library decoded it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum branch_kind {
	BRANCH_NONE,  // or one whose target is not in the instruction
	BRANCH_JUMP,
	BRANCH_CALL,
};

/** Outside x86, only direct jumps and calls are told apart from the rest. */
enum instruction_kind {
	INSTRUCTION_OTHER,
	INSTRUCTION_JUMP,  // direct or not, as a call is
	INSTRUCTION_CONDITIONAL_JUMP,
	INSTRUCTION_CALL,
	INSTRUCTION_RETURN,
	INSTRUCTION_MOVE,  // copies its second operand to its first, and may widen it
	INSTRUCTION_LOAD_ADDRESS,
	INSTRUCTION_NOP,  // or a landing pad
};

/** What some of the other instructions of x86 compute. */
enum operation {
	OPERATION_OTHER,
	OPERATION_ADD,
	OPERATION_SUBTRACT,
	OPERATION_INCREMENT,
	OPERATION_DECREMENT,
	OPERATION_MULTIPLY,
	OPERATION_SHIFT_LEFT,
	OPERATION_AND,
	OPERATION_XOR,
	OPERATION_WIDEN,   // the accumulator, in place
	OPERATION_CHOOSE,  // a conditional move
	OPERATION_COMPARE,
	OPERATION_PUSH,
	OPERATION_POP,
};

enum operand_kind {
	OPERAND_REGISTER,
	OPERAND_MEMORY,
	OPERAND_IMMEDIATE,
};

/** General registers have their DWARF numbers, whatever part of them is used. */
enum {
	OPERAND_NO_REGISTER = -1,
	OPERAND_OTHER_REGISTER = -2,
	OPERAND_PC = -3,
	MAX_OPERANDS = 10,
};

struct operand {
	enum operand_kind kind;
	bool is_read, is_written;  // neither, where only its address is taken
	bool is_implicit;	   // the text leaves it out, as it does the stack of a push
	bool is_thread_local;	   // memory that counts from %fs or %gs
	int8_t base, index;	   // a register is its own base
	uint8_t scale;
	uint16_t size;	// in bytes
	int64_t value;	// an immediate, or a displacement
};

struct decoded {
	const char *text;  // good until the next call
	size_t size;	   // at least 1
	bool is_raw;	   // it was not understood, so the text gives its bytes
	bool loses_step;   // nor is its size known, so the next byte may not begin an instruction
	enum instruction_kind kind;
	enum operation operation;
	enum branch_kind branch;
	uint64_t target;   // the address of a branch, or of data relative to the code; or 0
	size_t target_at;  // where the text gives a branch's
	// On x86 alone, with the destination first:
	size_t operand_count;
	struct operand operands[MAX_OPERANDS];
};
