/** Draws a grid of counts as an SVG heat map, with axes, a legend and tooltips but no script. */
#pragma once

#include "util/system/output.h"

/** An axis of time: linear from 0, or else logarithmic. */
struct heatmap_axis {
	const char *title;
	size_t cells;
	uint64_t cell_ns;	   // of a linear axis
	const uint64_t *edges_ns;  // of a logarithmic one, one more than its cells; or NULL
	size_t cells_per_decade;
};

struct heatmap {
	const char *title, *subtitle;
	const char *counted;  // what one count is, in the singular: "call"
	struct heatmap_axis across, up;
	const uint64_t *counts;			  // column after column, each from the bottom
	size_t unrecorded_head, unrecorded_tail;  // cells left blank in the end columns
	bool has_log_colours;

	/** Adds what a tooltip says after the cell's count. */
	void (*describe)(const void *context, size_t cell, struct text *tooltip);
	const void *context;
};

/** Both axes have at least one cell. */
void heatmap_write(const struct heatmap *map, struct output *output);
