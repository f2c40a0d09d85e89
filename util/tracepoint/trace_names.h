/** The names that a tracepoint's print format gives to the values of its fields. */
#pragma once

#include "util/tracepoint/tracepoints.h"

struct trace_name {
	const char *field, *name;
	const char *delimiter;	// between flags, which add up; NULL if the value is one of a list
	uint64_t value;
};

DEFINE_VECTOR(trace_names, struct trace_name);

/** Adds those of @event, whose format is known. The strings last as long as @decoder. */
void trace_names_find(const struct tracepoints *decoder, uint32_t event, struct trace_names *names);
