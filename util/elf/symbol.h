/** What an address is resolved to. */
#pragma once

#include "util/base/bounds.h"
#include "util/base/macros.h"

struct symbol {
	const char *name;      // demangled, if that was asked for
	uint64_t start, size;  // as offsets in the DSO
	bool is_object;	       // data, not code
	uint8_t binding;       // STB_LOCAL, STB_GLOBAL or STB_WEAK
	const char *linkage;   // the name as the table has it; or NULL if that is @name
	const char *unit;      // the source file of a local symbol; or NULL
};

/** Whether @name is the "fun_HEX" of a function without a symbol, whose offset is @start. */
bool is_made_up_name(const char *name, uint64_t start);

/** A place in the source, and the function, real or inlined, that it is in. */
struct source_line {
	const char *function;  // qualified and without parameters, as a symbol would be; or NULL
	const char *file;      // with its directory; or NULL
	uint32_t line;	       // or 0
	// What tells an inlined function from others of its name. Either may be NULL.
	const char *linkage, *unit;
	uint32_t start_line;	 // where the function is declared; or 0
	uint32_t discriminator;	 // tells apart the pieces of code of one line; or 0
};
