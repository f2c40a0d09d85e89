/** The unwind tables that a jitdump has for its functions. For one thread at a time. */
#pragma once

#include "util/base/interner.h"
#include "util/machine/jitdump.h"
#include "util/unwind/rule.h"

struct jit_table {
	struct elf_file *file;	// made up around it, for libdw; or NULL
	Dwarf_CFI *cfi;		// or NULL
	uint64_t start;		// the address at which it has its function
};

/** A zeroed one is ready. Many functions have the same bytes for a table, and share one. */
struct jit_tables {
	struct interner contents;
	VECTOR(struct jit_table) tables;
};

/** As cfi_rule(), for the code at @offset of @dump. */
bool jit_tables_rule(struct jit_tables *tables, const struct jitdump *dump, const struct arch *arch,
		     uint64_t offset, struct rule *rule);

void jit_tables_fini(struct jit_tables *tables);
