/** An annotation as rows of instructions or of source, and the words of each row. */
#pragma once

#include "util/annotate/annotation.h"
#include "util/base/text.h"

struct annotation_style {
	bool shows_samples, shows_period;  // in place of percentages
	bool source_only;
	bool full_names;
	bool colour;
};

enum listing_kind {
	LISTING_INSTRUCTION,
	LISTING_PLACE,	// the line that the next instructions come from
	LISTING_FILE,
	LISTING_SOURCE,
	LISTING_GAP,  // stands for lines that are left out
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
	uint64_t number;
};

DEFINE_VECTOR(listing, struct listing_row);

void listing_add_instructions(struct listing *listing, const struct annotation *annotation,
			      bool with_places);

/** The lines that have code, file by file, with those around them. */
void listing_add_source(struct listing *listing, const struct annotation *annotation);

/** The same, but with every line of the function's own file. */
void listing_add_whole_source(struct listing *listing, const struct annotation *annotation);

/** The cell of the event in @column, which is blank if it has no samples or @weights is NULL. */
void listing_write_cell(struct text *text, const struct annotation *annotation,
			const struct annotation_style *style, const struct weight *weights,
			size_t column);

/** The arrows of loops; nothing for a row of source. */
void listing_write_lanes(struct text *text, const struct annotation *annotation,
			 const struct listing_row *row);

/** What follows the cells and the lanes. */
void listing_write_words(struct text *text, const struct annotation_style *style,
			 const struct listing_row *row);

/** As "FILE:LINE  SOURCE". */
void listing_write_line(struct text *text, const struct annotated_line *line);
