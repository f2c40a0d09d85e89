/** The tracepoints that a feature reads, as a table of names and fields, found in a recording. */
#pragma once

#include "util/tracepoint/tracepoints.h"

#define TRACEPOINTS_NEED "which needs root, or kernel.perf_event_paranoid=-1 and a readable tracefs"

enum {
	TRACE_ROW_FIELDS = 4
};

struct trace_row {
	const char *name;
	const char *numbers[TRACE_ROW_FIELDS], *strings[2];  // an event that lacks one is not read
};

/** Some bits of the word that ends where a field does. All sizes are thus read without a branch. */
struct trace_bits {
	uint32_t offset, shift;
	uint64_t mask;
};

struct trace_match {
	uint32_t row;
	const struct trace_format *format;  // NULL if the event is not read
	uint64_t least_size;
	bool has_fixed_strings;
	struct trace_bits numbers[TRACE_ROW_FIELDS];
	struct trace_extent {
		uint32_t offset, size;
	} fixed_strings[2];
	const struct trace_field *strings[2];
};

struct trace_table {
	struct tracepoints *decoder;
	VECTOR(struct trace_match) of_event;
	uint32_t recorded, sampled;  // a bit for each row that has an event; and one with samples
};

/** What a sample says. No sign is extended. A string is borrowed, and ends at any NUL that it has.
 */
struct trace_values {
	uint32_t row;
	uint64_t numbers[TRACE_ROW_FIELDS];
	struct interned strings[2];
};

/** If a tracepoint was recorded twice, only the first event that has samples is read. */
void trace_table_init(struct trace_table *table, const struct recording *recording,
		      const struct trace_row *rows, size_t count);
void trace_table_fini(struct trace_table *table);

/** For the next function: strings whose place each sample gives. */
bool trace_match_read_strings(const struct trace_match *match, const struct sample *sample,
			      struct trace_values *values);

/** False if the sample is of no row, or is damaged. Any thread may call. */
static inline bool trace_table_read(const struct trace_table *table, const struct sample *sample,
				    struct trace_values *values)
{
	const struct trace_match *match = &table->of_event.items[sample->head.event];

	if (!match->format || sample->raw_size < match->least_size ||
	    load_u16(sample->raw, match->format->swap) != match->format->id)
		return false;
	values->row = match->row;
#pragma GCC unroll 4
	for (size_t i = 0; i < TRACE_ROW_FIELDS; i++) {
		struct trace_bits bits = match->numbers[i];

		values->numbers[i] =
			load_u64(sample->raw + bits.offset, match->format->swap) >> bits.shift &
			bits.mask;
	}
	for (size_t i = 0; i < ARRAY_LEN(values->strings); i++)
		values->strings[i] =
			(struct interned){ sample->raw + match->fixed_strings[i].offset,
					   match->fixed_strings[i].size };
	return match->has_fixed_strings || trace_match_read_strings(match, sample, values);
}
