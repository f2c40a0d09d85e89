/** Paired calls in the Trace Event Format, which Perfetto opens. */
#pragma once

#include "util/latency/pairing.h"
#include "util/system/output.h"

/** Writes each call as it ends, and holds only the names of threads. */
MUST_CHECK struct error *chrome_write(const struct answer *answer,
				      const struct pairing_options *options, struct output *output);
