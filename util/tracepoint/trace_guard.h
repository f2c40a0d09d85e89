/**
 * What must hold of a sample for libtraceevent to print it safely. The library divides by, indexes
 * with, and takes lengths and widths from whatever a print format computes.
 */
#pragma once

#include "util/tracepoint/trace_fields.h"

struct tep_print_arg;

enum {
	/** The library reads no further than this into a payload that the guard admits. */
	TRACE_REACH = 1 << 18
};

/** The expression's value must lie in this range. */
struct trace_condition {
	const struct tep_print_arg *expression;
	uint64_t least, most;
};

struct trace_guard {
	VECTOR_FIELDS(struct trace_condition);
};

/** Borrows from @event. False if its print format is safe for no sample. */
bool trace_guard_init(struct trace_guard *guard, const struct tep_event *event);

/** @sample fits @format. */
bool trace_guard_admits(const struct trace_guard *guard, const struct trace_format *format,
			const struct sample *sample);
