/** The words of a listing's rows. */
#include <inttypes.h>

#include "ui/annotate/listing.h"
#include "ui/write/colour.h"
#include "ui/write/short_name.h"

enum {
	TAB_WIDTH = 8,
	CELL_WIDTH = 8,
	PERIOD_WIDTH = 14,
	BYTES_WIDTH = 24,
	LABEL_WIDTH = 6,
};

void listing_write_cell(struct text *text, const struct annotation *annotation,
			const struct annotation_style *style, const struct weight *weights,
			size_t column)
{
	int width = style->shows_period ? PERIOD_WIDTH : CELL_WIDTH;
	struct weight whole =
		style->is_global
			? hot_event_total(annotation->hot, column % annotation->hot->events.count)
			: annotation->weights[column];

	if (!weights || !weights[column].samples)
		text_repeat(text, ' ', width);
	else if (style->shows_period)
		text_add_decimal(text, weights[column].period, width, ' ');
	else if (style->shows_samples)
		text_add_decimal(text, weights[column].samples, width, ' ');
	else if (style->by_samples)
		colour_add_percent(text, weights[column].samples, whole.samples, width - 1,
				   style->colour);
	else
		colour_add_percent(text, weights[column].period, whole.period, width - 1,
				   style->colour);
	text_add_char(text, ' ');
}

void listing_write_lanes(struct text *text, const struct annotation *annotation,
			 const struct listing_row *row)
{
	const struct loop *turn = row->turn;

	if (!row->instruction || !annotation->lane_count)
		return;
	for (unsigned lane = 0; lane < annotation->lane_count; lane++) {
		const char *filler = turn && lane >= turn->lane ? "-" : " ";

		text_add(text, turn && lane == turn->lane    ? "+"
			       : row->open_lanes >> lane & 1 ? "|"
							     : filler);
		text_add(text, filler);
	}
	text_add(text, !turn								 ? "  "
		       : row->instruction == &annotation->instructions.items[turn->head] ? "> "
											 : "- ");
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

static void add_name(struct text *text, const struct annotation_style *style, const char *name)
{
	AUTO(text_fini) struct text scratch = { 0 };

	text_add_visible(text, style->full_names ? name : short_name(name, &scratch));
}

static void add_position(struct text *text, const struct annotation_style *style,
			 const struct annotated_line *line)
{
	text_add_visible(text, style->full_paths ? line->file : base_name(line->file));
	text_printf(text, ":%" PRIu32, line->line);
}

void listing_write_line(struct text *text, const struct annotation_style *style,
			const struct annotated_line *line)
{
	const char *source = source_file_line(line->source, line->line) ?: "";

	add_position(text, style, line);
	text_add(text, "  ");
	if (!style->hides_source)
		add_source(text, source + strspn(source, " \t"));
}

static void add_bytes(struct text *text, const struct instruction *instruction)
{
	for (size_t i = 0; i < instruction->size; i++)
		text_printf(text, "%02x ", instruction->bytes[i]);
	text_repeat(text, ' ', BYTES_WIDTH - 3 * (ptrdiff_t)instruction->size);
}

static void add_label(struct text *text, const struct annotation *annotation,
		      const struct instruction *instruction)
{
	if (instruction->is_target)
		text_printf(text, "%*" PRIx64 ": ", LABEL_WIDTH,
			    instruction->address - annotation->instructions.items->address);
	else
		text_repeat(text, ' ', LABEL_WIDTH + 2);
	text_add(text, !instruction->branch			    ? "  "
		       : instruction->branch == BRANCH_CALL	    ? "→ "
		       : instruction->target > instruction->address ? "↓ "
								    : "↑ ");
}

static void write_instruction(struct text *text, const struct annotation *annotation,
			      const struct annotation_style *style,
			      const struct instruction *instruction)
{
	if (style->is_compact)
		add_label(text, annotation, instruction);
	else
		text_printf(text, "    %" PRIx64 ":  ", instruction->address);
	if (style->shows_bytes)
		add_bytes(text, instruction);
	text_add(text, instruction->text);
	if (instruction->target_name) {
		text_add(text, " <");
		add_name(text, style, instruction->target_name);
		text_add_char(text, '>');
	}
	if (style->names_lines && instruction->place_count && instruction->counted) {
		text_add(text, "  // ");
		add_position(text, style, instruction->places[instruction->place_count - 1].line);
	}
}

static void write_place(struct text *text, const struct annotation_style *style,
			const struct annotated_place *place, size_t level)
{
	text_repeat(text, ' ', (ptrdiff_t)level * 2);
	if (level) {
		add_name(text, style, place->function ?: "[unknown]");
		text_add(text, " (inlined) ");
	}
	listing_write_line(text, style, place->line);
}

void listing_write_words(struct text *text, const struct annotation *annotation,
			 const struct annotation_style *style, const struct listing_row *row)
{
	switch (row->kind) {
	case LISTING_INSTRUCTION:
		write_instruction(text, annotation, style, row->instruction);
		break;
	case LISTING_PLACE:
		write_place(text, style, &row->instruction->places[row->level], row->level);
		break;
	case LISTING_FILE:
		text_add_visible(text, row->line->source->path ?: row->line->file);
		break;
	case LISTING_SOURCE:
		text_printf(text, "%5" PRIu64 "  ", row->number);
		add_source(text, source_file_line(row->line->source, row->number));
		break;
	case LISTING_GAP:
		text_add(text, "  ...");
		if (row->number)
			text_printf(text, " %" PRIu64 " %s%s without samples", row->number,
				    row->instruction ? "instruction" : "line",
				    text_plural(row->number));
		break;
	}
}
