/** The figure that perf prints beside a count: a ratio to another count, or else a rate. */
#pragma once

#include "util/stat/counts.h"

struct metric {
	const char *unit;
	int decimals;
	bool is_percent;
	double factor;
	uint64_t event, base;  // the kinds of the two counts
};

/** Fills in the metrics of one group's @counts, whose @length_ns is that of their round. */
void metrics_add(struct count *counts, size_t count, uint64_t length_ns);
