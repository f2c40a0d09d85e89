/**
 * How long threads waited for the kernel's locks. A wait is timed only if its beginning and its end
 * were both recorded, and nothing was lost between them.
 */
#pragma once

#include "util/locks/lock_steps.h"
#include "util/query/query.h"

enum lock_grouping {
	LOCKS_BY_CALLER,  // and by type
	LOCKS_BY_THREAD,
	LOCKS_BY_ADDRESS,
	LOCKS_BY_NAME,
};

/** In the order of lock_measures[]. */
enum lock_measure {
	LOCKS_ACQUIRED,
	LOCKS_CONTENDED,
	LOCKS_AVG_WAIT,
	LOCKS_WAIT_TOTAL,
	LOCKS_WAIT_MAX,
	LOCKS_WAIT_MIN,
	LOCKS_MEASURES,
};

/** As -F and -k take them, and ended by NULL. */
extern const char *const lock_measures[];

/** Adds those of a list that @measures lacks. */
MUST_CHECK struct error *locks_parse_measures(const char *text, struct u32_vector *measures);

/** Who waited for what. Its strings are the interned ones of the locks. */
struct lock_site {
	int32_t tid;
	const char *comm;
	uint64_t address;
	const char *name;    // of the lock; "" if it has none
	const char *caller;  // as function+0x2c; NULL without a stack
	const struct lock_type *type;
	const struct lock_frame *stack;	 // innermost first
	size_t depth;
};

struct lock_row {
	struct lock_site site;	// that of the longest wait
	uint64_t measures[LOCKS_MEASURES];
	uint64_t untimed;  // waits, which no measure includes
};

struct lock_options {
	enum lock_grouping grouping;
	bool prefers_lockdep;  // whose events also count what was taken without a wait
	const char *types, *locks, *functions;	// lists to filter by; or NULL
	uint64_t max_stack, row_limit;
	struct u32_vector order;  // measures
};

struct locks {
	VECTOR(struct lock_row) rows;
	struct interner kept;
};

/** Follows query_samples(). @locks starts zeroed; call locks_fini() even if this fails. */
MUST_CHECK struct error *locks_measure(struct locks *locks, const struct answer *answer,
				       const struct lock_options *options);
void locks_fini(struct locks *locks);

/** What `lock report` calls the site's lock: by its name, or else by its caller or its address. */
void lock_site_add_title(const struct lock_site *site, struct text *text);
