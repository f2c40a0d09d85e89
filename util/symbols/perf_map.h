/** A /tmp/perf-PID.map: lines of "START SIZE name", of which a later one wins. */
#pragma once

#include "util/base/text.h"
#include "util/symbols/symbolizer.h"

struct perf_map;

/** Takes over @text. Lines that make no sense are passed over. */
struct perf_map *perf_map_new(struct text *text);
void perf_map_free(struct perf_map *map);

/** Whether any line of it made sense. A NULL map has none. */
bool perf_map_has_symbols(const struct perf_map *map);

/** As image_symbol(). A NULL map has no symbols. */
bool perf_map_symbol(const struct perf_map *map, uint64_t address, struct symbol *symbol);
