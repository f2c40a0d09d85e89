/** Every sample of a recording in time order, in the text of perf script. */
#pragma once

#include "util/query/stream.h"
#include "util/system/output.h"

struct script_style {
	struct u32_vector fields;  // for each event: see script_fields.h
	uint64_t shown_records;	   // a RECORD_BIT() for each type that is shown beside the samples
	bool nanoseconds;
	bool relative_time;  // counted from the first sample
	bool hides_stacks;
};

MUST_CHECK struct error *script_text_write(const struct answer *answer,
					   const struct script_style *style, struct output *output);
