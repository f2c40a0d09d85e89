/** Keeps stacks that were cut short from passing their outermost frames off as roots. */
#pragma once

#include "util/profile/profile.h"

#define PARTIAL_ROOT_NAME "[partial]"

/**
 * Puts the stack of every partial entry under one frame, of a function called [partial]. The
 * profile is sealed and resolved, and this is done to it once.
 */
void profile_gather_partial_stacks(struct profile *profile);
