/** C++ and Rust names cut down to what a person reads. */
#pragma once

#include "util/base/text.h"

/**
 * Returns @name if it is short. Else its template arguments become "<...>", the deepest first,
 * until it is short or has no more, and the result is kept in @scratch.
 */
const char *short_name(const char *name, struct text *scratch);

/** names.js, which fits and searches names in a browser. */
extern const char names_script[];

/** As text_add_visible(), of the short name. */
void short_name_add(struct text *text, const char *name);
