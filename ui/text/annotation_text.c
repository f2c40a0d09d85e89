#include "ui/text/annotation_text.h"

#include <inttypes.h>

#include "ui/text/colour.h"
#include "ui/text/short_name.h"

enum {
	HOT_LINES = 5,
	CONTEXT_LINES = 3,
	TAB_WIDTH = 8,
	CELL_WIDTH = 8,
	PERIOD_WIDTH = 14,
};

struct printer {
	const struct annotation *annotation;
	const struct annotation_style *style;
	struct output *output;
	struct text *text;
	const struct loop *lanes[MAX_LANES];  // the loops that are open
};

static void end_line(const struct printer *printer)
{
	while (printer->text->count && vector_last(printer->text) == ' ')
		printer->text->count--;
	text_add_char(printer->text, '\n');
	output_drain(printer->output);
}

/** A cell for each event, which is blank if it has no samples or @weights is NULL. */
static void add_cells(const struct printer *printer, const struct weight *weights)
{
	const struct annotation *annotation = printer->annotation;
	const struct annotation_style *style = printer->style;
	int width = style->shows_period ? PERIOD_WIDTH : CELL_WIDTH;

	for (size_t i = 0; i < annotation->hot->events.count; i++) {
		if (!weights || !weights[i].samples)
			text_repeat(printer->text, ' ', width);
		else if (style->shows_period)
			text_add_decimal(printer->text, weights[i].period, width, ' ');
		else if (style->shows_samples)
			text_add_decimal(printer->text, weights[i].samples, width, ' ');
		else
			colour_add_percent(printer->text, weights[i].period,
					   annotation->weights[i].period, width - 1, style->colour);
		text_add_char(printer->text, ' ');
	}
	text_add(printer->text, ": ");
}

/** Tabs become spaces. */
static void add_source(struct text *text, const char *source)
{
	size_t column = 0;

	while (source && *source) {
		size_t length = strcspn(source, "\t"), start = text->count;
		AUTO_FREE char *piece = xstrndup(source, length);

		text_add_visible(text, piece);
		column += text_columns(text->items + start, text->count - start);
		source += length;
		if (*source) {
			text_repeat(text, ' ', (ptrdiff_t)(TAB_WIDTH - column % TAB_WIDTH));
			column = 0;
			source++;
		}
	}
}

static void add_name(const struct printer *printer, const char *name)
{
	AUTO(text_fini) struct text scratch = { 0 };

	text_add_visible(printer->text,
			 printer->style->full_names ? name : short_name(name, &scratch));
}

static void add_line(struct text *text, const struct annotated_line *line)
{
	const char *source = source_file_line(line->source, line->line) ?: "";

	text_add_visible(text, base_name(line->file));
	text_printf(text, ":%" PRIu32 "  ", line->line);
	add_source(text, source + strspn(source, " \t"));
}

static void write_heading(const struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	const struct hot_functions *hot = annotation->hot;
	struct text *text = printer->text;

	text_add(text, "# ");
	text_add_visible(text, annotation->function->name);
	text_add(text, " in ");
	text_add_visible(text, annotation_dso(annotation)->path);
	end_line(printer);
	for (size_t i = 0; i < hot->events.count; i++) {
		struct weight weight = annotation->weights[i];

		text_add(text, "# ");
		if (hot->events.count > 1)
			text_printf(text, "Column %zu: ", i + 1);
		text_printf(text, "%" PRIu64 " sample%s, ", weight.samples,
			    weight.samples == 1 ? "" : "s");
		colour_add_percent(text, weight.period, hot_event_total(hot, i).period, 0, false);
		text_add(text, " of ");
		text_add_visible(text, hot_event_name(hot, i));
		end_line(printer);
	}
	if (annotation->hot_lines.count)
		text_add(text, "\n# Hottest lines\n");
	for (size_t i = 0; i < annotation->hot_lines.count && i < HOT_LINES; i++) {
		add_cells(printer, annotation->hot_lines.items[i]->weights);
		add_line(text, annotation->hot_lines.items[i]);
		end_line(printer);
	}
}

/** @turn is the loop that begins or ends on this row, or NULL; @tip ends its arrow. */
static void add_lanes(const struct printer *printer, const struct loop *turn, char tip)
{
	unsigned count = printer->annotation->lane_count;

	for (unsigned lane = 0; lane < count; lane++) {
		bool is_crossed = turn && lane >= turn->lane;
		const struct loop *loop = printer->lanes[lane];

		text_add(printer->text, !loop	       ? (is_crossed ? "-" : " ")
					: loop == turn ? "+"
						       : "|");
		text_add(printer->text, is_crossed ? "-" : " ");
	}
	if (count)
		text_printf(printer->text, "%c ", turn ? tip : ' ');
}

