/** The lines of addresses in the form that the disk cache holds, which is used where it lies. */
#pragma once

#include "util/base/interner.h"
#include "util/dwarf/line_answers.h"

/** A zeroed store is empty. */
struct line_store {
	const uint64_t *addresses;  // rising
	const uint32_t *firsts;	    // the line of each: counting from 1, or 0 if it has none
	const struct stored_line *lines;
	const char *strings;
	size_t address_count, line_count, strings_size;
};

/** Borrows @bytes, which are aligned to 8. No bytes can make a look-up unsafe. */
struct line_store line_store_over(const void *bytes, size_t size);

bool line_store_has(const struct line_store *store, uint64_t address);

/** As line_answers_get(). */
size_t line_store_get(const struct line_store *store, uint64_t address,
		      struct source_line found[MAX_INLINE_DEPTH]);

/** The bytes of a store with all that @old and @answers have. They share no address. */
struct text line_store_pack(const struct line_store *old, struct line_answers *answers);
