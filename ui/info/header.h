/** What `perf report` prints of a recording without reading its samples. */
#pragma once

#include "util/base/text.h"
#include "util/perfdata/recording.h"

/** The text of `perf report --header-only`: where and how a recording was made. */
void header_print(const struct recording *recording, struct text *text);

/** The text of `perf report --stats`: how many records of each type a recording has. */
void stats_print(const struct recording *recording, struct text *text);
