/**
 * The call graph of one row, as lines that fold. Each frame is a line. The first of a run of frames
 * carries the run's cost, and folds the rest of the run and its branches.
 */
#pragma once

#include "ui/tui/sheet.h"

struct chain_line {
	uint32_t name;	// in the chain's names
	struct site site;
	uint32_t depth;
	uint32_t end;  // the line after all that this one folds
	bool has_value, is_open;
	struct weight weight;
	uint64_t whole;	 // the period that its percentage is of
};

struct chain {
	enum graph_value value;
	VECTOR(struct chain_line) lines;
	struct u32_vector visible;  // positions of lines
	struct interner names;
};

/**
 * For a job. With a @percent_limit above 0, lighter branches are left out. Otherwise the threshold
 * of -g holds, but is lowered for a light row, which would else have nothing to show.
 */
RETURNS_MEMORY struct chain *chain_new(const struct sheet *sheet, const struct report_table *table,
				       uint32_t row, double percent_limit);
void chain_free(struct chain *chain);

static inline bool chain_line_folds(const struct chain *chain, uint32_t line)
{
	return chain->lines.items[line].end > line + 1;
}

/** Opens or closes @line, and if @wholly, all below it. */
void chain_fold(struct chain *chain, uint32_t line, bool is_open, bool wholly);
void chain_fold_all(struct chain *chain, bool is_open);

/**
 * Adds the line's text, and returns the column at which its value begins. The first @flat_levels
 * of depth are not indented.
 */
size_t chain_add_line(const struct chain *chain, uint32_t line, uint32_t flat_levels,
		      bool full_names, struct text *text);
