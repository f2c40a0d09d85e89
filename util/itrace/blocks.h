/**
 * The traced code, as basic blocks. Each is decoded once, by its place in its DSO, and is shared by
 * all processes and workers. A block never changes, except that it comes to be linked to the next.
 */
#pragma once

#include <stdatomic.h>

#include "util/itrace/packets.h"
#include "util/machine/machine.h"
#include "util/symbols/symbolizer.h"

/** By its last instruction. Those before BLOCK_CONDITIONAL need no packet. */
enum block_kind {
	BLOCK_PLAIN,  // no branch
	BLOCK_JUMP,
	BLOCK_CALL,
	BLOCK_CONDITIONAL,
	BLOCK_INDIRECT_JUMP,
	BLOCK_INDIRECT_CALL,
	BLOCK_RETURN,
	BLOCK_RETPOLINE,  // a return to an address that was just written over the caller's
	BLOCK_SYSCALL,
	BLOCK_SYSRET,
	BLOCK_INTERRUPT,
	BLOCK_INTERRUPT_RETURN,
};

struct block {
	_Atomic(const struct block *) links[2];	 // the next and the direct target, once known
	int32_t jump;				 // from its end to that target
	uint16_t size;
	uint8_t count;	// of instructions; never 0
	uint8_t kind;
	uint8_t mode;
	bool starts_function;
	bool is_chosen;		 // it starts one of the functions that were asked for
	uint32_t function_at;	 // how far into its function it begins
	uint32_t function_size;	 // 0 outside any that is known
	const struct dso *dso;
	uint64_t offset;
	uint8_t sizes[];  // of each instruction
};

struct blocks;

/** @chosen is a list of functions with commas between, or NULL. */
MUST_CHECK struct error *blocks_new(const struct machine *machine, struct symbolizer *symbolizer,
				    const char *chosen, struct blocks **result);
void blocks_free(struct blocks *blocks);

/** NULL if no file that may be believed has an instruction there. Any thread may call. */
const struct block *blocks_find(struct blocks *blocks, const struct dso *dso, uint64_t offset,
				enum code_mode mode);

static inline bool blocks_share_function(const struct block *a, const struct block *b)
{
	return a->dso == b->dso && a->offset - a->function_at == b->offset - b->function_at;
}
