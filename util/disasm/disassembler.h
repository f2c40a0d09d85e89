/** Machine code as text, by capstone, for any architecture on any host. One thread at a time. */
#pragma once

#include "util/symbols/image_code.h"

enum branch_kind {
	BRANCH_NONE,  // or one whose target is not in the instruction
	BRANCH_JUMP,
	BRANCH_CALL,
};

struct decoded {
	const char *text;  // good until the next call
	size_t size;	   // at least 1
	bool is_raw;	   // it was not understood, so the text gives its bytes
	bool loses_step;   // nor is its size known, so the next byte may not begin an instruction
	enum branch_kind branch;
	uint64_t target;   // the address of a branch, or of data relative to the code; or 0
	size_t target_at;  // where the text gives a branch's
};

struct disassembler;

/** @code must outlive it. x86 is in AT&T's syntax unless @is_intel. */
MUST_CHECK struct error *disassembler_new(const struct code *code, bool is_intel,
					  struct disassembler **result);
void disassembler_free(struct disassembler *disassembler);

/** False if capstone lacks the architecture, so that all instructions are raw. */
bool disassembler_knows_machine(const struct disassembler *disassembler);

/** The instruction, or word of data, @at bytes into the code. Go through it in rising order. */
struct decoded disassembler_decode(struct disassembler *disassembler, size_t at);

/** The @size bytes from @at on, as data. */
struct decoded disassembler_raw(struct disassembler *disassembler, size_t at, size_t size);
