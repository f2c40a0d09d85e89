/**
 * A row's *latency*: its share of the wall time. A sample stands for its period divided by the
 * number of threads that were running.
 */
#pragma once

#include "util/report/report.h"

/** Once the entries have their rows, and before any other Children are added. */
void row_latency_add(struct report *report, const uint32_t *table_of_event);
