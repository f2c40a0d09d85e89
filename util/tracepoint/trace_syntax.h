/**
 * Checks a tracepoint's `format` file before libtraceevent sees it. The library's parser expects
 * what kernels write: on other text it may crash, free memory twice or never return.
 */
#pragma once

#include "util/base/macros.h"

/** The size of the part before the print format: the name, the id and the fields. 0 if unsound. */
size_t trace_syntax_of_fields(const char *text);

/** Whether the rest is a string, followed by C expressions of the kinds that the library knows. */
bool trace_syntax_of_print(const char *text);

/**
 * The rest, with what newer kernels write put in terms that the library knows. It takes any text,
 * and the result, which the caller frees, has yet to be checked.
 */
char *trace_syntax_rewrite_print(const char *source);
