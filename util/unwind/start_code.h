/** Return addresses at which a stack is whole, though no unwind table says so. */
#pragma once

#include "util/symbols/image.h"
#include "util/unwind/rule.h"

/** What it means to return to the byte after @offset, whose own rule is of that @kind. */
enum return_kind start_code_judge(struct image *image, const struct arch *arch, uint64_t offset,
				  enum rule_kind kind);
