/** The two tables of c2c's text: the lines, and the rows of each. */
#include <inttypes.h>

#include "ui/memory/sharing_output.h"
#include "ui/report/report_text.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define LINE_RULE "  ----------------------------------------------------------------------\n"

enum {
	SYMBOL_WIDTH = 30
};

/** What a cell is made from. */
struct place_in_table {
	const struct sharing *sharing;
	const struct sharing_style *style;
	const struct sharing_line *line;
	const struct sharing_row *row;	// NULL in the table of lines
	const struct sharing_part *part;
};

struct column {
	const char *above;  // NULL if the heading of the column before it spans this one too
	const char *title;
	int width;  // 0 to fit the contents, which are then aligned at the left
	void (*add)(const struct place_in_table *at, uint64_t argument, struct text *text);
	uint64_t argument;
	bool is_left;
};

DEFINE_VECTOR(columns, struct column);

/** Numbers in order, as "0-2,5". */
static void add_ranges(struct text *text, const struct u32_vector *numbers)
{
	for (size_t first = 0, last; first < numbers->count; first = last + 1) {
		for (last = first; last + 1 < numbers->count &&
				   numbers->items[last + 1] == numbers->items[last] + 1;)
			last++;
		text_printf(text, "%s%u", first ? "," : "", numbers->items[first]);
		if (last > first)
			text_printf(text, "-%u", numbers->items[last]);
	}
}

static double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100 * ((double)part / (double)whole) : 0;
}

#define CELL(name)                                                                  \
	static void name(const struct place_in_table *at, UNUSED uint64_t argument, \
			 struct text *text)

CELL(add_index)
{
	if (!at->row)
		text_add_decimal(text, at->line - at->sharing->lines.items, 0, ' ');
}

CELL(add_address)
{
	text_printf(text, "0x%" PRIx64,
		    at->row ? at->part->address % at->sharing->line_size : at->part->address);
}

CELL(add_memory_nodes)
{
	add_ranges(text, &at->part->memory_nodes);
	text_add(text, at->part->memory_nodes.count ? "" : "N/A");
}

CELL(add_physical_lines)
{
	text_add_decimal(text, at->part->physical_lines, 0, ' ');
}

CELL(add_count)
{
	text_add_decimal(text, access_counts_sum(&at->part->counts, argument), 0, ' ');
}

/** A row's share of its line, or a line's of all. */
CELL(add_share)
{
	const struct access_counts *whole = at->row ? &at->line->part.counts : &at->sharing->total;

	text_printf(text, "%.2f%%",
		    percent_of(access_counts_sum(&at->part->counts, argument),
			       access_counts_sum(whole, argument)));
}

CELL(add_pid)
{
	text_printf(text, "%d", at->row->threads.items[0].pid);
}

CELL(add_thread)
{
	text_printf(text, "%7d:", at->row->threads.items[0].tid);
	text_add_visible(text, at->row->threads.items[0].name);
}

CELL(add_ip)
{
	text_printf(text, "0x%" PRIx64, at->row->ip);
}

CELL(add_latency)
{
	text_printf(text, "%.0f", sharing_mean_latency(at->row, argument));
}

CELL(add_cpu_count)
{
	text_add_decimal(text, at->row->cpus.count, 0, ' ');
}

CELL(add_symbol)
{
	size_t start = text->count;

	text_add(text, "[?] ");

	char marker = sharing_add_cell(at->sharing, "symbol", at->part->example.leaf,
				       text_add_visible, text);

	text->items[start + 1] = (char)(marker ?: '.');
	if (!at->style->full_symbols)
		text_clip(text, start, SYMBOL_WIDTH);
}

CELL(add_dso)
{
	sharing_add_cell(at->sharing, "dso", at->part->example.leaf, text_add_visible, text);
}

CELL(add_source)
{
	sharing_add_cell(at->sharing, "srcline", at->part->example.leaf, text_add_visible, text);
}

static void add_node_share(struct text *text, uint64_t part, uint64_t whole)
{
	if (whole)
		text_printf(text, "%5.1f%%", percent_of(part, whole));
	else
		text_printf(text, "%6s", "n/a");
}

