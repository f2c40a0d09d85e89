#include "ui/annotate/listing.h"

enum {
	CONTEXT_LINES = 3,
	FOLD_CONTEXT = 8,  // rows on either side of one with samples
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

static bool has_samples(const struct annotation *annotation, const struct listing_row *row)
{
	for (size_t i = 0; row->weights && i < annotation->hot->events.count; i++)
		if (annotation_totals(annotation, row->weights)[i].samples)
			return true;
	return false;
}

/** Adds a gap for the rows from @first to before @end, and says again where the code is from. */
static void add_gap(struct listing *folded, const struct listing *listing, size_t first, size_t end)
{
	const struct listing_row *rows = listing->items;
	struct listing_row gap = { LISTING_GAP, .instruction = rows[first].instruction };
	bool has_places = false;

	for (size_t i = first; i < end; i++) {
		gap.number += rows[i].kind == LISTING_INSTRUCTION || rows[i].kind == LISTING_SOURCE;
		has_places |= rows[i].kind == LISTING_PLACE;
	}
	vector_push(folded, gap);
	if (has_places && end < listing->count)
		add_places(folded,
			   (struct listing_row){ .instruction = rows[end].instruction,
						 .open_lanes = rows[end].open_lanes },
			   NULL);
}

void listing_fold(struct listing *listing, const struct annotation *annotation)
{
	const struct listing_row *rows = listing->items;
	struct listing folded = { 0 };

	for (size_t first = 0, end; first < listing->count; first = end + 1) {
		for (end = first; end < listing->count && rows[end].kind != LISTING_FILE; end++)
			if (has_samples(annotation, &rows[end]))
				break;
		if (end - first > 3 * FOLD_CONTEXT) {
			size_t resumed = end < listing->count ? end - FOLD_CONTEXT : end;

			while (resumed < end && rows[resumed].kind == LISTING_PLACE)
				resumed++;
			vector_extend(&folded, rows + first, FOLD_CONTEXT);
			while (vector_last(&folded).kind == LISTING_PLACE && folded.count > 1)
				folded.count--;
			add_gap(&folded, listing, first + FOLD_CONTEXT, resumed);
			first = resumed;
		}
		vector_extend(&folded, rows + first, min_u64(end + 1, listing->count) - first);
	}
	vector_fini(listing);
	*listing = folded;
}
