/** Rules from DWARF call frame information, which libdw decodes. For one thread at a time. */
#pragma once

#include "util/unwind/rule.h"

/** False if @cfi, which may be NULL, has nothing of use for @address. @rule borrows from it. */
bool cfi_rule(Dwarf_CFI *cfi, const struct arch *arch, uint64_t address, struct rule *rule);
