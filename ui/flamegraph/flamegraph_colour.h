/** The colours of a flame graph: a hue for each kind of frame, and a shade for each name. */
#pragma once

#include "ui/flamegraph/flamegraph_layout.h"

/** As 0xRRGGBB. A function has the same colour in every graph. */
uint32_t flame_colour(const struct flame_layout *layout, const struct flame_box *box);

/** With a baseline, the colour of a change that is @fraction of the scale, from -1 to 1. */
uint32_t flame_change_colour(double fraction);

/** The colour that stands for @kind in a legend. */
uint32_t flame_kind_colour(enum flame_kind kind);

const char *flame_kind_name(enum flame_kind kind);
