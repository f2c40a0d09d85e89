/**
 * A tracepoint's print format, compiled, if it only has plain integer and string conversions of
 * fields. libtraceevent calls printf for each piece of each sample, which is most of its time.
 *
 * The text is the library's, but that a `long` has the size of the recorded kernel's.
 */
#pragma once

#include "util/tracepoint/trace_fields.h"

/** Some text, and then a conversion. */
struct trace_piece {
	const char *text;
	size_t text_size;
	char conversion;  // d, i, u, x or s; 0 in the last piece
	char fill;
	uint8_t width, bits;
	struct trace_field field;
};

struct trace_template {
	VECTOR_FIELDS(struct trace_piece);
};

/** Leaves the template empty if the format is not that simple. It borrows from @event. */
void trace_template_init(struct trace_template *template, const struct tep_event *event,
			 const struct trace_format *format);

/** @sample fits the format. */
void trace_template_print(const struct trace_template *template, const struct sample *sample,
			  struct text *text);
