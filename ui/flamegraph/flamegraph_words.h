/** What a flame graph says about its boxes and about itself. */
#pragma once

#include "ui/flamegraph/flamegraph_layout.h"
#include "util/base/text.h"

/** Adds a title element. The script takes its first line for the name. */
void flame_add_tooltip(struct text *svg, const struct flame_layout *layout,
		       const struct flame_box *box, bool is_chart);

/** Adds a change in percentage points, with a sign unless it rounds to 0. */
void flame_add_change(struct text *text, double points);

/** As "12 of 345 samples". */
void flame_add_samples_shown(struct text *text, const struct subject *subject, uint32_t event);

void flame_add_time_range(struct text *text, uint64_t start_ns, uint64_t size_ns);
