/** Living within the limits that `ulimit` sets on descriptors and on address space. */
#pragma once

#include "util/base/macros.h"

/** Call once, before any thread starts. */
void resources_prepare(void);

/** How many files a part of the program may hold open for long, and leave room for the others. */
uint64_t resources_spare_descriptors(void);

/** @jobs, or as many as there are descriptors and address space for; at least 1. */
unsigned resources_afford_jobs(uint64_t jobs);
