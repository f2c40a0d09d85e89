/** A cursor in an annotated function, the ways to move it, and the rows around it. */
#pragma once

#include "ui/annotate/listing.h"
#include "ui/screen/canvas.h"
#include "ui/screen/scroll.h"

struct code_view {
	const struct annotation *annotation;
	struct annotation_style style;
	uint32_t event;	 // that says what is hot
	int shift;	 // the columns of words that are scrolled out on the left
	struct listing rows;
	struct scroll scroll;
};

/** Lists the rows anew after a change of style. The cursor stays with its code. */
void code_view_list(struct code_view *view);

static inline const struct listing_row *code_view_row(const struct code_view *view)
{
	return &view->rows.items[view->scroll.cursor];
}

/** The event's share of @weights, which may be NULL. */
struct weight code_view_weight(const struct code_view *view, const struct weight *weights);

/** The same with what was called, in a function that has calls with samples. */
struct weight code_view_total(const struct code_view *view, const struct weight *weights);

// These return false, and leave the cursor, if there is no such row.

/** The hottest row; or with @inlined, the hottest of those that were inlined from that. */
bool code_view_go_hottest(struct code_view *view, const char *inlined);
/** The next cooler row with samples, or the next hotter one, going round. */
bool code_view_go_hot(struct code_view *view, bool cooler);
bool code_view_go_address(struct code_view *view, uint64_t address);
/** The line itself, or the hottest of its instructions. */
bool code_view_go_line(struct code_view *view, const struct annotated_line *line);
bool code_view_go_match(struct code_view *view, const char *wanted, bool forwards);

/** The names of the columns, and the rows. Those that hold @wanted, if it is given, are marked. */
void code_view_draw(struct code_view *view, struct canvas canvas, const char *wanted);
