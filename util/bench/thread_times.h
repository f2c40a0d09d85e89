/**
 * How a run's time was spent, from its context switches.
 *
 * The clock on the wall says little on a busy machine. But the records tell a thread that was
 * preempted from one that blocked. *Waiting* is the time in which all of a side's threads were
 * blocked. The *critical path* is the longest chain of work, where a thread that has blocked goes
 * on from the work of the others: it is how long the run would compute if no CPU were busy.
 */
#pragma once

#include "util/bench/layout.h"
#include "util/bench/pair.h"
#include "util/replay/replay.h"

/** Fills in what @pair learns from its recording, and tells @shuffler of the files that it ran. */
MUST_CHECK struct error *thread_times_read(struct pair *pair, const struct replay *replay,
					   struct layout_shuffler *shuffler);
