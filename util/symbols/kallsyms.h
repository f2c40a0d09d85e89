/** The symbols of a kernel and its modules, in the format of /proc/kallsyms. */
#pragma once

#include "util/base/text.h"
#include "util/elf/symtab.h"

struct kallsyms;

/**
 * Takes over @text. Lines that make no sense are passed over; it fails if nothing is left, or if
 * the kernel hid the addresses.
 */
MUST_CHECK struct error *kallsyms_parse(struct text *text, struct kallsyms **result);
void kallsyms_free(struct kallsyms *kallsyms);

/** The symbols of a module such as "[ext4]", or NULL; the kernel's own are those of "". */
struct symtab *kallsyms_symtab(const struct kallsyms *kallsyms, const char *module);

/** The lowest address of any function of @module, or 0. */
uint64_t kallsyms_first_code(const struct kallsyms *kallsyms, const char *module);

/** Each is 0 if it is not listed. */
struct kallsyms_ends {
	uint64_t text, data;  // _etext and _edata
	uint64_t last;	      // the kernel's own last symbol
};

struct kallsyms_ends kallsyms_ends(const struct kallsyms *kallsyms);

/** The address of the symbol called @name, or 0. It scans, unless that was the last name. */
uint64_t kallsyms_address_of(const struct kallsyms *kallsyms, const char *name);
