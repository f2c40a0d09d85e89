#include "ui/write/table.h"

#include <inttypes.h>
#include <math.h>

#include "ui/write/grid.h"
#include "ui/write/quantity.h"

enum {
	LINES_KEPT = 1024
};

struct open_list {
	enum table_list kind;
	const char *name;
	size_t cells_before;  // of the line, when its current record began
	bool has_spread;      // its current record holds a list that spreads
};

struct table {
	enum table_format format;
	struct output *output;
	struct json json;

	// For CSV.
	struct grid grid;
	bool has_fixed_columns;
	VECTOR(struct grid_cell) line;	// the values of the records that are open
	VECTOR(struct open_list) lists;
	size_t unspread_lists;	// the innermost open lists, from the first that does not spread
	struct text folded, value;
	const char *separator;	// to put before the next value that is folded
};

enum table_format table_format_choose(const char *name, const char *path)
{
	if (name ? !strcmp(name, "json") : ends_with(path ?: "", ".json"))
		return TABLE_JSON;
	if (name ? !strcmp(name, "csv") : ends_with(path ?: "", ".csv"))
		return TABLE_CSV;
	return TABLE_TEXT;
}

bool table_is_flat(const struct table *table)
{
	return table->format != TABLE_JSON;
}

struct table *table_new(enum table_format format, struct output *output)
{
	struct table *table = xcalloc(1, sizeof(*table));

	table->format = format;
	table->output = output;
	if (format == TABLE_JSON) {
		json_init(&table->json, &output->text, JSON_INDENTED);
		json_open_object(&table->json);
		JSON_MEMBER(&table->json, "schema", unsigned, 1);
	}
	return table;
}

void table_finish(struct table *table)
{
	if (table->format == TABLE_JSON) {
		diagnostics_sort(table->output->diagnostics);
		json_warnings(&table->json, "warnings", table->output->diagnostics);
		json_close_object(&table->json);
	} else {
		grid_write_csv(&table->grid, table->output);
	}
	json_fini(&table->json);
	grid_fini(&table->grid);
	vector_fini(&table->line);
	vector_fini(&table->lists);
	text_fini(&table->folded);
	text_fini(&table->value);
	free(table);
}

void table_declare(struct table *table, const char *name)
{
	grid_column(&table->grid, name);
}

void table_fix_columns(struct table *table)
{
	table->has_fixed_columns = true;
}

/** Returns whether the format is JSON, and so whether the value is now the caller's to write. */
static bool add_key(struct table *table, const char *name)
{
	if (table->format == TABLE_JSON && name)
		json_string(&table->json, name);
	return table->format == TABLE_JSON;
}

static void add_flat(struct table *table, const char *name, const char *text, bool is_number)
{
	if (!table->unspread_lists) {
		vector_push(&table->line, grid_cell(&table->grid, name ?: "", text, is_number));
	} else if (*text && vector_last(&table->lists).kind == TABLE_FOLDS) {
		text_add(&table->folded, table->folded.count ? table->separator : "");
		text_add(&table->folded, text);
		table->separator = name ? " " : "; ";
	}
}

void table_open_list(struct table *table, const char *name, enum table_list kind)
{
	if (add_key(table, name)) {
		json_open_array(&table->json);
		return;
	}
	if (table->unspread_lists && kind != TABLE_JSON_ONLY)
		kind = vector_last(&table->lists).kind;
	if (kind != TABLE_SPREADS)
		table->unspread_lists++;
	else if (table->lists.count)
		vector_last(&table->lists).has_spread = true;
	vector_push(&table->lists, (struct open_list){ .kind = kind, .name = name });
}

void table_close_list(struct table *table)
{
	if (table->format == TABLE_JSON) {
		json_close_array(&table->json);
		return;
	}

	struct open_list list = vector_pop(&table->lists);

	if (list.kind == TABLE_SPREADS || --table->unspread_lists)
		return;
	if (list.kind == TABLE_FOLDS)
		add_flat(table, list.name, text_string(&table->folded), false);
	table->folded.count = 0;
}

void table_open_record(struct table *table)
{
	if (table->format == TABLE_JSON) {
		json_open_object(&table->json);
		return;
	}
	vector_last(&table->lists).cells_before = table->line.count;
	vector_last(&table->lists).has_spread = false;
	table->separator = "; ";
}

void table_close_record(struct table *table)
{
	if (table->format == TABLE_JSON) {
		json_close_object(&table->json);
		output_drain(table->output);
	} else if (!table->unspread_lists) {
		if (!vector_last(&table->lists).has_spread)
			grid_add_line(&table->grid, table->line.items, table->line.count);
		table->line.count = vector_last(&table->lists).cells_before;
		if (table->has_fixed_columns && !table->line.count &&
		    table->grid.line_ends.count >= LINES_KEPT)
			grid_flush_csv(&table->grid, table->output);
	}
}

void table_string(struct table *table, const char *name, const char *string)
{
	if (add_key(table, name))
		json_string(&table->json, string);
	else
		add_flat(table, name, string ?: "", false);
}

PRINTF_LIKE(3, 4)
static void add_number(struct table *table, const char *name, const char *format, ...)
{
	va_list args;

	table->value.count = 0;
	va_start(args, format);
	text_vprintf(&table->value, format, args);
	va_end(args);
	add_flat(table, name, text_string(&table->value), true);
}

void table_address(struct table *table, const char *name, uint64_t address)
{
	AUTO_FREE char *text = xasprintf("0x%" PRIx64, address);

	table_string(table, name, text);
}

void table_count(struct table *table, const char *name, uint64_t number)
{
	if (add_key(table, name))
		json_unsigned(&table->json, number);
	else
		add_number(table, name, "%" PRIu64, number);
}

void table_signed(struct table *table, const char *name, int64_t number)
{
	if (add_key(table, name))
		json_signed(&table->json, number);
	else
		add_number(table, name, "%" PRId64, number);
}

void table_real(struct table *table, const char *name, double number, int decimals)
{
	double scale = pow(10, decimals);

	if (add_key(table, name))
		json_real(&table->json, round(number * scale) / scale + 0.0);  // which is never -0
	else if (isfinite(number))
		add_number(table, name, "%.*f", decimals, number);
	else
		add_flat(table, name, "", true);
}

void table_bool(struct table *table, const char *name, bool truth)
{
	if (add_key(table, name))
		json_bool(&table->json, truth);
	else
		add_flat(table, name, truth ? "true" : "false", false);
}

void table_percent(struct table *table, const char *name, uint64_t part, uint64_t whole)
{
	table_real(table, name, quantity_percent(part, whole), 4);
}
