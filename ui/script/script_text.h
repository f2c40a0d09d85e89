/** Every sample of a recording in time order, in the text of perf script. */
#pragma once

#include "util/replay/window.h"
#include "util/select/sample_view.h"
#include "util/system/output.h"

struct script_style {
	struct u32_vector fields;  // for each event: see script_fields.h
	uint64_t shown_records;	   // a RECORD_BIT() for each type that is shown beside the samples
	bool nanoseconds;
	bool relative_time;  // counted from the first sample
	bool hides_stacks;
};

/** @view says which samples to show; what must be looked up for them follows from the fields. */
MUST_CHECK struct error *script_text_write(const struct replay *replay, const struct window *window,
					   struct sample_view_options view,
					   const struct script_style *style, struct output *output);
