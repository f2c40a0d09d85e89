#include "ui/annotate/annotation_output.h"

/** A string, as not every reader of JSON keeps 64 bits of a number. */
/** The function's own weights are shares of their events, and all others of the function. */
static void write_costs(struct table *table, const struct annotation *annotation,
			const struct weight *weights)
{
	const struct hot_functions *hot = annotation->hot;
	const struct weight *totals = annotation_totals(annotation, weights);
	const struct weight *whole = annotation_totals(annotation, annotation->weights);
	bool is_whole = weights == annotation->weights;

	table_open_list(table, "costs", is_whole ? TABLE_JSON_ONLY : TABLE_SPREADS);
	for (size_t i = 0; i < hot->events.count; i++) {
		table_open_record(table);
		table_string(table, "event", hot_event_name(hot, i));
		table_count(table, "samples", weights[i].samples);
		table_count(table, "period", weights[i].period);
		table_percent(table, "percent", weights[i].period,
			      is_whole ? hot_event_total(hot, i).period
				       : annotation->weights[i].period);
		table_count(table, "children_samples", totals[i].samples);
		table_count(table, "children_period", totals[i].period);
		table_percent(table, "children_percent", totals[i].period,
			      is_whole ? hot_event_total(hot, i).period : whole[i].period);
		table_close_record(table);
	}
	table_close_list(table);
}

static void write_instruction(struct table *table, const struct annotation *annotation,
			      const struct instruction *instruction)
{
	table_open_record(table);
	table_address(table, "address", instruction->address);
	table_string(table, "text", instruction->text);
	if (instruction->branch)
		table_string(table, "branch", instruction->branch == BRANCH_CALL ? "call" : "jump");
	if (instruction->target)
		table_address(table, "target", instruction->target);
	if (instruction->target || instruction->target_name)
		table_string(table, "target_name", instruction->target_name);
	table_open_list(table, "source", TABLE_FOLDS);
	for (size_t i = 0; i < instruction->place_count; i++) {
		table_open_record(table);
		table_string(table, "function", instruction->places[i].function);
		table_string(table, "file", instruction->places[i].line->file);
		table_count(table, "line", instruction->places[i].line->line);
		table_close_record(table);
	}
	table_close_list(table);
	write_costs(table, annotation, instruction->weights);
	table_close_record(table);
}

static void write_line(struct table *table, const struct annotation *annotation,
		       const struct annotated_line *line)
{
	table_open_record(table);
	table_string(table, "file", line->file);
	table_count(table, "line", line->line);
	table_string(table, "text", source_file_line(line->source, line->line));
	write_costs(table, annotation, line->weights);
	table_close_record(table);
}

static void write_function(struct table *table, const struct annotation *annotation, bool by_line)
{
	table_open_record(table);
	table_string(table, "symbol", annotation->function->name);
	table_string(table, "dso", annotation_dso(annotation)->path);
	write_costs(table, annotation, annotation->weights);
	table_open_list(table, "lines", by_line ? TABLE_SPREADS : TABLE_JSON_ONLY);
	vector_each(line, &annotation->lines)
		write_line(table, annotation, *line);
	table_close_list(table);
	table_open_list(table, "instructions", by_line ? TABLE_JSON_ONLY : TABLE_SPREADS);
	vector_each(instruction, &annotation->instructions)
		write_instruction(table, annotation, instruction);
	table_close_list(table);
	table_close_record(table);
}

void annotation_table_write(const struct annotation *annotations, size_t count,
			    enum table_format format, bool by_line, struct output *output)
{
	struct table *table = table_new(format, output);

	table_open_list(table, "functions", TABLE_SPREADS);
	for (size_t i = 0; i < count; i++)
		write_function(table, &annotations[i], by_line);
	table_close_list(table);
	table_finish(table);
}
