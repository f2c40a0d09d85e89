/**
 * Machine code as text, for any architecture on any host: x86 by Zydis, and the others by capstone.
 * One thread at a time.
 */
#pragma once

#include "util/disasm/decoded.h"
#include "util/symbols/image_code.h"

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
