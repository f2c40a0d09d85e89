/** The tracepoints that a feature reads, as a table of names and fields, found in a recording. */
#pragma once

#include "util/tracepoint/tracepoints.h"

#define TRACEPOINTS_NEED "which needs root, or kernel.perf_event_paranoid=-1 and a readable tracefs"

enum {
	TRACE_ROW_FIELDS = 6
};

struct trace_row {
	const char *name;
	const char *numbers[TRACE_ROW_FIELDS], *strings[2];  // an event that lacks one is not read
};

struct trace_match {
	uint32_t row;
	const struct trace_format *format;  // NULL if the event is not read
	const struct trace_field *numbers[TRACE_ROW_FIELDS], *strings[2];
};

struct trace_table {
	struct tracepoints *decoder;
	VECTOR(struct trace_match) of_event;
	uint32_t recorded, sampled;  // a bit for each row that has an event; and one with samples
};

/** What a sample says. Its strings borrow from the sample, and have no NUL. */
struct trace_values {
	uint32_t row;
	uint64_t numbers[TRACE_ROW_FIELDS];
	struct interned strings[2];
};

/** If a tracepoint was recorded twice, only the first event that has samples is read. */
void trace_table_init(struct trace_table *table, const struct recording *recording,
		      const struct trace_row *rows, size_t count);
void trace_table_fini(struct trace_table *table);

/** False if the sample is of no row, or is damaged. Any thread may call. */
bool trace_table_read(const struct trace_table *table, const struct sample *sample,
		      struct trace_values *values);