static void add_node(const struct place_in_table *at, uint32_t node, struct text *text)
{
	const struct access_counts *counts = &at->part->counts;
	AUTO_VECTOR struct u32_vector cpus = { 0 };
	uint64_t contended = 0, stores = 0;

	vector_each(cpu, &at->row->cpus) {
		if (cpu->node == node) {
			vector_push(&cpus, cpu->cpu);
			contended += cpu->contended;
			stores += cpu->stores;
		}
	}
	text_printf(text, "%2u", node);
	if (at->style->nodes == NODES_PLAIN)
		return;
	text_add_char(text, '{');
	if (at->style->nodes == NODES_WITH_CPUS) {
		add_ranges(text, &cpus);
	} else {
		text_printf(text, "%2zu ", cpus.count);
		add_node_share(
			text, contended,
			access_counts_sum(counts, sharing_kinds(at->sharing->options.measure)));
		text_add_char(text, ' ');
		add_node_share(text, stores, counts->of[ACCESS_STORES]);
	}
	text_add_char(text, '}');
}

/** With shares, a node without accesses keeps its place, so that the others line up. */
CELL(add_cpu_nodes)
{
	bool is_first = true;

	for (uint32_t node = 0;; node++, is_first = false) {
		uint32_t next = NO_NODE;

		vector_each(cpu, &at->row->cpus)
			if (cpu->node >= node && cpu->node < next)
				next = cpu->node;
		if (next == NO_NODE)
			return;
		if (at->style->nodes == NODES_WITH_SHARES)
			text_repeat(text, ' ', (ptrdiff_t)(21 * min_u64(next - node, 64)));
		text_add(text, is_first ? "" : " ");
		add_node(at, node = next, text);
	}
}

#define ADD_COLUMNS(columns, ...)                                \
	do {                                                     \
		const struct column added[] = { __VA_ARGS__ };   \
		vector_extend(columns, added, ARRAY_LEN(added)); \
	} while (0)

static void choose_line_columns(struct columns *columns, enum sharing_measure measure)
{
	static const char *const above[] = { "Tot", "Lcl", "Rmt", "Peer" };
	bool by_peer = measure == SHARING_PEER;

	ADD_COLUMNS(columns, { "", "Index", 5, add_index },
		    { "----------- Cacheline ----------", "Address", 18, add_address },
		    { NULL, "Node", 4, add_memory_nodes },
		    { NULL, "PA cnt", 6, add_physical_lines },
		    { above[measure], by_peer ? "Snoop" : "Hitm", 7, add_share,
		      sharing_kinds(measure) });
	if (by_peer)
		ADD_COLUMNS(columns,
			    { "------- Load Peer -------", "Total", 7, add_count, ACCESS_PEER },
			    { NULL, "Local", 7, add_count, ACCESS(LOCAL_PEER) },
			    { NULL, "Remote", 7, add_count, ACCESS(REMOTE_PEER) });
	else
		ADD_COLUMNS(columns,
			    { "------- Load Hitm -------", "Total", 7, add_count, ACCESS_HITM },
			    { NULL, "LclHitm", 7, add_count, ACCESS(LOCAL_HITM) },
			    { NULL, "RmtHitm", 7, add_count, ACCESS(REMOTE_HITM) });
	ADD_COLUMNS(columns, { "Total", "records", 7, add_count, ACCESS_PLACED },
		    { "Total", "Loads", 7, add_count, ACCESS_PLACED_LOADS },
		    { "Total", "Stores", 7, add_count, ACCESS(STORES) },
		    { "--------- Stores --------", "L1Hit", 7, add_count, ACCESS(STORES_L1_HIT) },
		    { NULL, "L1Miss", 7, add_count, ACCESS(STORES_L1_MISS) },
		    { NULL, "N/A", 7, add_count, ACCESS(STORES_NO_LEVEL) },
		    { "----- Core Load Hit -----", "FB", 7, add_count, ACCESS(FILL_BUFFER) },
		    { NULL, "L1", 7, add_count, ACCESS(L1) },
		    { NULL, "L2", 7, add_count, ACCESS(L2) },
		    { "- LLC Load Hit --", "LclHit", 8, add_count, ACCESS(LLC) },
		    { NULL, "LclHitm", 7, add_count, ACCESS(LOCAL_HITM) },
		    { "- RMT Load Hit --", "RmtHit", 8, add_count, ACCESS(REMOTE_HIT) },
		    { NULL, "RmtHitm", 7, add_count, ACCESS(REMOTE_HITM) },
		    { "--- Load Dram ----", "Lcl", 8, add_count, ACCESS(LOCAL_DRAM) },
		    { NULL, "Rmt", 8, add_count, ACCESS(REMOTE_DRAM) });
}

