/**
 * The heat map of calls: when each ended across, and how long it took up, on a log scale.
 * Its memory is fixed, however many calls there are.
 */
#pragma once

#include "util/latency/pairing.h"
#include "util/system/output.h"

/** A zeroed one is empty. */
struct latency_heatmap {
	struct latency_cell *cells;  // NULL until the first call
	uint64_t column_ns;
};

void latency_heatmap_add(struct latency_heatmap *map, const struct pairing *pairing,
			 const struct paired_call *call);

/** Writes the SVG. @pairing is the one that the calls came from; @title names the recording. */
void latency_heatmap_write(const struct latency_heatmap *map, const struct pairing *pairing,
			   const char *title, struct output *output);

void latency_heatmap_fini(struct latency_heatmap *map);
