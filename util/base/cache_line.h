/** The unit in which cores fetch memory, and take it from one another. */
#pragma once

enum {
	CACHE_LINE_SIZE = 64
};

/**
 * The last member of a struct that workers each have one of, in an array. Without it, neighbours
 * share a line, and every write by one stalls the other. Processors fetch lines in pairs.
 */
#define GAP_BETWEEN_WORKERS char gap_between_workers[2 * CACHE_LINE_SIZE]