/** Writes the lines of @instruction from the first level at which they differ from @previous. */
static void write_places(const struct printer *printer, const struct instruction *instruction,
			 const struct instruction *previous)
{
	const struct annotated_place *places = instruction->places;
	size_t count = instruction->place_count, level = 0;

	while (previous && level < count && level < previous->place_count &&
	       places[level].line == previous->places[level].line &&
	       places[level].function == previous->places[level].function)
		level++;
	// Back from an inlined call, the line that made it is shown again.
	if (level && level == count && previous->place_count > count)
		level--;
	for (; level < count; level++) {
		add_cells(printer, NULL);
		add_lanes(printer, NULL, 0);
		text_repeat(printer->text, ' ', (ptrdiff_t)level * 2);
		if (level) {
			add_name(printer, places[level].function ?: "[unknown]");
			text_add(printer->text, " (inlined) ");
		}
		add_line(printer->text, places[level].line);
		end_line(printer);
	}
}

static void write_instruction(const struct printer *printer, const struct instruction *instruction,
			      const struct loop *turn, char tip)
{
	add_cells(printer, instruction->weights);
	add_lanes(printer, turn, tip);
	text_printf(printer->text, "    %" PRIx64 ":  %s", instruction->address, instruction->text);
	if (instruction->target_name) {
		text_add(printer->text, " <");
		add_name(printer, instruction->target_name);
		text_add_char(printer->text, '>');
	}
	end_line(printer);
}

static void write_instructions(struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	const struct instruction *all = annotation->instructions.items;
	size_t next_loop = 0;

	text_add(printer->text, "\n# Instructions\n");
	for (size_t i = 0; i < annotation->instructions.count; i++) {
		const struct loop *opened = NULL, *closed = NULL;

		write_places(printer, &all[i], i ? &all[i - 1] : NULL);
		for (unsigned lane = 0; lane < annotation->lane_count; lane++)
			if (printer->lanes[lane] && printer->lanes[lane]->tail == i)
				closed = printer->lanes[lane];
		if (next_loop < annotation->loops.count &&
		    annotation->loops.items[next_loop].head == i) {
			opened = &annotation->loops.items[next_loop++];
			printer->lanes[opened->lane] = opened;
		}
		write_instruction(printer, &all[i], opened ?: closed, opened ? '>' : '-');
		if (closed)
			printer->lanes[closed->lane] = NULL;
	}
}

static void write_source_row(const struct printer *printer, const struct source_file *source,
			     uint64_t line, const struct weight *weights)
{
	add_cells(printer, weights);
	text_printf(printer->text, "%5" PRIu64 "  ", line);
	add_source(printer->text, source_file_line(source, line));
	end_line(printer);
}

/** The lines from @first to before @end, as far as the file has them. */
static void write_context(const struct printer *printer, const struct source_file *source,
			  uint64_t first, uint64_t end)
{
	for (uint64_t line = first; line < end && source_file_line(source, line); line++)
		write_source_row(printer, source, line, NULL);
}

/** The lines that have code, file by file, with those around them. */
static void write_source(const struct printer *printer)
{
	struct annotated_line *const *lines = printer->annotation->lines.items;
	size_t count = printer->annotation->lines.count;
	uint64_t unwritten = 1;

	for (size_t i = 0; i < count; i++) {
		const struct annotated_line *line = lines[i];
		uint64_t first = line->line > CONTEXT_LINES ? line->line - CONTEXT_LINES : 1;
		uint64_t end = (uint64_t)line->line + 1 + CONTEXT_LINES;

		if (!i || lines[i - 1]->file != line->file) {
			text_add(printer->text, "\n# ");
			text_add_visible(printer->text, line->source->path ?: line->file);
			end_line(printer);
			unwritten = 1;
		} else if (first > unwritten && line->source->path) {
			add_cells(printer, NULL);
			text_add(printer->text, "  ...\n");
		}
		if (i + 1 < count && lines[i + 1]->file == line->file && lines[i + 1]->line < end)
			end = lines[i + 1]->line;
		write_context(printer, line->source, first > unwritten ? first : unwritten,
			      line->line);
		write_source_row(printer, line->source, line->line, line->weights);
		write_context(printer, line->source, (uint64_t)line->line + 1, end);
		unwritten = end;
	}
}

void annotation_text_write(const struct annotation *annotation,
			   const struct annotation_style *style, struct output *output)
{
	struct printer printer = { annotation, style, output, &output->text, { 0 } };

	write_heading(&printer);
	if (style->source_only || annotation->is_raw)
		write_source(&printer);
	if (!style->source_only)
		write_instructions(&printer);
	end_line(&printer);
}
