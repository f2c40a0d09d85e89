/** Where the boxes of a flame graph lie: in rows and in the units of its axis, not in pixels. */
#pragma once

#include "util/select/subject.h"

enum flame_kind {
	FLAME_USER,
	FLAME_INLINED,
	FLAME_KERNEL,
	FLAME_KERNEL_INLINED,
	FLAME_JIT,
	FLAME_UNNAMED,
	FLAME_THREAD,
	FLAME_PAUSE,  // in a chart, the time between a thread's samples
	FLAME_THIN,   // stands for neighbours that are each too thin to draw
	FLAME_ROOT,
	FLAME_KINDS
};

struct flame_name {
	const char *text;
	const char *dso;  // or NULL
	enum flame_kind kind;
};

/** With a baseline the graph is laid out twice, on one scale: in the widths of each side. */
enum {
	FLAME_NEW_LANE,
	FLAME_BASE_LANE,
	FLAME_SIDES
};

struct flame_box {
	uint32_t name;	       // a position in the layout's names
	uint32_t depth;	       // 0 for what rests on nothing
	uint32_t lane;	       // a chart has one for each thread that runs beside others
	uint64_t start, size;  // in the units of the layout's span
	struct weight total;
	uint64_t self_period;

	struct weight base_total;
	uint64_t base_self_period;
	uint32_t node;	// with the depth, finds the same path in the other side's lane
};

DEFINE_VECTOR(flame_boxes, struct flame_box);

struct flame_layout {
	const struct subject *subject;
	uint32_t event;
	double least_share;    // of the span, that a box must have
	bool is_widest_first;  // set it to order siblings so, and not by name

	VECTOR(struct flame_name) names;  // the routines come first, at their own positions
	uint32_t thin_name;
	struct arena arena;

	struct flame_boxes boxes;     // each directly before those that rest on it
	struct u32_vector lane_rows;  // the height of each lane
	// In periods; with a baseline, in parts of a share; in a chart, in nanoseconds.
	uint64_t span;
	uint64_t origin_ns;
	struct weight whole, base_whole;  // what shares are measured against
	bool is_pruned;
};

void flame_layout_init(struct flame_layout *layout, const struct subject *subject, uint32_t event,
		       double least_share);
void flame_layout_fini(struct flame_layout *layout);

/** Merges equal stacks, and puts siblings in the order of their names. */
void flame_layout_graph(struct flame_layout *layout, enum chain_order order);

/** Puts each thread's samples in time order. The profile needs the labels time, tid and comm. */
MUST_CHECK struct error *flame_layout_chart(struct flame_layout *layout);

/** As a chart calls the thread of @entry. */
RETURNS_MEMORY char *flame_thread_name(const struct profile *profile, const struct entry *entry);

static inline double flame_percent(uint64_t period, struct weight whole)
{
	return 100 * (double)period / (double)max_u64(whole.period, 1);
}

/** How much the share of @box grew since the baseline, in percentage points. */
static inline double flame_change(const struct flame_layout *layout, const struct flame_box *box)
{
	return flame_percent(box->total.period, layout->whole) -
	       flame_percent(box->base_total.period, layout->base_whole);
}

// For the two ways of laying out.

uint32_t flame_layout_add_name(struct flame_layout *layout, const char *text, enum flame_kind kind);
void flame_layout_add_box(struct flame_layout *layout, struct flame_box box);

static inline bool flame_layout_fits(const struct flame_layout *layout, uint64_t size)
{
	return size && (double)size >= layout->least_share * (double)layout->span;
}
