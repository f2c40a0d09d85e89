/** The text of `perf report --header-only`: where and how a recording was made. */
#pragma once

#include "util/base/text.h"
#include "util/perfdata/recording.h"

void header_print(const struct recording *recording, struct text *text);
