/** Annotated functions as text, JSON or CSV. */
#pragma once

#include "ui/annotate/listing.h"
#include "ui/write/table.h"
#include "util/annotate/annotation.h"
#include "util/system/output.h"

/** Its hottest lines, and then its instructions or its source. */
void annotation_text_write(const struct annotation *annotation,
			   const struct annotation_style *style, struct output *output);

/** CSV has a line for each event of each instruction or, if @by_line, of each line of source. */
void annotation_table_write(const struct annotation *annotations, size_t count,
			    enum table_format format, bool by_line, struct output *output);
