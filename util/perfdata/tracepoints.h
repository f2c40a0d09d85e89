/**
 * The text and the fields of tracepoint samples, by libtraceevent from the formats in a recording.
 *
 * A decoder serves one thread at a time. The library's parser keeps global state, so decoders must
 * also be made and freed by one thread at a time.
 */
#pragma once

#include "util/base/text.h"
#include "util/perfdata/recording.h"

struct tracepoints;

/** Names the kernel function at @address and gives its start, for %ps and %pS; or returns NULL. */
typedef const char *kernel_function_namer(void *context, uint64_t address, uint64_t *start);

/** @namer may be NULL. Returns NULL if the recording has no tracepoints. */
struct tracepoints *tracepoints_new(const struct recording *recording, kernel_function_namer *namer,
				    void *context);
void tracepoints_free(struct tracepoints *decoder);

/**
 * The sample as the kernel's own trace would print it, good until the next call. NULL if it is not
 * of a tracepoint whose format is known, or if @decoder is NULL.
 */
const char *tracepoints_print(struct tracepoints *decoder, const struct sample *sample);
