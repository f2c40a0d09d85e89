/** Annotated functions as JSON or CSV. */
#pragma once

#include "ui/write/table.h"
#include "util/annotate/annotation.h"

/** CSV has a line for each event of each instruction or, if @by_line, of each line of source. */
void annotation_table_write(const struct annotation *annotations, size_t count,
			    enum table_format format, bool by_line, struct output *output);
