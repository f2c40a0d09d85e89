/**
 * The names of functions, by their DIEs. A name may need DIEs of other units, and strings from all
 * over a section that is best read in order. So it is first noted what each needs, while its unit
 * is at hand, and then the rest is read in a few sweeps. For one thread at a time.
 */
#pragma once

#include "util/dwarf/die.h"

struct function_names;

struct function_name {
	const char *shown, *linkage;  // either may be NULL
	uint32_t start_line;	      // or 0
	bool is_external;
};

struct function_names *function_names_new(bool demangles);
void function_names_free(struct function_names *names);

/** Returns the number by which the name can be asked for, after function_names_complete(). */
uint32_t function_names_note(struct function_names *names, const struct die *function);

/** With @keeps_units, the other units that it reads are kept for next time. */
void function_names_complete(struct function_names *names, bool keeps_units, unsigned jobs);

/** The strings last as long as @names and the files. */
struct function_name function_names_get(struct function_names *names, uint32_t number);
