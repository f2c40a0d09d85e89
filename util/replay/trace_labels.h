/**
 * Tracepoint payloads as labels. These are the names that a request can give:
 *
 *	trace		    the whole text
 *	trace.FIELD	    that field of any event
 *	trace.EVENT.FIELD   of the event with that whole name
 *
 * A field is an integer's word in the text where that has a `FIELD=word`, so that a state or flags
 * read as the kernel spells them. A name that ends in /raw takes no notice of the print format.
 */
#pragma once

#include "util/replay/locator.h"
#include "util/tracepoint/tracepoints.h"

#define TRACE_LABEL "trace"
#define TRACE_LABEL_RAW "/raw"

/**
 * Values are strings, since a field can be -1, and a number in one event but text in another.
 * Their first character is one of these.
 */
enum {
	TRACE_LABEL_NUMBER = '#',
	TRACE_LABEL_TEXT = '"'
};

struct trace_label {
	bool is_whole, is_raw;
	const struct trace_field **fields;  // for each event; NULL where it has none
};

/** One for each worker. Set the locator, zero the rest. */
struct trace_labels {
	struct locator *locator;
	VECTOR(struct trace_label) labels;
	struct tracepoints *decoder;
	struct text value;
};

/** A decoder that names kernel functions through @locator: see tracepoints_new(). */
struct tracepoints *trace_decoder_new(struct locator *locator);

/** Appends a label, unless @name is not of this kind. */
bool trace_labels_add(struct trace_labels *labels, const char *name);

/** The value of the label at @position, good until the next call; or NULL if there is none. */
const char *trace_labels_read(struct trace_labels *labels, size_t position,
			      const struct sample *sample);

void trace_labels_fini(struct trace_labels *labels);
