/**
 * A table of symbols by address, from any source.
 *
 * Loading touches no name: the choice among aliases and the demangling are put off until a symbol
 * is hit, which most never are. Where symbols nest, the innermost wins.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/elf/function_bounds.h"

/** What makes an alias the better name, the weightiest last. */
enum symbol_merit {
	MERIT_GLOBAL = 1,
	MERIT_NOT_WEAK = 2,
	MERIT_TYPED = 4,
};

struct raw_symbol {
	uint64_t start, end;
	const char *name;  // borrowed, and still mangled
	const char *unit;  // borrowed too: the source file of a local symbol; or NULL
	uint8_t merit;
	uint8_t source;	  // tells apart tables that were added one after the other
	bool is_unsized;  // it ends where the next begins, and at @end at the latest
	bool is_object;
	bool is_indirect;  // it has the address of the function that chooses its code
	bool is_private;   // it was local before it was linked
	bool is_outdated;  // of a version that new programs do not get
};

DEFINE_VECTOR(raw_symbols, struct raw_symbol);

struct symtab;

/** Takes over @symbols, which are in any order. Names are shown with @suffix after them. */
struct symtab *symtab_new(struct raw_symbols *symbols, bool demangles, const char *suffix);

/**
 * The same for a program or a library, where perf's rules for the kernel would mislead: labels
 * belong to their function, and folded code says so. It takes over @bounds too, which end the
 * symbols that have no size, and stand in for those that were stripped.
 */
struct symtab *symtab_new_of_program(struct raw_symbols *symbols, bool demangles,
				     struct function_bounds *bounds, bool linker_folds);

/** For the disk cache. Names that lie in @file, which may be empty, are left there. */
void symtab_pack(const struct symtab *symtab, struct cursor file, struct text *bytes);

/** These take a packed table from @bytes, which they borrow. NULL if it is not whole. */
struct symtab *symtab_over(struct cursor *bytes, struct cursor file, bool demangles);
struct symtab *symtab_over_program(struct cursor *bytes, struct cursor file, bool demangles,
				   struct function_bounds *bounds, bool linker_folds);

#define UPPER_HALF (UINT64_C(1) << 63)

/** A slide moves the addresses from UPPER_HALF on, where a kernel lies, and keeps their order. */
static inline uint64_t slide_add(uint64_t address, uint64_t slide)
{
	return address < UPPER_HALF ? address : address + slide;
}

static inline uint64_t slide_remove(uint64_t address, uint64_t slide)
{
	return address < UPPER_HALF ? address : max_u64(address - slide, UPPER_HALF - 1);
}

/** For a table whose symbols were given with @slide removed. It is not packed with them. */
void symtab_set_slide(struct symtab *symtab, uint64_t slide);

void symtab_free(struct symtab *symtab);

/**
 * Finds the symbol that covers @address; a NULL table has none. Any thread may call, and only the
 * first hit on a symbol takes a lock.
 */
bool symtab_find(struct symtab *symtab, uint64_t address, struct symbol *symbol);

/** The same, but the name may be empty, which spares choosing among aliases and demangling. */
bool symtab_find_extent(struct symtab *symtab, uint64_t address, struct symbol *symbol);
