/** Contended cache lines in the text of perf c2c report --stdio, and as JSON or CSV. */
#pragma once

#include "ui/write/table.h"
#include "util/memory/sharing.h"

enum node_detail {
	NODES_PLAIN,
	NODES_WITH_SHARES,
	NODES_WITH_CPUS,
};

struct sharing_style {
	const char *keys;  // as they were given
	enum node_detail nodes;
	bool only_totals, full_symbols, hides_source;
};

/** The percentages of a call graph are of its line, so this changes the totals of the selection. */
void sharing_text_write(struct sharing *sharing, const struct sharing_style *style,
			struct output *output);
void sharing_text_add_totals(const struct sharing *sharing, const struct sharing_style *style,
			     struct text *text);
void sharing_text_add_banner(struct text *text, int indent, const char *title);

void sharing_table_write(const struct sharing *sharing, const struct sharing_style *style,
			 enum table_format format, struct output *output);

/** Adds the bare value of the sort @key for @frame, and returns the letter of its mode or 0. */
char sharing_add_cell(const struct sharing *sharing, const char *key, frame_id frame,
		      void (*add_name)(struct text *, const char *), struct text *text);
