/** What is left of a name once the parts that vary from build to build are taken off. */
#pragma once

#include "util/base/text.h"

/** Adds @name without clone suffixes, Rust hashes, symbol versions and a JIT's tier. */
void add_plain_function_name(struct text *plain, const char *name);

/**
 * Adds @name without the numbers that a compiler counted out, as for lambdas, and tells whether it
 * has any. Their sum is added to *@position.
 */
bool add_function_stem(struct text *stem, const char *name, uint64_t *position);

/** Whether @name is of a piece that the compiler split off a function, as f.part.0 is. */
bool is_function_fragment(const char *name);

/** Whether @linkage is the mangled name of a C++ function that all source files share. */
bool is_external_linkage(const char *linkage);

/** Adds the file name @name without version numbers and hashes. */
void add_plain_dso_name(struct text *plain, const char *name);

/** Where the ".so" of a library's name begins, or NULL. */
const char *library_suffix(const char *name);
