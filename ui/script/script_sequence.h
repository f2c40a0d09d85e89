/**
 * The parts of script's text that depend on the lines before. Workers format their batches side by
 * side, so they only note where such a part goes, and it is made when the batch is written.
 */
#pragma once

#include "ui/script/script_output.h"
#include "util/annotate/source_files.h"

enum insertion_kind {
	INSERT_DELTA,	// the time since the last of these
	INSERT_SOURCE,	// a frame's line of source, unless its thread was on that line before
	INSERT_OUTPUT,	// what follows goes there
};

struct insertion {
	size_t at;  // in the batch's text
	enum insertion_kind kind;
	union {
		uint64_t time_ns;
		struct output *output;
		struct {
			const struct frame_namer *namer;
			uint32_t frame;
			int32_t tid;
		} source;
	};
};

DEFINE_VECTOR(insertions, struct insertion);

/** Set the first two members and what the sources need, and zero the rest. */
struct script_sequence {
	const struct script_style *style;
	struct output *main_output;
	struct source_files sources;

	uint64_t last_ns;
	struct u64_map last_lines;  // the address of the text, by thread
};

/** Writes a batch, and empties @text and @insertions. */
void script_sequence_write(struct script_sequence *sequence, struct text *text,
			   struct insertions *insertions);
void script_sequence_fini(struct script_sequence *sequence);

/** Adds the point and the digits that follow the seconds. */
void script_add_fraction(const struct script_style *style, uint64_t time_ns, struct text *text);
void script_add_time(const struct script_style *style, uint64_t time_ns, struct text *text);
