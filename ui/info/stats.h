/** The text of `perf report --stats`: how many records of each type a recording has. */
#pragma once

#include "util/base/text.h"
#include "util/perfdata/recording.h"

void stats_print(const struct recording *recording, struct text *text);
