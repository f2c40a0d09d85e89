/** Every sample of a recording in time order: in perf script's text, or as JSON. */
#pragma once

#include "ui/script/sample_json.h"
#include "util/base/text.h"
#include "util/query/stream.h"
#include "util/records/record.h"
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

/** A JSON object on each line. The counterpart of script_text_write(). */
MUST_CHECK struct error *script_jsonl_write(const struct answer *answer,
					    const struct script_style *style,
					    struct output *output);

/** A recording in the JSON of `perf data convert --to-json`. */
MUST_CHECK struct error *perf_json_write(const struct answer *answer, struct output *output);

/** Records other than samples, as perf script's --show-*-events print them. */
void sideband_text_add(const struct sideband *record, struct text *text);