static void choose_row_columns(struct columns *columns, const struct sharing_options *options,
			       const struct sharing_style *style)
{
	bool by_peer = options->measure == SHARING_PEER;
	const char *const nodes[] = { "Node",
				      by_peer ? "Node{cpus %peers %stores}"
					      : "Node{cpus %hitms %stores}",
				      "Node{cpu list}" };

	ADD_COLUMNS(columns, { "", "Num", 5, add_index });
	if (by_peer)
		ADD_COLUMNS(columns,
			    { "-- Peer Snoop --", "Rmt", 7, add_share, ACCESS(REMOTE_PEER) },
			    { NULL, "Lcl", 7, add_share, ACCESS(LOCAL_PEER) });
	else
		ADD_COLUMNS(columns,
			    { "----- HITM -----", "RmtHitm", 7, add_share, ACCESS(REMOTE_HITM) },
			    { NULL, "LclHitm", 7, add_share, ACCESS(LOCAL_HITM) });
	ADD_COLUMNS(columns,
		    { "------- Store Refs ------", "L1 Hit", 7, add_share, ACCESS(STORES_L1_HIT) },
		    { NULL, "L1 Miss", 7, add_share, ACCESS(STORES_L1_MISS) },
		    { NULL, "N/A", 7, add_share, ACCESS(STORES_NO_LEVEL) },
		    { "--------- Data address ---------", "Offset", 18, add_address },
		    { NULL, "Node", 4, add_memory_nodes },
		    { NULL, "PA cnt", 6, add_physical_lines });
	if (options->keys & SHARING_BY_PID)
		ADD_COLUMNS(columns, { "", "Pid", 7, add_pid });
	if (options->keys & SHARING_BY_TID)
		ADD_COLUMNS(columns, { "", "Tid", 0, add_thread });
	if (options->keys & SHARING_BY_CODE)
		ADD_COLUMNS(columns, { "", "Code address", 18, add_ip });
	ADD_COLUMNS(columns,
		    { "---------- cycles ----------", by_peer ? "rmt peer" : "rmt hitm", 8,
		      add_latency, by_peer ? LATENCY_REMOTE_PEER : LATENCY_REMOTE_HITM },
		    { NULL, by_peer ? "lcl peer" : "lcl hitm", 8, add_latency,
		      by_peer ? LATENCY_LOCAL_PEER : LATENCY_LOCAL_HITM },
		    { NULL, "load", 8, add_latency, LATENCY_OTHER_LOAD },
		    { "Total", "records", 7, add_count, ACCESS_PLACED },
		    { "cpu", "cnt", 8, add_cpu_count });
	if (options->keys & SHARING_BY_CODE)
		ADD_COLUMNS(columns, { "", "Symbol", 0, add_symbol });
	if (options->keys & (SHARING_BY_CODE | SHARING_BY_DSO))
		ADD_COLUMNS(columns, { "Shared", "Object", 0, add_dso });
	if (options->keys & SHARING_BY_CODE && !style->hides_source)
		ADD_COLUMNS(columns, { "", "Source:Line", 0, add_source });
	ADD_COLUMNS(columns, { "", nodes[style->nodes], 4, add_cpu_nodes, .is_left = true });
}

static void fit_columns(struct columns *columns, struct place_in_table at)
{
	AUTO(text_fini) struct text cell = { 0 };

	vector_each(column, columns) {
		if (column->width)
			continue;
		column->is_left = true;
		// perf lets this one title stick out.
		column->width = column->add == add_dso ? 0 : (int)strlen(column->title);
		vector_each(line, &at.sharing->lines) {
			vector_each(row, &line->rows) {
				at.row = row;
				at.part = &row->part;
				cell.count = 0;
				column->add(&at, column->argument, &cell);
				column->width = (int)max_u64(column->width,
							     text_columns(cell.items, cell.count));
			}
		}
	}
}

