/**
 * The keys of a report's call trees. Two sites share a key if they are alike both in the report's
 * rows and in its call graphs, so one tree serves both.
 */
#pragma once

#include "util/report/report.h"

struct chain_keys {
	struct sites sites;
	struct u32_vector key_of_site;
	struct u32_vector frame_part;  // for each key
	struct u32_vector graph_key;   // for each key: a position in the graph frames
	struct cell_table graph_frames;
};

struct chain_keys *chain_keys_new(struct report *report);
void chain_keys_free(struct chain_keys *keys);

/** Adds the text of a frame of a call graph, made safe for a terminal. */
void chain_keys_format(const struct report *report, uint32_t graph_key,
		       void (*add_name)(struct text *, const char *), struct text *text);
