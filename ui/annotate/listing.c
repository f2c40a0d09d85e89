#include "ui/annotate/listing.h"

#include <inttypes.h>

#include "ui/write/colour.h"
#include "ui/write/short_name.h"

enum {
	CONTEXT_LINES = 3,
	TAB_WIDTH = 8,
	CELL_WIDTH = 8,
	PERIOD_WIDTH = 14,
};

/** Adds the lines of @row's instruction from the first level at which they differ from @previous.
 */
static void add_places(struct listing *listing, struct listing_row row,
		       const struct instruction *previous)
{
	const struct annotated_place *places = row.instruction->places;
	size_t count = row.instruction->place_count, level = 0;

	while (previous && level < count && level < previous->place_count &&
	       places[level].line == previous->places[level].line &&
	       places[level].function == previous->places[level].function)
		level++;
	// Back from an inlined call, the line that made it is shown again.
	if (level && level == count && previous->place_count > count)
		level--;
	row.kind = LISTING_PLACE;
	for (row.level = level; row.level < count; row.level++)
		vector_push(listing, row);
}

void listing_add_instructions(struct listing *listing, const struct annotation *annotation,
			      bool with_places)
{
	const struct instruction *all = annotation->instructions.items;
	const struct loop *lanes[MAX_LANES] = { 0 };
	size_t next_loop = 0;
	unsigned open_lanes = 0;

	for (size_t i = 0; i < annotation->instructions.count; i++) {
		struct listing_row row = { .instruction = &all[i], .open_lanes = open_lanes };

		if (with_places)
			add_places(listing, row, i ? &all[i - 1] : NULL);
		for (unsigned lane = 0; lane < annotation->lane_count; lane++)
			if (lanes[lane] && lanes[lane]->tail == i) {
				row.turn = lanes[lane];
				open_lanes &= ~(1U << lane);
			}
		if (next_loop < annotation->loops.count &&
		    annotation->loops.items[next_loop].head == i) {
			row.turn = &annotation->loops.items[next_loop++];
			lanes[row.turn->lane] = row.turn;
			open_lanes |= 1U << row.turn->lane;
		}
		row.open_lanes |= open_lanes;
		row.weights = all[i].weights;
		vector_push(listing, row);
	}
}

/** The lines of @line's file from @first to before @end, as far as it has them. */
static void add_context(struct listing *listing, const struct annotated_line *line, uint64_t first,
			uint64_t end)
{
	for (uint64_t number = first; number < end && source_file_line(line->source, number);
	     number++)
		vector_push(listing,
			    (struct listing_row){ LISTING_SOURCE, .line = line, .number = number });
}

/** The function's own file gets @own_context lines around each that has code. */
static void add_files(struct listing *listing, const struct annotation *annotation,
		      uint64_t own_context)
{
	struct annotated_line *const *lines = annotation->lines.items;
	size_t count = annotation->lines.count;
	uint64_t unlisted = 1;

	for (size_t i = 0; i < count; i++) {
		const struct annotated_line *line = lines[i];
		uint64_t context = line->file == lines[0]->file ? own_context : CONTEXT_LINES;
		uint64_t first = line->line > context ? line->line - context : 1;
		uint64_t end = (uint64_t)line->line + 1 + context;

		if (!i || lines[i - 1]->file != line->file) {
			vector_push(listing, (struct listing_row){ LISTING_FILE, .line = line });
			unlisted = 1;
		} else if (first > unlisted && line->source->path) {
			vector_push(listing, (struct listing_row){ LISTING_GAP, .line = line });
		}
		if (i + 1 < count && lines[i + 1]->file == line->file && lines[i + 1]->line < end)
			end = lines[i + 1]->line;
		add_context(listing, line, max_u64(first, unlisted), line->line);
		vector_push(listing, (struct listing_row){ LISTING_SOURCE, line->weights,
							   .line = line, .number = line->line });
		add_context(listing, line, (uint64_t)line->line + 1, end);
		unlisted = end;
	}
}

void listing_add_source(struct listing *listing, const struct annotation *annotation)
{
	add_files(listing, annotation, CONTEXT_LINES);
}

void listing_add_whole_source(struct listing *listing, const struct annotation *annotation)
{
	add_files(listing, annotation, UINT32_MAX);
}

void listing_write_cell(struct text *text, const struct annotation *annotation,
			const struct annotation_style *style, const struct weight *weights,
			size_t column)
{
	int width = style->shows_period ? PERIOD_WIDTH : CELL_WIDTH;

	if (!weights || !weights[column].samples)
		text_repeat(text, ' ', width);
	else if (style->shows_period)
		text_add_decimal(text, weights[column].period, width, ' ');
	else if (style->shows_samples)
		text_add_decimal(text, weights[column].samples, width, ' ');
	else
		colour_add_percent(text, weights[column].period, annotation->weights[column].period,
				   width - 1, style->colour);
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

void listing_write_line(struct text *text, const struct annotated_line *line)
{
	const char *source = source_file_line(line->source, line->line) ?: "";

	text_add_visible(text, base_name(line->file));
	text_printf(text, ":%" PRIu32 "  ", line->line);
	add_source(text, source + strspn(source, " \t"));
}

static void write_instruction(struct text *text, const struct annotation_style *style,
			      const struct instruction *instruction)
{
	text_printf(text, "    %" PRIx64 ":  %s", instruction->address, instruction->text);
	if (instruction->target_name) {
		text_add(text, " <");
		add_name(text, style, instruction->target_name);
		text_add_char(text, '>');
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
	listing_write_line(text, place->line);
}

void listing_write_words(struct text *text, const struct annotation_style *style,
			 const struct listing_row *row)
{
	switch (row->kind) {
	case LISTING_INSTRUCTION:
		write_instruction(text, style, row->instruction);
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
		break;
	}
}
