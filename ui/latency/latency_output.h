/** The latency of calls as text, JSON or CSV, and the calls themselves as a trace. */
#pragma once

#include "ui/write/table.h"
#include "util/latency/latency.h"
#include "util/latency/pairing.h"
#include "util/system/output.h"

struct latency_listing {
	const struct latency *latency;
	bool shows_callers, shows_histograms;
};

void latency_text_write(const struct latency_listing *listing, struct output *output);

/** CSV is one table: the tree, the histograms or the slowest calls if wanted, or else the rows. */
void latency_table_write(const struct latency_listing *listing, enum table_format format,
			 struct output *output);

/**
 * Paired calls in the Trace Event Format, which Perfetto opens. Writes each call as it ends, and
 * holds only the names of threads.
 */
MUST_CHECK struct error *chrome_write(const struct answer *answer,
				      const struct pairing_options *options, struct output *output);
