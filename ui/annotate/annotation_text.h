/** An annotated function as text: its hottest lines, and then its instructions or its source. */
#pragma once

#include "ui/annotate/listing.h"
#include "util/system/output.h"

void annotation_text_write(const struct annotation *annotation,
			   const struct annotation_style *style, struct output *output);
