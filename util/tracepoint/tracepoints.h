/**
 * The text and the fields of tracepoint samples, by libtraceevent from the formats in a recording.
 *
 * A decoder serves one thread at a time.
 */
#pragma once

#include "util/perfdata/recording.h"
#include "util/tracepoint/trace_fields.h"

struct tracepoints;

/** Names the kernel function at @address and gives its start, for %ps and %pS; or returns NULL. */
typedef const char *kernel_function_namer(void *context, uint64_t address, uint64_t *start);

/** @namer may be NULL. Returns NULL if the recording has no tracepoints. */
struct tracepoints *tracepoints_new(const struct recording *recording, kernel_function_namer *namer,
				    void *context);
void tracepoints_free(struct tracepoints *decoder);

/** NULL if the recording's @event is no tracepoint of a known format, or if @decoder is NULL. */
const struct trace_format *tracepoints_format(const struct tracepoints *decoder, uint32_t event);

/** The library's own form of an @event whose format is known. */
const struct tep_event *tracepoints_parsed(const struct tracepoints *decoder, uint32_t event);

/** One field in the library's words, good until the next call. @sample fits the field's format. */
const char *tracepoints_print_field(struct tracepoints *decoder, const struct trace_field *field,
				    const struct sample *sample);

/**
 * The sample as the kernel's own trace would print it, good until the next call. NULL if it is not
 * of a tracepoint whose format is known, or if @decoder is NULL.
 */
const char *tracepoints_print(struct tracepoints *decoder, const struct sample *sample);
