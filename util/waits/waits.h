/**
 * Where the wall time went, as short lists: of threads, causes of sleep, stacks, futexes and the
 * critical path. All are sums of the entries of a profile that has the wall and critical-path
 * events.
 */
#pragma once

#include "util/select/subject.h"

enum wait_list {
	WAIT_THREADS,
	WAIT_CAUSES,
	WAIT_STACKS,
	WAIT_FUTEXES,
	WAIT_PATH,
	// Below a row of another list.
	WAIT_WAITERS,  // of a futex
	WAIT_WAKERS,   // of a futex or a stack
};

#define NO_TASK UINT64_MAX

/** What makes a row. A list leaves zero what it does not go by. */
struct wait_key {
	enum wait_list list;
	uint32_t parent;  // a row, plus 1
	uint32_t chain;	  // of routines, innermost first
	enum cause cause;
	uint64_t task;	   // a tid; or the pid of a futex
	const char *name;  // of the threads; or the address of a futex
};

struct wait_row {
	struct wait_key key;
	uint64_t total_ns, state_ns[WALL_STATES], cause_ns[CAUSES];
	uint64_t sleeps;
	uint64_t unwoken_ns;  // of sleeps with no recorded wake-up, which hide their wait for a CPU
	uint64_t threads, pid, tid;  // how many it sums, and the last of them; or NO_TASK
	bool is_blocked;	     // throughout the recording
};

static inline uint64_t wait_row_hash(const struct wait_row *row)
{
	return hash_bytes(&row->key, sizeof(row->key));
}

static inline bool wait_row_equal(const struct wait_row *a, const struct wait_row *b)
{
	return !memcmp(&a->key, &b->key, sizeof(a->key));
}

DEFINE_TABLE(wait_row_table, struct wait_row, wait_row_hash, wait_row_equal);

struct waits {
	const struct subject *subject;
	struct wait_row all, path;  // the sums of each event
	struct wait_row_table rows;
	struct u32_vector order;  // of the rows: by parent and list, and then the longest first
	struct interner chains;
};

/** A part of the order. */
struct wait_rows {
	const uint32_t *items;
	size_t count;
};

struct wait_options {
	bool is_per_thread;  // or else threads of one name share their stacks
	uint64_t depth;	     // the outer functions of a deeper stack become one, called "..."
};

void waits_request(struct request *request);

void waits_init(struct waits *waits, const struct subject *subject, struct wait_options options);
void waits_fini(struct waits *waits);

/** The rows of @list below @parent, which is NULL for the lists that have none. */
struct wait_rows waits_list(const struct waits *waits, enum wait_list list,
			    const struct wait_row *parent);

/** The function at @depth in the row's stack, 0 being the innermost; or NULL past the end. */
const char *waits_function(const struct waits *waits, const struct wait_row *row, size_t depth);

/** What most of the row's sleep was for. */
enum cause wait_row_cause(const struct wait_row *row);
