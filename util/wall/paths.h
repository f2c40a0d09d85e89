/**
 * For each thread, the sums of the time on the critical path that ends in it now.
 *
 * The path is found by going back from the end, from each thread to the one that woke it. To need
 * no log of the wake-ups, it is built forwards: a thread that is woken drops its own path and goes
 * on from its waker's. Paths thus form a tree with a leaf for each thread. A node that is left with
 * one child is merged with it, so there are never more than two nodes for each thread.
 */
#pragma once

#include "util/base/table.h"

struct path_node;

/** A zeroed struct has an empty path for every thread. */
struct paths {
	VECTOR(struct path_node *) leaves;  // by thread
};

void paths_add(struct paths *paths, uint32_t thread, uint64_t key, uint64_t amount);

/** The path of @thread becomes that of @cause. */
void paths_hand_over(struct paths *paths, uint32_t cause, uint32_t thread);

/** Adds the amounts on the path of @thread to @sums, by key. */
void paths_sum(const struct paths *paths, uint32_t thread, struct u64_map *sums);

void paths_fini(struct paths *paths);
