/** Puts call paths in the order of a tree. */
#pragma once

#include "util/latency/latency.h"

/**
 * Fills in @latency's tree, heaviest first at each level, with the paths that lead to or pass
 * through a completed call of a wanted function.
 */
void latency_tree_list(struct latency *latency);
