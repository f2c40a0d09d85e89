/** The latency of calls as text, and the listing that the other formats share. */
#pragma once

#include "util/latency/latency.h"
#include "util/system/output.h"

struct latency_listing {
	const struct latency *latency;
	bool shows_callers, shows_histograms;
};

void latency_text_write(const struct latency_listing *listing, struct output *output);
