/** Contended cache lines as JSON or CSV. */
#include "ui/memory/sharing_output.h"

char sharing_add_cell(const struct sharing *sharing, const char *key, frame_id frame,
		      void (*add_name)(struct text *, const char *), struct text *text)
{
	AUTO(arena_fini) struct arena arena = { 0 };
	struct cell cell = sort_key_cell((struct key_input){ .profile = sharing->profile,
							     .key = sort_key_find(key),
							     .site = { frame, WHOLE_FRAME },
							     .arena = &arena });

	cell_format(&cell, add_name, text);
	return cell.marker;
}

static void add_key(struct table *table, const struct sharing *sharing, const char *key,
		    frame_id frame)
{
	AUTO(text_fini) struct text text = { 0 };

	sharing_add_cell(sharing, key, frame, text_add, &text);
	table_string(table, key, text_string(&text));
}

/** As a string, since JSON's numbers cannot hold the kernel's addresses. */
static void add_counts(struct table *table, const struct access_counts *counts)
{
	for (enum access_count kind = 0; kind < ACCESS_KINDS; kind++)
		table_count(table, access_count_name(kind), counts->of[kind]);
}

static void add_part(struct table *table, const struct sharing *sharing,
		     const struct sharing_part *part)
{
	uint64_t kinds = sharing_kinds(sharing->options.measure);

	table_percent(table, "percent", access_counts_sum(&part->counts, kinds),
		      access_counts_sum(&sharing->total, kinds));
	add_counts(table, &part->counts);
	table_count(table, "physical_lines", part->physical_lines);
	table_open_list(table, "memory_nodes", TABLE_FOLDS);
	vector_each(node, &part->memory_nodes)
		table_count(table, NULL, *node);
	table_close_list(table);
}

static const char *const latency_names[SHARING_LATENCIES] = { "remote_hitm_cycles",
							      "local_hitm_cycles",
							      "remote_peer_cycles",
							      "local_peer_cycles", "load_cycles" };

static void add_row(struct table *table, const struct sharing *sharing,
		    const struct sharing_style *style, const struct sharing_row *row)
{
	unsigned by = sharing->options.keys;
	frame_id leaf = row->part.example.leaf;

	table_open_record(table);
	table_count(table, "offset", row->part.address % sharing->line_size);
	if (by & SHARING_BY_CODE) {
		table_address(table, "code_address", row->ip);
		add_key(table, sharing, "symbol", leaf);
	}
	if (by & (SHARING_BY_CODE | SHARING_BY_DSO))
		add_key(table, sharing, "dso", leaf);
	if (by & SHARING_BY_CODE && !style->hides_source)
		add_key(table, sharing, "srcline", leaf);
	add_part(table, sharing, &row->part);
	for (enum sharing_latency kind = 0; kind < SHARING_LATENCIES; kind++)
		table_real(table, latency_names[kind],
			   row->latencies[kind].samples ? sharing_mean_latency(row, kind)
							: __builtin_nan(""),
			   1);
	table_open_list(table, "cpus", TABLE_FOLDS);
	vector_each(cpu, &row->cpus)
		table_count(table, NULL, cpu->cpu);
	table_close_list(table);
	table_open_list(table, "threads", TABLE_FOLDS);
	vector_each(thread, &row->threads) {
		table_open_record(table);
		table_signed(table, "pid", thread->pid);
		table_signed(table, "tid", thread->tid);
		table_string(table, "comm", thread->name);
		table_close_record(table);
	}
	table_close_list(table);
	table_close_record(table);
}

static void add_lines(struct table *table, const struct sharing *sharing,
		      const struct sharing_style *style)
{
	table_declare(table, "index");
	table_declare(table, "address");
	table_declare(table, "data_symbol");
	table_declare(table, "offset");
	table_open_list(table, "lines", TABLE_SPREADS);
	vector_each(line, &sharing->lines) {
		const struct function *object = frame_function(
			sharing->profile, profile_frame(sharing->profile, line->data));

		table_open_record(table);
		table_count(table, "index", line - sharing->lines.items);
		table_address(table, "address", line->part.address);
		table_string(table, "data_symbol", object ? object->name : NULL);
		if (!table_is_flat(table))
			add_part(table, sharing, &line->part);
		table_open_list(table, "rows", TABLE_SPREADS);
		vector_each(row, &line->rows)
			add_row(table, sharing, style, row);
		table_close_list(table);
		table_close_record(table);
	}
	table_close_list(table);
}

void sharing_table_write(const struct sharing *sharing, const struct sharing_style *style,
			 enum table_format format, struct output *output)
{
	struct table *table = table_new(format, output);

	if (style->only_totals || !table_is_flat(table)) {
		table_open_list(table, "totals", TABLE_SPREADS);
		for (int is_shared = 0; is_shared < 2; is_shared++) {
			table_open_record(table);
			table_string(table, "of", is_shared ? "shared" : "all");
			add_counts(table, is_shared ? &sharing->shared : &sharing->total);
			table_close_record(table);
		}
		table_close_list(table);
	}
	if (!table_is_flat(table)) {
		table_count(table, "line_size", sharing->line_size);
		table_count(table, "shared_lines", sharing->shared_lines);
	}
	if (!style->only_totals)
		add_lines(table, sharing, style);
	table_finish(table);
}
