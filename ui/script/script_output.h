/** Every sample of a recording in time order: in perf script's text, or as JSON. */
#pragma once

#include "ui/script/sample_json.h"
#include "ui/script/script_choice.h"
#include "ui/script/script_fields.h"
#include "util/base/text.h"
#include "util/perfdata/record_bytes.h"
#include "util/query/stream.h"
#include "util/records/record.h"
#include "util/system/output.h"

struct script_style {
	struct u64_vector fields;  // a field_set for each event
	uint64_t shown_records;	   // a RECORD_BIT() for each type that is shown beside the samples
	bool nanoseconds;
	bool relative_time;  // counted from the first sample
	bool hides_stacks;
	struct script_choice choice;

	// Only for text:
	bool delta_time;  // counted from the line before
	bool is_narrow;	  // in its command and CPU
	bool full_source_paths, kernel_paths;
	bool shows_rounds;
	uint32_t dso_width;  // beside callindent
	bool dumps, keeps_file_order;
	uint64_t most_blocks;		// in BLOCK_FIELDS; 0 for all
	struct output **event_outputs;	// where each event's samples go instead; or NULL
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
void sideband_text_add(const struct recording *recording, const struct sideband *record,
		       struct record_bytes *bytes, struct text *text);

/** Any record, which the view has taken, as `perf script -D` prints it. */
void record_dump_add(struct sample_view *view, const union record *record,
		     struct record_bytes *bytes, struct text *text);
