/** How to get from the registers at one instruction to those of the caller. */
#pragma once

#include <elfutils/libdw.h>

#include "util/elf/elf_file.h"
#include "util/unwind/arch.h"

enum {
	BASE_CFA = REGISTER_COUNT,  // the canonical frame address
	BASE_EXPRESSION,
};

/** A value: a base plus an offset, or else the word in memory at that address. */
struct register_rule {
	uint8_t target;	 // the register that it is for
	uint8_t base;	 // a register, or BASE_*
	bool loads;
	uint8_t op_count;
	int32_t offset;
	const Dwarf_Op *ops;  // for BASE_EXPRESSION
};

enum rule_kind {
	RULE_STEP,
	RULE_ROOT,    // the outermost function of a thread
	RULE_SWITCH,  // its caller is on another stack
	RULE_NO_TABLE,
	RULE_NO_FILE,
};

/** What it means if a return address ends at the rule's byte. */
enum return_kind {
	RETURN_PLAIN,
	RETURN_TO_START,  // the frame is the start code of a program or a thread
	RETURN_PLANTED,	  // no call left it there: it is the end of a fibre's stack
};

/** Rules are compared as bytes, so they have no padding. Only @count register rules need be stored.
 */
struct rule {
	uint8_t kind;
	uint8_t count;
	uint8_t return_register;
	bool is_signal;	 // the "caller" was interrupted, so its pc is not a return address
	uint32_t return_kind;
	struct register_rule cfa;
	struct register_rule saved[REGISTER_COUNT];  // the other registers keep their values
};

static inline size_t rule_size(const struct rule *rule)
{
	return offsetof(struct rule, saved) + rule->count * sizeof(struct register_rule);
}

/** The rule for @target, or NULL if it keeps its value. */
static inline const struct register_rule *rule_for_register(const struct rule *rule, uint8_t target)
{
	for (size_t i = 0; i < rule->count; i++)
		if (rule->saved[i].target == target)
			return &rule->saved[i];
	return NULL;
}

/** Says that the caller's @target is in memory, at @offset from @base. */
static inline void rule_add_load(struct rule *rule, uint8_t target, uint8_t base, int32_t offset)
{
	rule->saved[rule->count++] = (struct register_rule){
		.target = target, .base = base, .loads = true, .offset = offset
	};
}

/** Addresses that share a rule. */
struct cfi_row {
	Dwarf_Addr start, end;
	bool seeks_start;  // which costs a second look; else the start is the address asked for
};

/**
 * Rules from DWARF call frame information, which libdw decodes. For one thread at a time. False if
 * @cfi, which may be NULL, has nothing of use for @address. @rule borrows from it.
 * Unless @row is NULL, that of a rule that is found is put there.
 */
bool cfi_rule(Dwarf_CFI *cfi, const struct arch *arch, uint64_t address, struct rule *rule,
	      struct cfi_row *row);

/**
 * Rules from .ARM.exidx and .ARM.extab, which 32-bit arm has in place of .eh_frame. False if @file
 * has nothing of use for @address. The rule is wrong in prologues and epilogues.
 */
bool exidx_rule(const struct elf_file *file, uint64_t address, struct rule *rule);
