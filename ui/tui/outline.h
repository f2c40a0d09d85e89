/**
 * The lines of the report screen: the rows of one table that pass the filter, each with as much of
 * its call chains as is unfolded, and a cursor. Lines have no numbers, and moving is stepping, so a
 * row's chain need not exist until the row is on the screen.
 */
#pragma once

#include "ui/tui/chain.h"

struct spot {
	size_t position;  // among the outline's rows
	size_t line;	  // 0 for the row itself; then its chain's visible lines
};

struct fold {
	struct chain *chain;  // or NULL so far
	bool is_open;
	bool opens_wholly;  // once the chain comes
};

struct row_filter {
	const char *text;  // part of a name, in any case unless it has a capital; or NULL
	double percent_limit;
};

/** A zeroed outline has no rows. */
struct outline {
	const struct sheet *sheet;
	const struct report_table *table;  // NULL if there are no samples
	struct row_filter filter;
	struct u32_vector rows;	 // of a hierarchy, those below open rows alone
	struct fold *folds;	 // for each row of the table
	struct spot cursor, top;
	int height;
};

/**
 * Shows @table, which may be NULL, with the cursor on the row most like the one that it was on.
 * The sheet that was shown so far must still exist.
 */
void outline_show(struct outline *outline, const struct sheet *sheet,
		  const struct report_table *table, struct row_filter filter);
void outline_fini(struct outline *outline);

/** Frees the chains, so that they are asked for again. */
void outline_drop_chains(struct outline *outline);

/** Finds a row that lacks its chain, and is open on the screen or under the cursor. */
bool outline_wants_chain(const struct outline *outline, uint32_t *row);
/** Takes @chain. */
void outline_set_chain(struct outline *outline, uint32_t row, struct chain *chain);

static inline uint32_t outline_row(const struct outline *outline, struct spot spot)
{
	return outline->rows.items[spot.position];
}

static inline struct fold *outline_fold(const struct outline *outline, struct spot spot)
{
	return &outline->folds[outline_row(outline, spot)];
}

static inline bool outline_has_chains(const struct outline *outline)
{
	return outline->rows.count && outline->table->graphs;
}

/** What a row begins with: + or - if it has call chains, or rows below it. */
static inline char outline_mark(const struct outline *outline, uint32_t row)
{
	if (!outline_has_chains(outline) && !hierarchy_is_inner(outline->table, row))
		return ' ';
	return outline->folds[row].is_open ? '-' : '+';
}

/** Moves @spot one line down, or returns false at the end. */
bool outline_next(const struct outline *outline, struct spot *spot);

/** Scrolls so that the cursor is among @height lines. */
void outline_fit(struct outline *outline, int height);

/** Acts on the keys that move the cursor. False for any other. */
bool outline_move(struct outline *outline, uint32_t key);

/** Opens or closes the line under the cursor, by one level or @wholly. */
void outline_toggle(struct outline *outline, bool wholly);
void outline_fold_all(struct outline *outline, bool is_open);

/** The code under the cursor: a frame of a chain, or else as sheet_row_site(). */
struct site outline_site(const struct outline *outline);
