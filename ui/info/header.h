/** What `perf report` prints of a recording without reading its samples. */
#pragma once

#include "util/base/text.h"
#include "util/perfdata/recording.h"

/** The text of `perf report --header-only`: where and how a recording was made. */
void header_print(const struct recording *recording, struct text *text);

/** The same with -I, which adds the machine's topology and caches. */
void header_print_in_full(const struct recording *recording, struct text *text);

/** One of those features. Returns false, and adds nothing, if it is damaged. */
bool topology_print(const struct features *features, enum feature feature, struct text *text);

/** The text of `perf report --stats`: how many records of each type a recording has. */
void stats_print(const struct recording *recording, bool skips_empty, struct text *text);
