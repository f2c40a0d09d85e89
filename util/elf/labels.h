/** Tells the functions of hand-written assembly, which often lack types and sizes, from labels. */
#pragma once

#include "util/elf/symtab.h"

/**
 * Drops the labels within functions from @symbols, which are in order. Aliases get one end, and
 * those without a size end where the next symbol begins.
 */
void labels_settle(struct raw_symbols *symbols, struct function_bounds *bounds);
