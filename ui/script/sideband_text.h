/** Records other than samples, as perf script's --show-*-events print them. */
#pragma once

#include "util/base/text.h"
#include "util/records/record.h"

void sideband_text_add(const struct sideband *record, struct text *text);
