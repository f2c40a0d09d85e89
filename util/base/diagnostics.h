/**
 * What the lower layers have to tell the user while they work: warnings and progress. They only
 * note it here; cmd/ decides how it is shown. Any thread may call.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "util/base/vector.h"

struct warning {
	char *message;	    // the cause and the cure, on one line
	double share;	    // of the samples affected, from 0 to 1; the heaviest is shown first
	const char *topic;  // of one that does not name its input; else NULL
};

struct diagnostics {
	pthread_mutex_t lock;
	VECTOR(struct warning) warnings;

	_Atomic(const char *) stage;  // a literal such as "reading samples"
	atomic_size_t done, total;    // in any unit; a total of 0 means unknown
};

void diagnostics_init(struct diagnostics *diagnostics);
void diagnostics_fini(struct diagnostics *diagnostics);

/** Notes a warning. @share is 1 for one about the whole recording. A repeat is dropped. */
PRINTF_LIKE(3, 4)
void diagnostics_warn(struct diagnostics *diagnostics, double share, const char *format, ...);

/**
 * Notes a warning that gives a share of an input's samples, without naming the input. Of those with
 * one @topic, a literal, only the heaviest is kept, here and in a struct warning_digest.
 */
PRINTF_LIKE(4, 5)
void diagnostics_warn_of_topic(struct diagnostics *diagnostics, const char *topic, double share,
			       const char *format, ...);

/** Puts the warnings in the order in which they are shown. */
void diagnostics_sort(struct diagnostics *diagnostics);

void diagnostics_begin_stage(struct diagnostics *diagnostics, const char *stage, size_t total);

static inline void diagnostics_advance(struct diagnostics *diagnostics, size_t amount)
{
	diagnostics->done += amount;
}
