/** The heat map of samples: time runs up each column, a second as a rule, and then to the next. */
#pragma once

#include "util/replay/window.h"
#include "util/select/subject.h"
#include "util/system/output.h"

/** How time is cut. Cells and columns begin at multiples of their lengths. */
struct subsecond_grid {
	const struct intervals *times_ns;  // those of --time
	struct interval span_ns;	   // of the recording, within them
	uint64_t column_ns, cell_ns;
};

/** @column_ns is 0 to have one chosen that suits the span. */
MUST_CHECK struct error *subsecond_grid_init(struct subsecond_grid *grid,
					     const struct recording *recording,
					     const struct window *window, uint64_t column_ns);

void subsecond_heatmap_request(const struct subsecond_grid *grid, struct request *request);
void subsecond_heatmap_write(const struct subsecond_grid *grid, const struct subject *subject,
			     struct output *output);
