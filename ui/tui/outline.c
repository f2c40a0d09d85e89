#include "ui/tui/outline.h"

#include "ui/screen/key.h"
#include "ui/tui/row_choice.h"

static size_t last_line(const struct outline *outline, size_t position)
{
	const struct fold *fold = outline_fold(outline, (struct spot){ position, 0 });

	return fold->is_open && fold->chain ? fold->chain->visible.count : 0;
}

bool outline_next(const struct outline *outline, struct spot *spot)
{
	if (spot->line < last_line(outline, spot->position))
		spot->line++;
	else if (spot->position + 1 < outline->rows.count)
		*spot = (struct spot){ spot->position + 1, 0 };
	else
		return false;
	return true;
}

static bool previous(const struct outline *outline, struct spot *spot)
{
	if (spot->line)
		spot->line--;
	else if (spot->position)
		*spot = (struct spot){ spot->position - 1, last_line(outline, spot->position - 1) };
	else
		return false;
	return true;
}

static struct spot moved(const struct outline *outline, struct spot spot, int lines)
{
	while (lines > 0 && outline_next(outline, &spot))
		lines--;
	while (lines < 0 && previous(outline, &spot))
		lines++;
	return spot;
}

static bool is_before(struct spot a, struct spot b)
{
	return a.position < b.position || (a.position == b.position && a.line < b.line);
}

static struct spot last_spot(const struct outline *outline)
{
	size_t position = outline->rows.count - 1;

	return (struct spot){ position, last_line(outline, position) };
}

void outline_fit(struct outline *outline, int height)
{
	outline->height = height > 1 ? height : 1;
	if (!outline->rows.count)
		return;

	struct spot *cursor = &outline->cursor, *top = &outline->top;

	cursor->line = min_u64(cursor->line, last_line(outline, cursor->position));
	top->line = min_u64(top->line, last_line(outline, top->position));

	struct spot highest = moved(outline, *cursor, 1 - outline->height);
	struct spot lowest = moved(outline, last_spot(outline), 1 - outline->height);

	if (is_before(*cursor, lowest))
		lowest = *cursor;
	*top = is_before(lowest, *top) ? lowest : is_before(*top, highest) ? highest : *top;
}

bool outline_move(struct outline *outline, uint32_t key)
{
	int page = key == TUI_PAGE_DOWN || key == ' ' ? outline->height
		   : key == TUI_PAGE_UP		      ? -outline->height
						      : 0;
	int lines = key == TUI_DOWN || key == 'j' ? 1 : key == TUI_UP ? -1 : page;

	if (!outline->rows.count || (!lines && key != TUI_HOME && key != TUI_END))
		return false;
	outline->top = moved(outline, outline->top, page);
	outline->cursor = key == TUI_HOME  ? (struct spot){ 0 }
			  : key == TUI_END ? last_spot(outline)
					   : moved(outline, outline->cursor, lines);
	outline_fit(outline, outline->height);
	return true;
}

static void set_fold(struct fold *fold, bool is_open, bool wholly)
{
	fold->is_open = is_open;
	fold->opens_wholly = is_open && wholly;
	if (fold->chain && wholly)
		chain_fold_all(fold->chain, is_open);
}

static void list_rows(struct outline *outline)
{
	const struct report_table *table = outline->table;
	uint32_t open_levels = 0;
	size_t kept = 0;

	outline->rows.count = 0;
	row_choice_list(outline->sheet, table, outline->filter, &outline->rows);
	vector_each(row, &outline->rows) {
		if (hierarchy_level(table, *row) > open_levels)
			continue;
		open_levels = hierarchy_level(table, *row) + outline->folds[*row].is_open;
		outline->rows.items[kept++] = *row;
	}
	outline->rows.count = kept;
}

static bool is_below(const struct report_table *table, uint32_t row, uint32_t top)
{
	while (hierarchy_level(table, row) > hierarchy_level(table, top))
		row = table->nests.items[row].parent;
	return row == top;
}

/** After rows of a hierarchy have opened or closed. The cursor stays, or goes to a row above. */
static void relist(struct outline *outline)
{
	uint32_t was = outline_row(outline, outline->cursor);

	list_rows(outline);
	for (size_t i = 0; i < outline->rows.count; i++)
		if (is_below(outline->table, was, outline->rows.items[i]))
			outline->cursor = (struct spot){ i, 0 };
	if (is_before(outline->cursor, outline->top))
		outline->top = outline->cursor;
}

