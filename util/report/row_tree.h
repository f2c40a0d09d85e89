/** The call tree of some entries of one event, and what each row of a report has in it. */
#pragma once

#include "util/report/report.h"

struct tree_row {
	struct row row;
	uint64_t period;	   // of its Children
	uint32_t subtree_end;	   // of the last subtree that it was found at the top of
	struct graph_share share;  // without its tree; empty unless the table has graphs
};

struct row_tree {
	struct calltree chains;	 // each begins with its label part, in a node by itself
	VECTOR(struct tree_row) rows;
};

/**
 * @entries are positions in the report's selection. @scratch has a 0 for each frame part, before
 * and after. Any thread may call.
 */
void row_tree_init(struct row_tree *tree, const struct report *report,
		   const struct report_table *table, const uint32_t *entries, size_t count,
		   uint32_t *scratch);
void row_tree_fini(struct row_tree *tree);

/** Adds the whole chain of each entry below position @from. */
void row_tree_add_chains(struct calltree *chains, uint32_t from, const struct report *report,
			 const uint32_t *entries, size_t count);
