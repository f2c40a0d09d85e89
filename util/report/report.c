#include "util/report/report.h"

#include "util/report/hierarchy.h"
#include "util/report/row_graphs.h"
#include "util/report/row_latency.h"
#include "util/report/site_cells.h"

enum {
	ENTRIES_PER_BATCH = 32
};

static bool draws_graphs(const struct report_options *options)
{
	return options->graph.type != GRAPH_NONE;
}

void report_request(const struct report_options *options, struct request *request)
{
	vector_each(key, &options->layout->columns)
		sort_key_request(key, request);
	if (draws_graphs(options)) {
		request->symbols = true;
		request->lines |= options->graph.key != GRAPH_BY_FUNCTION;
		request->shows_lines |= options->graph.key == GRAPH_BY_SRCLINE;
	}
	if (draws_graphs(options) || options->children) {
		request->stacks = true;
		request->lines |= options->sites.inlines && request->symbols;
	}
}

static bool is_in_part(const struct report_column *column, bool of_frame)
{
	return sort_key_divides_rows(column->key) &&
	       (column->key->kind == KEY_OF_FRAME) == of_frame;
}

static bool part_has_cells(const struct report *report, bool of_frame, uint32_t part,
			   const uint32_t *cells)
{
	vector_each(column, &report->columns)
		if (is_in_part(column, of_frame) && column->cell_of_part.items[part] != *cells++)
			return false;
	return true;
}

/** The number of the part with these cells, which is the count of parts if it is new. */
static uint32_t find_part(struct report *report, bool of_frame, const uint32_t *cells, size_t count)
{
	struct parts *parts = of_frame ? &report->frame_parts : &report->label_parts;
	uint32_t last = count ? cells[count - 1] : 0;

	if (last == parts->first_of_cell.count) {
		vector_push(&parts->first_of_cell, parts->count);
		return parts->count;
	}
	if (part_has_cells(report, of_frame, parts->first_of_cell.items[last], cells))
		return parts->first_of_cell.items[last];

	uint32_t other = interner_add(&parts->others, cells, count * sizeof(*cells));

	if (other == parts->part_of_other.count)
		vector_push(&parts->part_of_other, parts->count);
	return parts->part_of_other.items[other];
}

/** Parts must be added in the order in which their cells were. */
static uint32_t add_part_of_cells(struct report *report, bool of_frame, const uint32_t *cells,
				  size_t count)
{
	struct parts *parts = of_frame ? &report->frame_parts : &report->label_parts;
	uint32_t part = find_part(report, of_frame, cells, count);

	if (part < parts->count)
		return part;
	vector_each(column, &report->columns)
		if (is_in_part(column, of_frame))
			vector_push(&column->cell_of_part, *cells++);
	return parts->count++;
}

static uint32_t add_part(struct report *report, bool of_frame, struct site site, labels_id labels)
{
	struct key_input input = { report->profile, .naming = report->options.naming, .site = site,
				   .labels = labels, .arena = &report->arena };
	uint32_t cells[report->columns.count];
	size_t count = 0;

	memset(cells, 0, sizeof(cells));
	vector_each(column, &report->columns) {
		if (!is_in_part(column, of_frame))
			continue;
		input.key = column->key;

		struct cell cell = sort_key_cell(input);

		cells[count++] = cell_table_intern(&column->cells, &cell);
	}
	return add_part_of_cells(report, of_frame, cells, count);
}

static void parts_fini(struct parts *parts)
{
	vector_fini(&parts->first_of_cell);
	interner_fini(&parts->others);
	vector_fini(&parts->part_of_other);
}

static bool rows_go_by_function(const struct report *report)
{
	vector_each(column, &report->columns)
		if (is_in_part(column, true) && !column->key->is_of_function)
			return false;
	return true;
}

/** The lines of a function include those that were inlined into it. */
static uint32_t part_if_selected(struct report *report, struct site site, uint32_t part)
{
	struct site host = { site.frame, WHOLE_FRAME };

	if (selection_has_site(report->selection, report->profile, site) ||
	    (!report->part_of_function.count &&
	     selection_has_site(report->selection, report->profile, host)))
		return part;
	if (!report->unnamed_part) {
		vector_each(column, &report->columns)
			if (is_in_part(column, true))
				vector_push(&column->cell_of_part, 0);
		report->unnamed_part = ++report->frame_parts.count;
	}
	return report->unnamed_part - 1;
}

static uint32_t add_frame_part(struct report *report, struct site site)
{
	return part_if_selected(report, site, add_part(report, true, site, (labels_id){ 0 }));
}

uint32_t report_frame_part(struct report *report, struct site site)
{
	function_id function = site_plain_function(report->profile, site);

	if (!function.n || !report->part_of_function.count)
		return add_frame_part(report, site);

	uint32_t *part = &report->part_of_function.items[function.n];

	*part = *part ?: add_frame_part(report, site) + 1;
	return *part - 1;
}

