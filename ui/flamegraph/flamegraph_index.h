/**
 * What the picture's search counts. Thin frames are not drawn, and together they may hold nearly
 * all of a function, so its share cannot be had from the boxes.
 */
#pragma once

#include "ui/flamegraph/flamegraph_layout.h"

/** Adds the elements "names", a line for each, and "stacks", one for each side. */
void flame_add_index(struct text *svg, const struct flame_layout *layout, bool is_chart);
