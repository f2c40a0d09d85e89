/** What perf calls the sampled registers of each architecture. */
#pragma once

#include "util/base/text.h"

/** Adds the name of the register at @bit of a sample's mask. @arch is as `uname -m` gives it. */
void register_name_add(const char *arch, unsigned bit, struct text *text);