uint32_t report_add_row(struct report_table *table, struct row row)
{
	uint32_t number = row_table_intern(&table->rows, &row);

	vector_resize(&table->costs, table->rows.count * table->event_count);
	return number;
}

static uint32_t group_size(const struct report *report, uint32_t first, bool all_in_one)
{
	const struct profile *profile = report->profile;
	uint32_t end = first + 1;

	while (report->options.grouping != GROUP_NONE && end < profile->events.count &&
	       (all_in_one || profile->events.items[end].leader == first))
		end++;
	return end - first;
}

/** Also notes the position of each event's table. */
static void add_tables(struct report *report, uint32_t *table_of_event)
{
	const struct profile *profile = report->profile;
	bool all_in_one = report->options.grouping == GROUP_FORCED;

	for (uint32_t event = 0; event < profile->events.count; event++)
		all_in_one &= profile->events.items[event].leader == event;
	for (uint32_t first = 0, size; first < profile->events.count; first += size) {
		bool has_samples = false;

		size = group_size(report, first, all_in_one);
		for (uint32_t event = first; event < first + size; event++) {
			has_samples |= report->selection->totals.items[event].samples != 0;
			table_of_event[event] = report->tables.count;
		}
		if (has_samples)
			vector_push(&report->tables, (struct report_table){ .first_event = first,
									    .event_count = size });
	}
}

/** What the entries that end in one frame share. */
struct leaf {
	uint32_t frame_part;
	bool is_known, is_kernel, is_user;
};

DEFINE_VECTOR(leaf_sites, struct site);

/** Lists the leaves whose cells may differ. For now, a leaf's part is a position in that list. */
static struct leaf *list_leaves(const struct report *report, struct leaf_sites *sites)
{
	struct leaf *leaves = xcalloc(report->profile->frames.count, sizeof(*leaves));
	// For each function, such a position plus 1.
	AUTO_FREE uint32_t *listed = xcalloc(report->part_of_function.count + 1, sizeof(*listed));

	vector_each(entry, &report->selection->entries) {
		if (leaves[entry->leaf.n].is_known)
			continue;

		struct site site = { entry->leaf, WHOLE_FRAME };
		unsigned cpumode = profile_frame(report->profile, entry->leaf)->cpumode;
		uint32_t function = report->part_of_function.count
					    ? site_plain_function(report->profile, site).n
					    : 0;

		if (!function || !listed[function]) {
			vector_push(sites, site);
			listed[function] = sites->count;
		}
		leaves[entry->leaf.n] = (struct leaf){ listed[function] - 1, true,
						       cpumode == PERF_RECORD_MISC_KERNEL,
						       cpumode == PERF_RECORD_MISC_USER };
	}
	return leaves;
}

static struct leaf *find_leaves(struct report *report)
{
	AUTO_VECTOR struct leaf_sites sites = { 0 };
	AUTO_VECTOR struct u32_vector cells = { 0 };
	struct leaf *leaves = list_leaves(report, &sites);
	AUTO_FREE uint32_t *parts = xcalloc(sites.count, sizeof(*parts));

	vector_reserve(&cells, 1);
	site_cells_add(report, sites.items, sites.count, &cells);
	for (size_t i = 0; i < sites.count; i++) {
		size_t width = cells.count / sites.count;
		uint32_t part = add_part_of_cells(report, true, cells.items + i * width, width);
		function_id function = site_plain_function(report->profile, sites.items[i]);

		parts[i] = part_if_selected(report, sites.items[i], part);
		if (report->part_of_function.count)
			report->part_of_function.items[function.n] = parts[i] + 1;
	}
	for (struct leaf *leaf = leaves; leaf < leaves + report->profile->frames.count; leaf++)
		if (leaf->is_known)
			leaf->frame_part = parts[leaf->frame_part];
	return leaves;
}

/** @known holds each label part's number plus 1. */
static uint32_t label_part_of(struct report *report, struct u64_map *known,
			      const struct entry *entry)
{
	struct site parent = { selection_parent(report->selection, entry), WHOLE_FRAME };
	uint64_t *part = u64_map_at(known, (uint64_t)parent.frame.n << 32 | entry->labels.n);

	*part = *part ?: add_part(report, false, parent, entry->labels) + 1;
	return *part - 1;
}

