/** Counts and times for people to read. */
#pragma once

#include "util/base/text.h"

/** 0 if there is no whole. */
static inline double quantity_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/** As 1,234,567. */
void quantity_add_count(struct text *text, uint64_t count);

/** As 12.345678, the form that --time takes. */
void quantity_add_seconds(struct text *text, uint64_t time_ns);

/** As 12.345678901, which --time reads exactly. */
void quantity_add_exact_seconds(struct text *text, uint64_t time_ns);

/** In the largest unit that @scale_ns has one of: 1.5 ms. */
void quantity_add_duration(struct text *text, uint64_t duration_ns, uint64_t scale_ns);
