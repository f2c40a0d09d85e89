/** The symbols of a kernel and its modules, in the format of /proc/kallsyms. */
#pragma once

#include "util/base/table.h"
#include "util/base/text.h"
#include "util/elf/symtab.h"

struct kallsyms;

/**
 * Takes over @text. Lines that make no sense are passed over; it fails if nothing is left, or if
 * the kernel hid the addresses.
 */
MUST_CHECK struct error *kallsyms_parse(struct text *text, struct kallsyms **result);

/**
 * For the disk cache: the symbols without their addresses, which count from @bases. Those are found
 * by the hash of a module's name. What has none is left out, such as BPF programs.
 */
struct text kallsyms_pack(const struct kallsyms *kallsyms, const struct u64_map *bases);

/** The symbols in @bytes, which are borrowed; or NULL. @path is read if they lack an answer. */
struct kallsyms *kallsyms_over(struct cursor bytes, const struct u64_map *bases, const char *path);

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