static void find_rows(struct report *report, const uint32_t *table_of_event,
		      const struct leaf *leaves)
{
	AUTO(u64_map_fini) struct u64_map label_parts = { 0 };
	size_t total = report->selection->entries.count;

	vector_reserve(&report->row_of_entry, total);
	for (size_t first = 0; first < total; first += ENTRIES_PER_BATCH) {
		const struct entry *entries = report->selection->entries.items + first;
		size_t count = min_u64(ENTRIES_PER_BATCH, total - first);
		struct row_table *tables[ENTRIES_PER_BATCH];
		struct row rows[ENTRIES_PER_BATCH];

		for (size_t i = 0; i < count; i++) {
			tables[i] = &report->tables.items[table_of_event[entries[i].event]].rows;
			rows[i] = (struct row){ label_part_of(report, &label_parts, &entries[i]),
						leaves[entries[i].leaf.n].frame_part };
			table_prefetch_slot(&tables[i]->index, row_hash(&rows[i]));
		}
		for (size_t i = 0; i < count; i++)
			vector_push(&report->row_of_entry, row_table_intern(tables[i], &rows[i]));
	}
	vector_each(table, &report->tables)
		vector_resize(&table->costs, table->rows.count * table->event_count);
}

/** In three passes, as the cache misses of a short loop overlap. */
static void add_self_costs(struct report *report, const uint32_t *table_of_event)
{
	AUTO_FREE struct leaf *leaves = find_leaves(report);

	find_rows(report, table_of_event, leaves);

	const uint32_t *row = report->row_of_entry.items;

	vector_each(entry, &report->selection->entries) {
		struct report_table *table = &report->tables.items[table_of_event[entry->event]];
		struct row_cost *cost =
			report_cost(table, *row++, entry->event - table->first_event);
		uint64_t period = entry->weight.period;

		weight_add(&cost->self, entry->weight);
		cost->children_period += report->options.children ? 0 : period;
		cost->kernel_period += leaves[entry->leaf.n].is_kernel * period;
		cost->user_period += leaves[entry->leaf.n].is_user * period;
	}
}

uint64_t row_cost_measure(const struct row_cost *cost, enum key_kind measure)
{
	switch (measure) {
	case MEASURE_CHILDREN:
		return cost->children_period;
	case MEASURE_KERNEL:
		return cost->kernel_period;
	case MEASURE_USER:
		return cost->user_period;
	case MEASURE_LATENCY:
		return cost->latency;
	case MEASURE_CHILDREN_LATENCY:
		return cost->children_latency;
	case MEASURE_SAMPLES:
		return cost->self.samples;
	default:
		return cost->self.period;
	}
}

struct cell report_shown_cell(const struct report *report, const struct report_table *table,
			      uint32_t row, size_t column)
{
	struct cell cell = *report_cell(report, table, row, column);
	uint64_t samples = 0;

	if (!report->columns.items[column].key->is_summed || cell.form != CELL_NUMBER)
		return cell;
	for (size_t member = 0; member < table->event_count; member++)
		samples += report_cost(table, row, member)->self.samples;
	cell.number *= samples;
	return cell;
}

static void clear_hidden_rows(const struct report *report)
{
	vector_each(table, &report->tables)
		for (size_t i = 0; report->unnamed_part && i < table->costs.count; i++)
			if (report_hides_row(report, &table->rows.items[i / table->event_count]))
				table->costs.items[i] = (struct row_cost){ 0 };
}

void report_init(struct report *report, const struct profile *profile,
		 const struct selection *selection, const struct report_options *options)
{
	AUTO_FREE uint32_t *table_of_event =
		xcalloc(profile->events.count, sizeof(*table_of_event));

	*report =
		(struct report){ .profile = profile, .selection = selection, .options = *options };
	vector_each(key, &options->layout->columns)
		vector_push(&report->columns, (struct report_column){ .key = key });
	if (rows_go_by_function(report))
		vector_resize(&report->part_of_function, profile->functions.count);
	add_tables(report, table_of_event);
	add_self_costs(report, table_of_event);
	if (layout_has_latency(options->layout))
		row_latency_add(report, table_of_event);
	if (options->children || draws_graphs(options))
		row_graphs_add(report);
	vector_each(table, &report->tables)
		if (options->layout->levels)
			hierarchy_add_rows(report, table);
	vector_each(table, &report->tables)
		row_summaries_add(report, table);
	clear_hidden_rows(report);
	row_order_sort(report);
	vector_each(table, &report->tables)
		if (options->layout->levels)
			hierarchy_nest_rows(table);
}

void report_fini(struct report *report)
{
	row_graphs_remove(report);
	vector_each(table, &report->tables) {
		row_table_fini(&table->rows);
		vector_fini(&table->costs);
		vector_fini(&table->shown);
		vector_fini(&table->nests);
		vector_fini(&table->summaries);
	}
	vector_each(column, &report->columns) {
		cell_table_fini(&column->cells);
		vector_fini(&column->cell_of_part);
	}
	vector_fini(&report->tables);
	vector_fini(&report->columns);
	vector_fini(&report->row_of_entry);
	free(report->latency_entries);
	parts_fini(&report->label_parts);
	parts_fini(&report->frame_parts);
	vector_fini(&report->part_of_function);
	arena_fini(&report->arena);
}
