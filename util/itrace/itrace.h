/**
 * Turns a recording's Intel PT trace into samples.
 *
 * The recording gains events, such as "instructions", and chunks whose records are made by decoding
 * whenever they are read. Nothing else needs to know where those samples come from.
 */
#pragma once

#include "util/itrace/itrace_options.h"
#include "util/machine/machine.h"
#include "util/symbols/symbolizer.h"

struct trace;

/**
 * @result is left NULL if there is nothing to decode. Otherwise it must last for as long as chunks
 * are read, and be freed even after an error. A trace that cannot be decoded is only warned of.
 */
MUST_CHECK struct error *itrace_open(struct recording *recording, const struct machine *machine,
				     struct symbolizer *symbolizer,
				     const struct itrace_options *options, unsigned jobs,
				     struct diagnostics *diagnostics, struct trace **result);
void itrace_free(struct trace *trace);

/** Whether its options were for sums. @trace may be NULL. */
bool itrace_has_sums(const struct trace *trace);

/** Whether it was decoded only to list its losses. @trace may be NULL. */
bool itrace_is_only_checked(const struct trace *trace);
