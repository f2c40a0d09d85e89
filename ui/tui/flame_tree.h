/** A flame graph to move about in. A frame is the position of its box, and 0 is the root. */
#pragma once

#include "ui/flamegraph/flamegraph_layout.h"

struct flame_tree {
	struct flame_layout layout;  // without boxes if the event has no samples
	enum chain_order order;
	uint32_t *parent;  // the root is its own
	uint32_t *end;	   // the first frame after it that does not rest on it
};

RETURNS_MEMORY struct flame_tree *flame_tree_new(const struct subject *subject, uint32_t event,
						 enum chain_order order);
void flame_tree_free(struct flame_tree *tree);

static inline const struct flame_box *flame_tree_box(const struct flame_tree *tree, uint32_t frame)
{
	return &tree->layout.boxes.items[frame];
}

/** Whether @frame is @base or rests on it. */
static inline bool flame_tree_holds(const struct flame_tree *tree, uint32_t base, uint32_t frame)
{
	return frame >= base && frame < tree->end[base];
}

/** The frame @zoom, spread over @width columns. */
struct flame_window {
	const struct flame_tree *tree;
	uint32_t zoom;
	int width;
};

struct flame_span {
	int x, width;
	bool is_thin;  // it deserves less than a column, though it may be rounded to one
};

/** @frame rests on the zoom, or the zoom on it. */
struct flame_span flame_window_span(const struct flame_window *window, uint32_t frame);

// Each of these returns @frame if there is nowhere to go.

/** The next in its row that is not thin, or that no zoom would widen as it rests on this one. */
uint32_t flame_window_beside(const struct flame_window *window, uint32_t frame, bool rightwards);

/** The child that leads to the zoom, or else to @trail, or else the first. */
uint32_t flame_window_child(const struct flame_window *window, uint32_t frame, uint32_t trail);

/**
 * Going round from the widest to the thinnest, the frame after @frame of those whose names are
 * marked in @is_wanted.
 */
uint32_t flame_tree_next(const struct flame_tree *tree, uint32_t frame, const bool *is_wanted);

/** The names in a flame graph that match a pattern, and the samples that have any of them. */
struct flame_search {
	bool *is_match;	 // for each name; NULL without a search
	double percent;
};

/** @pattern counts both as plain text and as a regular expression. The caller frees is_match. */
struct flame_search flame_search_for(const struct flame_layout *layout, const char *pattern);
