/**
 * A profile as sorted rows: one table for each event, or for each group of events.
 *
 * A row's cells fall into two parts. The *label part* is the same for a whole sample, while the
 * *frame part* differs along its stack. Each part is worked out once for each distinct set of
 * labels or site and given a number, so that all further work is on pairs of small numbers.
 */
#pragma once

#include "util/report/call_graph.h"
#include "util/report/graph_options.h"
#include "util/report/layout.h"
#include "util/select/selection.h"

enum grouping {
	GROUP_AS_RECORDED,
	GROUP_NONE,
	GROUP_FORCED,  // as recorded if the recording has groups; else all events are one
};

struct report_options {
	const struct layout *layout;
	struct naming naming;
	struct site_options sites;
	struct graph_options graph;
	enum grouping grouping;
	bool children;
	bool skips_empty;  // an event of a group that has no samples has no columns
	double percent_limit;
	uint64_t leading_member;  // the event of a group that rows are sorted by first
	unsigned jobs;
};

struct row_cost {
	struct weight self;
	uint64_t children_period;
	uint64_t kernel_period, user_period;
	uint64_t latency, children_latency;  // see row_latency.h
};

struct row {
	uint32_t label_part, frame_part;
};

static inline uint64_t row_hash(const struct row *row)
{
	return hash_u64((uint64_t)row->label_part << 32 | row->frame_part);
}

static inline bool row_equal(const struct row *a, const struct row *b)
{
	return a->label_part == b->label_part && a->frame_part == b->frame_part;
}

DEFINE_TABLE(row_table, struct row, row_hash, row_equal);

#define NO_PARENT_ROW UINT32_MAX

struct row_nest {
	uint32_t parent, level;
	bool is_inner;
};

struct report_table {
	uint32_t first_event, event_count;
	struct row_table rows;		// a row's position here is its number
	VECTOR(struct row_cost) costs;	// for each row, one for each event
	struct u32_vector shown;	// numbers of rows, in order
	VECTOR(struct row_nest) nests;	// for each row of a hierarchy; else empty
	struct u32_vector summaries;  // for each row, a cell for each column; empty if none sums up
	struct row_graphs *graphs;    // of the first event; NULL unless they were asked for
};

struct report_column {
	const struct sort_key *key;
	struct cell_table cells;
	struct u32_vector cell_of_part;
};

/** Numbers the distinct runs of cells. The last cell alone tells most of them apart. */
struct parts {
	uint32_t count;
	struct u32_vector first_of_cell;  // the first part to end with each cell
	struct interner others;
	struct u32_vector part_of_other;
};

struct report {
	const struct profile *profile;
	const struct selection *selection;
	struct report_options options;
	VECTOR(struct report_column) columns;  // as in the layout
	VECTOR(struct report_table) tables;    // events without samples have none

	struct parts label_parts, frame_parts;
	struct u32_vector part_of_function;  // plus 1; empty if a column divides functions
	uint32_t unnamed_part;	// plus 1: that of all the sites that the filter gives no row
	struct u32_vector row_of_entry;	 // for each entry of the selection, in its event's table
	struct chain_keys *chain_keys;	 // NULL unless stacks are used
	struct entry *latency_entries;	 // the selection's, with latencies for periods; or NULL
	bool goes_by_latency;		 // as limits and graphs do if it is what orders the rows
	struct arena arena;
};

void report_request(const struct report_options *options, struct request *request);

/** The profile, the selection and the layout must outlive the report. */
void report_init(struct report *report, const struct profile *profile,
		 const struct selection *selection, const struct report_options *options);
void report_fini(struct report *report);

/** @column is a key, not a measure. */
static inline const struct cell *report_cell(const struct report *report,
					     const struct report_table *table, uint32_t row,
					     size_t column)
{
	const struct report_column *source = &report->columns.items[column];
	const struct row *parts = &table->rows.items[row];
	uint32_t part = source->key->kind == KEY_OF_FRAME ? parts->frame_part : parts->label_part;

	if (source->key->kind == KEY_OF_ROW)
		return &source->cells.items[table->summaries
						    .items[row * report->columns.count + column]];
	return &source->cells.items[source->cell_of_part.items[part]];
}

/** @member counts the events of the table from 0. */
static inline struct row_cost *report_cost(const struct report_table *table, uint32_t row,
					   size_t member)
{
	return &table->costs.items[(size_t)row * table->event_count + member];
}

static inline struct weight report_total(const struct report *report,
					 const struct report_table *table, size_t member)
{
	return report->selection->totals.items[table->first_event + member];
}

static inline bool report_shows_member(const struct report *report,
				       const struct report_table *table, size_t member)
{
	return !report->options.skips_empty || report_total(report, table, member).samples;
}

/** The number that a measure shows, or takes its percentage of. */
uint64_t row_cost_measure(const struct row_cost *cost, enum key_kind measure);

/** What a measure takes its percentage of. */
static inline uint64_t report_whole(const struct report *report, const struct report_table *table,
				    size_t member, enum key_kind measure)
{
	return measure_is_latency(measure)
		       ? report->selection->latencies.items[table->first_event + member]
		       : report_total(report, table, member).period;
}

/** The entries of the selection, with the periods that limits and graphs go by. */
static inline const struct entry *report_entries(const struct report *report)
{
	return report->goes_by_latency ? report->latency_entries : report->selection->entries.items;
}

/** What limits and graphs take their percentages of. */
static inline uint64_t report_period(const struct report *report, const struct report_table *table)
{
	return report_whole(report, table, 0,
			    report->goes_by_latency ? MEASURE_LATENCY : MEASURE_CHILDREN);
}

/** The period by which a row is judged heavy: with its children, if they are on. */
static inline uint64_t report_row_period(const struct report *report,
					 const struct report_table *table, uint32_t row)
{
	const struct row_cost *cost = report_cost(table, row, 0);

	if (report->goes_by_latency)
		return cost->children_latency;
	return report->options.children ? cost->children_period : cost->self.period;
}

/** The quotient is rounded as a limit was, so a row of exactly 0.1% passes a limit of 0.1. */
static inline double report_row_percent(const struct report *report,
					const struct report_table *table, uint32_t row)
{
	return (double)report_row_period(report, table, row) * 100 /
	       (double)(report_period(report, table) ?: 1);
}

// For the parts of the analysis that build a report.

static inline bool report_hides_row(const struct report *report, const struct row *row)
{
	return row->frame_part + 1 == report->unnamed_part;
}

uint32_t report_frame_part(struct report *report, struct site site);
uint32_t report_add_row(struct report_table *table, struct row row);

/** As report_cell(), but a summed key gives the total of the row's samples. */
struct cell report_shown_cell(const struct report *report, const struct report_table *table,
			      uint32_t row, size_t column);

/** Makes the cells of the keys that sum up a row, once the table has all its rows. */
void row_summaries_add(struct report *report, struct report_table *table);

/** Chooses the rows of a table that are shown, and puts them in the layout's order. */
void row_order_sort(struct report *report);
