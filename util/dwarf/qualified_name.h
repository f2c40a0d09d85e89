/**
 * GCC gives no mangled name to a C++ function that is private to its file, such as a lambda or any
 * template of one. By their bare names, all of a program's `operator()` would be one function.
 */
#pragma once

#include "util/base/text.h"
#include "util/dwarf/debug_file.h"

/** The DIE that declares @function, and so lies in its scope. It has an `addr` to cache by. */
Dwarf_Die qualified_name_declaration(Dwarf_Die *function);

/** Adds the bare name in @declaration, after its namespaces, classes and functions. */
void qualified_name_add(struct text *text, Dwarf_Die *declaration);
