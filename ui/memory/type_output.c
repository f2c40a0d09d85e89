#include "ui/memory/type_output.h"

#include <inttypes.h>

#include "ui/write/colour.h"

enum {
	INDENT = 4,
	PLACE_WIDTH = 24,  // of the offset and the size, with their gaps
};

static int column_width(struct type_style style)
{
	return style.shows_period ? 11 : 7;
}

static const char *event_name(const struct type_profile *types, size_t column)
{
	return types->profile->events.items[types->events.items[column]].name;
}

static void add_heading(const struct type_profile *types, const struct hot_type *type,
			struct type_style style, struct text *text)
{
	size_t columns = types->events.count;
	uint64_t samples = 0;

	for (size_t i = 0; i < columns; i++)
		samples += type->samples.items[i].samples;
	text_add(text, "Annotate type: '");
	text_add_visible(text, type->type->name);
	text_add(text, "' in ");
	text_add_visible(text, type->dso->path);
	text_printf(text, " (%" PRIu64 " samples):\n", samples);
	for (size_t i = 0; columns > 1 && i < columns; i++) {
		text_printf(text, " event[%zu] = ", i);
		text_add_visible(text, event_name(types, i));
		text_add_char(text, '\n');
	}
	text_repeat(text, '=', 76);
	text_printf(text, "\n%*s %10s %10s  field\n", (column_width(style) + 1) * (int)columns,
		    style.shows_period	  ? "Period"
		    : style.shows_samples ? "Samples"
					  : "Percent",
		    "offset", "size");
}

static const char *colour_of(double percent)
{
	return percent >= 5 ? COLOUR_RED : percent > 0.5 ? COLOUR_GREEN : NULL;
}

static void add_row(const struct type_profile *types, const struct hot_type *type,
		    const struct type_row *row, struct type_style style, struct text *text)
{
	for (size_t i = 0; i < types->events.count; i++) {
		struct weight weight = hot_type_weight(type, row, i);
		double percent =
			100 * (double)weight.period / (double)(type->samples.items[i].period ?: 1);
		const char *colour = style.colour ? colour_of(percent) : NULL;

		text_add(text, colour ?: "");
		if (style.shows_period || style.shows_samples)
			text_printf(text, " %*" PRIu64, column_width(style),
				    style.shows_period ? weight.period : weight.samples);
		else
			text_printf(text, " %7.2f", percent);
		text_add(text, colour ? COLOUR_OFF : "");
	}
	text_printf(text, " %#10" PRIx64 " %#10" PRIx64 "  %*s", row->offset, row->size,
		    INDENT * (int)row->depth, "");
	text_add_visible(text, row->type_name);
	text_add_char(text, '\t');
	text_add_visible(text, row->name ?: "");
	text_add(text, row->has_members ? " {\n" : ";\n");
}

void type_text_write(const struct type_profile *types, struct type_style style,
		     struct output *output)
{
	struct text *text = &output->text;
	int margin = (column_width(style) + 1) * (int)types->events.count + PLACE_WIDTH;

	vector_each(type, &types->types) {
		add_heading(types, type, style, text);
		vector_each(row, &type->rows) {
			unsigned next_depth = row == &vector_last(&type->rows) ? 0 : row[1].depth;

			add_row(types, type, row, style, text);
			for (unsigned depth = row->depth; depth > next_depth; depth--)
				text_printf(text, "%*s};\n", margin + INDENT * (int)(depth - 1),
					    "");
			output_drain(output);
		}
		text_add_char(text, '\n');
	}
}

static void add_member(struct table *table, const struct type_profile *types,
		       const struct hot_type *type, const struct type_row *row)
{
	table_open_record(table);
	table_count(table, "depth", row->depth);
	table_count(table, "offset", row->offset);
	table_count(table, "size", row->size);
	table_string(table, "member_type", row->type_name);
	table_string(table, "member", row->name);
	table_open_list(table, "events", TABLE_SPREADS);
	for (size_t i = 0; i < types->events.count; i++) {
		struct weight weight = hot_type_weight(type, row, i);

		table_open_record(table);
		table_string(table, "event", event_name(types, i));
		table_count(table, "samples", weight.samples);
		table_count(table, "period", weight.period);
		table_percent(table, "percent", weight.period, type->samples.items[i].period);
		table_percent(table, "total_percent", weight.period, types->totals.items[i].period);
		table_close_record(table);
	}
	table_close_list(table);
	table_close_record(table);
}

void type_table_write(const struct type_profile *types, enum table_format format,
		      struct output *output)
{
	static const char *const columns[] = {
		"type",	  "dso",   "depth",   "offset", "size",	   "member_type",
		"member", "event", "samples", "period", "percent", "total_percent"
	};
	struct table *table = table_new(format, output);

	for (size_t i = 0; i < ARRAY_LEN(columns); i++)
		table_declare(table, columns[i]);
	table_open_list(table, "outcomes", TABLE_JSON_ONLY);
	for (enum access_outcome outcome = 0; outcome < DATA_OUTCOMES; outcome++) {
		table_open_record(table);
		table_string(table, "outcome", data_outcome_code(outcome));
		table_count(table, "samples", types->outcomes[outcome]);
		table_close_record(table);
	}
	table_close_list(table);
	table_open_list(table, "types", TABLE_SPREADS);
	vector_each(type, &types->types) {
		table_open_record(table);
		table_string(table, "type", type->type->name);
		table_string(table, "dso", type->dso->name);
		table_open_list(table, "members", TABLE_SPREADS);
		vector_each(row, &type->rows)
			add_member(table, types, type, row);
		table_close_list(table);
		table_close_record(table);
	}
	table_close_list(table);
	table_finish(table);
}
