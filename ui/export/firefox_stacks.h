/** The stacks of one track as the Firefox Profiler has them: a tree with a node for each site. */
#pragma once

#include "ui/export/tracks.h"
#include "util/base/cache_line.h"

/** Nodes are numbered from 1, which leaves 0 for the empty stack. A caller precedes its callees. */
struct firefox_node {
	uint32_t caller;
	uint32_t frame;	 // a position in the track's sites
};

/** A zeroed one is ready, and serves for one track after another. */
struct firefox_stacks {
	VECTOR(struct firefox_node) nodes;
	struct u64_map node_of_entry;
	struct u64_map sites;  // the keys are those that the track uses

	struct u32_vector node_of_stack;  // for every stack of the profile; 0 if it is not met yet
	struct u32_vector met, cursor;
	struct u64_map node_of_call;
	GAP_BETWEEN_WORKERS;
};

void firefox_stacks_build(struct firefox_stacks *stacks, const struct subject *subject,
			  const struct tracks *tracks, const struct track *track);
void firefox_stacks_fini(struct firefox_stacks *stacks);
