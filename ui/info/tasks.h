/** The threads of a recording, as `perf report` lists them. */
#pragma once

#include "util/query/query.h"
#include "util/system/output.h"

/** The text of --tasks: each thread below the one that made it. With @maps, that of --mmaps. */
void tasks_write(const struct recording *recording, bool maps, struct output *output);

/** The table of --threads: what each had counted at its exit. @is_raw has a line for each event. */
MUST_CHECK struct error *thread_counts_write(const struct answer *answer, bool is_raw,
					     struct output *output);
