/** All that the unwinder knows of each architecture. Nothing here depends on the host's. */
#pragma once

#include "util/base/macros.h"

/** Registers go by their DWARF numbers, of which the first 32 are enough but for two. */
enum {
	REGISTER_EXTRA = 32,  // stands for the architecture's `extra_column`
	REGISTER_PC,	      // where DWARF has no number for it
	REGISTER_COUNT,
	REGISTER_NONE = UINT8_MAX,
};

/** Registers that have consecutive numbers in a sample, and in DWARF too. */
struct register_run {
	uint8_t perf_number, first, count;
};

/** Where the kernel saves the interrupted registers, in bytes above a handler's stack. */
struct signal_layout {
	uint16_t pc_at, run_at;
	uint8_t first, count;  // of the run of registers
};

struct arch {
	uint16_t elf_machine;
	uint8_t word_size;
	uint8_t pc, sp;
	uint8_t link;	       // the register in which a call leaves the return address, if any
	uint8_t extra_column;  // or 0
	uint8_t cfa_above_sp;  // how far a frame's canonical address is above its caller's sp
	bool signs_returns;
	bool has_thumb;	 // bit 0 of a return address selects the instruction set

	/** A frame record is the caller's frame pointer and then the return address. */
	uint8_t fp;  // REGISTER_NONE if compilers do not agree on one
	int8_t record_at;
	bool record_floats;  // it need not be at the top of its frame

	struct register_run runs[20];
	struct signal_layout signal_layouts[2];	 // where the vdso's tables do not give them
};

/** For a task of PERF_SAMPLE_REGS_ABI_* @abi on the machine that uname calls @name; or NULL. */
const struct arch *arch_find(const char *name, uint64_t abi);

/** The register that has the DWARF number @column, or REGISTER_NONE if it is not followed. */
static inline uint8_t arch_register(const struct arch *arch, uint64_t column)
{
	if (column < REGISTER_EXTRA)
		return column;
	return column == arch->extra_column ? REGISTER_EXTRA : REGISTER_NONE;
}
