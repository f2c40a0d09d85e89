/** Rules from .ARM.exidx and .ARM.extab, which 32-bit arm has in place of .eh_frame. */
#pragma once

#include "util/elf/elf_file.h"
#include "util/unwind/rule.h"

/** False if @file has nothing of use for @address. The rule is wrong in prologues and epilogues. */
bool exidx_rule(const struct elf_file *file, uint64_t address, struct rule *rule);
