/**
 * What the lower layers have to tell the user while they work: warnings and progress. They only
 * note it here; cmd/ decides how it is shown. Any thread may call.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "util/base/warning.h"

struct diagnostics {
	pthread_mutex_t lock;
	VECTOR(struct warning) warnings;
	struct arena arena;  // for their strings

	_Atomic(const char *) stage;  // a literal such as "reading samples"
	atomic_size_t done, total;    // in any unit; a total of 0 means unknown
};

void diagnostics_init(struct diagnostics *diagnostics);
void diagnostics_fini(struct diagnostics *diagnostics);

/** Notes a copy of @warning. A repeat is dropped, and of summaries of one kind, the lighter. */
void diagnostics_warn(struct diagnostics *diagnostics, const struct warning *warning);

/** WARN(diagnostics, "lost-samples", share, .input = path, .count = lost). */
#define WARN(diagnostics, name, ...) \
	diagnostics_warn(diagnostics, &(struct warning){ name, .share = __VA_ARGS__ })

/** Puts the warnings in the order in which they are shown. */
void diagnostics_sort(struct diagnostics *diagnostics);

void diagnostics_begin_stage(struct diagnostics *diagnostics, const char *stage, size_t total);

static inline void diagnostics_advance(struct diagnostics *diagnostics, size_t amount)
{
	diagnostics->done += amount;
}
