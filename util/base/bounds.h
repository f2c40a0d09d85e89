/**
 * The limits on input that Documentation/reference/limits.md lists. Each lies above anything
 * real. Bounds that only keep one parser safe stand beside that parser.
 */
#pragma once

#include "util/base/macros.h"

enum {
	MAX_STACK_DEPTH = 1 << 16,  // a record of perf's has room for 8191 frames
	MAX_INLINE_DEPTH = 256,
	MAX_EVENTS = 1 << 14,	   // a kernel has some 3000 tracepoints
	MAX_EVENT_IDS = 1 << 22,   // of all events; perf holds a descriptor for each
	PPROF_MAX_SIZE = 1 << 30,  // packed or unpacked

	// Stack dumps that barely change shrink a few thousand times, and zeros 32,000 times.
	MAX_UNPACK_RATIO = 10000,
	FREELY_UNPACKED_SIZE = 1 << 28,
};

#define MAX_UNPACKED_BYTES (UINT64_C(1) << 40)

/** How many bytes the first @packed bytes of a compressed recording or archive may unpack to. */
static inline uint64_t unpacked_size_limit(uint64_t packed)
{
	uint64_t in_proportion = min_u64(packed, MAX_UNPACKED_BYTES) * MAX_UNPACK_RATIO;

	return min_u64(FREELY_UNPACKED_SIZE + in_proportion, MAX_UNPACKED_BYTES);
}
