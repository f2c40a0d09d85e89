/** The CPU quotas of control groups, in versions 1 and 2. */
#pragma once

#include <stdint.h>

/**
 * How many cores the tightest quota keeps busy, rounded up; UINT64_MAX if there is none. @groups
 * is the text of /proc/self/cgroup, which is cut up, and @mount is where the hierarchies are.
 */
uint64_t cgroup_cores(char *groups, const char *mount);
