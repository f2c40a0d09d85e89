/**
 * The typed fields of a tracepoint. Find a field by name once, then read it from each sample:
 *
 *	const struct trace_format *format = tracepoints_format(decoder, event);
 *	const struct trace_field *next_pid = format ? trace_format_find(format, "next_pid") : NULL;
 *	...
 *	if (trace_format_fits(format, sample))
 *		pid = trace_field_number(next_pid, sample);
 *
 * A format never changes, so any thread may use it. The readers trust that the sample fits.
 */
#pragma once

#include "util/base/text.h"
#include "util/records/record.h"

enum trace_field_kind {
	TRACE_INTEGER,
	TRACE_STRING,
	TRACE_ARRAY,  // of integers; also the bytes of anything else
};

enum trace_field_place {
	TRACE_IN_PLACE,	 // with a size of 0, it runs to the end of the sample
	TRACE_DATA_LOC,	 // it holds the length of the value, and its offset in the sample
	TRACE_REL_LOC,	 // the same, but the offset counts from the field's end
};

struct trace_field {
	const char *name;
	enum trace_field_kind kind;
	enum trace_field_place place;
	uint32_t offset, size;
	uint8_t item_size;  // of the integer, or of each in the array: 1, 2, 4 or 8
	bool is_signed, is_pointer;
	bool is_common;	 // every tracepoint begins with it
	bool swap;
};

struct trace_format {
	uint16_t id;
	bool swap;
	VECTOR(struct trace_field) fields;
};

struct tep_event;

/** Borrows the names of @event. */
void trace_format_init(struct trace_format *format, const struct tep_event *event, bool swap);
void trace_format_fini(struct trace_format *format);

/** NULL if there is no such field. */
const struct trace_field *trace_format_find(const struct trace_format *format, const char *name);

/** Whether @sample is of this format, and holds all that it describes. */
bool trace_format_fits(const struct trace_format *format, const struct sample *sample);

/** The low @bits of @value, from 1 to 64, as a signed number. */
static inline uint64_t trace_sign_extend(uint64_t value, unsigned bits)
{
	return (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
}

/** The number of integers in an array. */
size_t trace_field_count(const struct trace_field *field, const struct sample *sample);

/** Where the field's value lies in the sample, in the recording's byte order. */
const uint8_t *trace_field_bytes(const struct trace_field *field, const struct sample *sample);

/** An integer of an array, with its sign extended if it has one. @index is below the count. */
uint64_t trace_field_item(const struct trace_field *field, const struct sample *sample,
			  size_t index);

static inline uint64_t trace_field_number(const struct trace_field *field,
					  const struct sample *sample)
{
	return trace_field_item(field, sample, 0);
}

/** Adds a string as it is, a pointer in hex, an integer in decimal, or an array as [1, 2]. */
void trace_field_add_text(const struct trace_field *field, const struct sample *sample,
			  struct text *text);
