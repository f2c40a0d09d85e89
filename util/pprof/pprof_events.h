/** Which events the sample types of a pprof file stand for. */
#pragma once

#include "util/pprof/pprof_file.h"

/** Fills in the events of a file whose strings have been checked. */
MUST_CHECK struct error *pprof_events_find(struct pprof_file *file);

/** What a sample with @values adds to the event; nothing at all if its count is 0. */
struct weight pprof_event_weight(const struct pprof_event *event, const uint64_t *values);
