/** An annotation as rows of instructions or of source, and the words of each row. */
#pragma once

#include "util/annotate/annotation.h"
#include "util/base/text.h"

struct annotation_style {
	bool shows_samples, shows_period;  // in place of percentages
	bool is_global;			   // percentages are of the event, and not of the function
	bool by_samples;		   // and not of periods
	bool source_only, hides_source;
	bool shows_bytes;
	bool names_lines;  // beside each instruction that has samples
	bool is_compact;   // only the targets of jumps have addresses, and those are offsets
	bool full_names, full_paths;
	bool colour, quiet;
	size_t most_rows;  // of printed text, beyond which cold stretches are folded
};

enum listing_kind {
	LISTING_INSTRUCTION,
	LISTING_PLACE,	// the line that the next instructions come from
	LISTING_FILE,
	LISTING_SOURCE,
	LISTING_GAP,  // stands for lines or instructions that are left out
};

struct listing_row {
	enum listing_kind kind;
	const struct weight *weights;  // or NULL

	// Of an instruction or a place.
	const struct instruction *instruction;
	size_t level;		  // among the instruction's places
	unsigned open_lanes;	  // a bit for each that a loop is in
	const struct loop *turn;  // that begins or ends here; or NULL

	// Of the others.
	const struct annotated_line *line;  // any in the file
	uint64_t number;		    // of the line; of a gap, how many it stands for, or 0
};

DEFINE_VECTOR(listing, struct listing_row);

void listing_add_instructions(struct listing *listing, const struct annotation *annotation,
			      bool with_places);

/** The lines that have code, file by file, with those around them. */
void listing_add_source(struct listing *listing, const struct annotation *annotation);

/** The same, but with every line of the function's own file. */
void listing_add_whole_source(struct listing *listing, const struct annotation *annotation);

/** Puts gaps in place of the long stretches that have no samples. */
void listing_fold(struct listing *listing, const struct annotation *annotation);

/** One for each event, and as many for the totals if the function has calls with samples. */
static inline size_t listing_column_count(const struct annotation *annotation)
{
	return annotation->hot->events.count * (annotation->has_calls ? 2 : 1);
}

/** The cell in @column, which is blank if it has no samples or @weights is NULL. */
void listing_write_cell(struct text *text, const struct annotation *annotation,
			const struct annotation_style *style, const struct weight *weights,
			size_t column);

/** The arrows of loops; nothing for a row of source. */
void listing_write_lanes(struct text *text, const struct annotation *annotation,
			 const struct listing_row *row);

/** What follows the cells and the lanes. */
void listing_write_words(struct text *text, const struct annotation *annotation,
			 const struct annotation_style *style, const struct listing_row *row);

/** As "FILE:LINE  SOURCE". */
void listing_write_line(struct text *text, const struct annotation_style *style,
			const struct annotated_line *line);
