/**
 * Where functions begin and end, according to .eh_frame, which stripping leaves. The table is read
 * when it is first asked, so a binary whose symbols name everything pays nothing. Any thread may
 * call, and NULL stands for a file without a table.
 */
#pragma once

#include "util/elf/elf_file.h"
#include "util/elf/symbol.h"

struct function_bounds;

/** @file must outlive the result. */
struct function_bounds *function_bounds_new(const struct elf_file *file);
void function_bounds_free(struct function_bounds *bounds);

/** The function that covers @address, named "fun_" and its start in hex. */
bool function_bounds_symbol(struct function_bounds *bounds, uint64_t address,
			    struct symbol *symbol);

/** The start of the function that covers @address, or 0. */
uint64_t function_bounds_start(struct function_bounds *bounds, uint64_t address);

/** Where the code at @address ends at the latest: with its function, or else before the next. */
uint64_t function_bounds_limit(struct function_bounds *bounds, uint64_t address);
