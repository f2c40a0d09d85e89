/** An annotated function as text: its hottest lines, and then its instructions or its source. */
#pragma once

#include "util/analysis/annotation.h"
#include "util/base/output.h"

struct annotation_style {
	bool shows_samples, shows_period;  // in place of percentages
	bool source_only;
	bool full_names;
	bool colour;
};

void annotation_text_write(const struct annotation *annotation,
			   const struct annotation_style *style, struct output *output);
