/**
 * Tells a machine that was slower all over from code that got slower. Most rows do not change from
 * one run to the next, so what most of them agree on is the machine.
 */
#pragma once

#include "util/base/vector.h"

/** The logarithm of one row's cost in one run or side over its cost in another. */
struct log_ratio {
	double value;
	double variance;  // from sampling
};

DEFINE_VECTOR(log_ratios, struct log_ratio);

/** What the @ratios agree on, and the variance of that. Reorders them. 0 if there are none. */
struct log_ratio machine_speed_agreed(struct log_ratios *ratios);