void outline_toggle(struct outline *outline, bool wholly)
{
	struct fold *fold = outline_fold(outline, outline->cursor);
	uint32_t row = outline_row(outline, outline->cursor);

	if (outline->cursor.line) {
		uint32_t line = fold->chain->visible.items[outline->cursor.line - 1];

		chain_fold(fold->chain, line, !fold->chain->lines.items[line].is_open, wholly);
	} else {
		set_fold(fold, !fold->is_open, wholly);
	}
	if (hierarchy_is_inner(outline->table, row)) {
		for (uint32_t other = 0; wholly && other < outline->table->rows.count; other++)
			if (is_below(outline->table, other, row))
				set_fold(&outline->folds[other], fold->is_open, true);
		relist(outline);
	}
	outline_fit(outline, outline->height);
}

void outline_fold_all(struct outline *outline, bool is_open)
{
	for (size_t row = 0; row < outline->table->rows.count; row++)
		set_fold(&outline->folds[row], is_open, true);
	outline->cursor.line = 0;
	if (outline->table->nests.count)
		relist(outline);
	outline_fit(outline, outline->height);
}

static bool lacks_chain(const struct outline *outline, uint32_t row)
{
	return !outline->folds[row].chain && !hierarchy_is_inner(outline->table, row);
}

bool outline_wants_chain(const struct outline *outline, uint32_t *row)
{
	if (!outline_has_chains(outline))
		return false;

	struct spot spot = outline->top;

	// The cursor's is made ahead, so that it is there when Enter is pressed.
	*row = outline_row(outline, outline->cursor);
	for (int y = 0; !lacks_chain(outline, *row) && y < outline->height; y++) {
		if (outline_fold(outline, spot)->is_open)
			*row = outline_row(outline, spot);
		outline_next(outline, &spot);
	}
	return lacks_chain(outline, *row);
}

void outline_set_chain(struct outline *outline, uint32_t row, struct chain *chain)
{
	outline->folds[row].chain = chain;
	chain_fold_all(chain, outline->folds[row].opens_wholly);
	outline_fit(outline, outline->height);
}

void outline_drop_chains(struct outline *outline)
{
	for (size_t row = 0; outline->table && row < outline->table->rows.count; row++) {
		chain_free(outline->folds[row].chain);
		outline->folds[row].chain = NULL;
	}
	outline->cursor.line = outline->top.line = 0;
}

void outline_fini(struct outline *outline)
{
	outline_drop_chains(outline);
	vector_fini(&outline->rows);
	free(outline->folds);
}

struct site outline_site(const struct outline *outline)
{
	struct spot cursor = outline->cursor;
	const struct chain *chain = outline_fold(outline, cursor)->chain;

	if (cursor.line)
		return chain->lines.items[chain->visible.items[cursor.line - 1]].site;
	return sheet_row_site(outline->sheet, outline->table, outline_row(outline, cursor));
}

/** Puts the cursor on the row most like that of @old, as far down the screen and as open. */
static void follow(struct outline *outline, const struct outline *old)
{
	const struct fold *fold = outline_fold(old, old->cursor);
	struct spot row = { old->cursor.position, 0 };
	int y = 0;

	if (!row_choice_find_like(outline, old, &outline->cursor.position))
		return;
	for (struct spot spot = old->top; is_before(spot, row) && outline_next(old, &spot);)
		y++;
	outline->top = moved(outline, outline->cursor, -y);
	if (outline->folds != old->folds && outline_has_chains(outline) &&
	    !outline->table->nests.count)
		set_fold(outline_fold(outline, outline->cursor), fold->is_open, fold->opens_wholly);
}

void outline_show(struct outline *outline, const struct sheet *sheet,
		  const struct report_table *table, struct row_filter filter)
{
	struct outline old = *outline;

	*outline = (struct outline){ sheet, table, filter, .height = old.height };
	if (table) {
		outline->folds = table == old.table
					 ? old.folds
					 : xcalloc(table->rows.count, sizeof(*outline->folds));
		// What a filter finds is not to stay hidden in closed rows.
		for (uint32_t row = 0; filter.text && row < table->nests.count; row++)
			outline->folds[row].is_open |= hierarchy_is_inner(table, row);
		list_rows(outline);
	}
	if (old.rows.count && outline->rows.count)
		follow(outline, &old);
	if (outline->folds == old.folds)
		vector_fini(&old.rows);
	else
		outline_fini(&old);
	outline_fit(outline, outline->height);
}