static void add_headings(const struct columns *columns, struct text *text)
{
	text_add(text, "#\n#");
	vector_each(column, columns)
		if (column->above)
			text_printf(text, "%s%*s", column == columns->items ? " " : "  ",
				    column->width, column->above);
	text_add(text, "\n#");
	vector_each(column, columns)
		text_printf(text, "%s%*s", column == columns->items ? " " : "  ", column->width,
			    column->title);
	text_add(text, "\n#");
	vector_each(column, columns) {
		text_add(text, column == columns->items ? " " : "  ");
		text_repeat(text, '.', column->width);
	}
	text_add(text, "\n#\n");
}

static void add_cells(const struct column *columns, size_t count, const struct place_in_table *at,
		      struct text *text)
{
	AUTO(text_fini) struct text cell = { 0 };

	for (const struct column *column = columns; column < columns + count; column++) {
		cell.count = 0;
		column->add(at, column->argument, &cell);

		ptrdiff_t padding = column->width - (ptrdiff_t)text_columns(cell.items, cell.count);

		text_add(text, "  ");
		text_repeat(text, ' ', column->is_left ? 0 : padding);
		text_add_bytes(text, cell.items, cell.count);
		text_repeat(text, ' ',
			    column->is_left && column < columns + count - 1 ? padding : 0);
	}
	text_add_char(text, '\n');
}

static void write_rows(struct sharing *sharing, const struct columns *columns,
		       struct place_in_table at, struct output *output)
{
	struct text *text = &output->text;
	struct column sums[7];	// the columns up to the address, with counts for shares
	const struct report *report = &sharing->report;

	for (size_t i = 0; i < ARRAY_LEN(sums); i++) {
		sums[i] = columns->items[i];
		sums[i].add = sums[i].add == add_share ? add_count : sums[i].add;
	}
	text_add(text, at.line == sharing->lines.items ? LINE_RULE : "\n" LINE_RULE);
	add_cells(sums, ARRAY_LEN(sums), &at, text);
	text_add(text, LINE_RULE);
	vector_each(total, &sharing->selection.totals)
		total->period = at.line->period;
	vector_each(row, &at.line->rows) {
		if (!access_counts_sum(&row->part.counts,
				       sharing_kinds(sharing->options.measure) | ACCESS(STORES)))
			continue;
		at.row = row;
		at.part = &row->part;
		add_cells(columns->items, columns->count, &at, text);
		if (report->tables.count)
			graph_text_add(report, report->tables.items, row->graph_row,
				       &(struct report_style){ 0 }, text);
		output_drain(output);
	}
}

void sharing_text_write(struct sharing *sharing, const struct sharing_style *style,
			struct output *output)
{
	struct text *text = &output->text;
	struct place_in_table at = { .sharing = sharing, .style = style };
	AUTO_VECTOR struct columns of_lines = { 0 };
	AUTO_VECTOR struct columns of_rows = { 0 };

	sharing_text_add_totals(sharing, style, text);
	if (style->only_totals)
		return;
	choose_line_columns(&of_lines, sharing->options.measure);
	choose_row_columns(&of_rows, &sharing->options, style);
	fit_columns(&of_rows, at);

	text_add_char(text, '\n');
	sharing_text_add_banner(text, 11, "Shared Data Cache Line Table");
	add_headings(&of_lines, text);
	vector_each(line, &sharing->lines) {
		at.line = line;
		at.part = &line->part;
		add_cells(of_lines.items, of_lines.count, &at, text);
		output_drain(output);
	}
	text_add_char(text, '\n');
	sharing_text_add_banner(text, 6, "Shared Cache Line Distribution Pareto");
	if (sharing->lines.count)
		add_headings(&of_rows, text);
	vector_each(line, &sharing->lines) {
		at.line = line;
		at.part = &line->part;
		write_rows(sharing, &of_rows, at, output);
	}
}
