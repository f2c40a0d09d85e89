/** What each sample says about a lock of the kernel. Workers decode these side by side. */
#pragma once

#include "util/select/sample_view.h"
#include "util/tracepoint/trace_table.h"

/** The rows of the table of tracepoints. The last three need a kernel with CONFIG_LOCK_STAT. */
enum lock_step_kind {
	LOCK_BEGIN,
	LOCK_END,
	LOCK_ACQUIRE,
	LOCK_CONTENDED,
	LOCK_ACQUIRED,
};

struct lock_frame {
	uint64_t address;
	const char *function;  // or NULL
	uint64_t offset;
};

struct lock_step {
	enum lock_step_kind kind;
	const struct record_head *head;
	uint64_t address;
	uint32_t flags;
	bool has_failed;

	// Of one that begins a wait or takes a lock.
	bool is_shown;		   // by the filters of tasks and of stacks
	const char *comm;	   // or NULL
	struct interned name;	   // lockdep's, or the lock's symbol; may be empty
	struct lock_frame caller;  // the first frame that is not the lock's own code; or zero
	size_t first_frame, depth;
};

/** One worker's steps of one batch. */
struct lock_steps {
	VECTOR(struct lock_step) list;
	VECTOR(struct lock_frame) frames;
	VECTOR(uint8_t) marks;	// of the frames of the worker's namer
	GAP_BETWEEN_WORKERS;
};

struct lock_reader {
	struct trace_table events;
	bool uses_lockdep;
	uint64_t max_stack;
	struct string_vector functions;	 // parts of names, of which a stack must have one
};

void lock_steps_find_events(struct trace_table *table, const struct recording *recording);
void lock_steps_add(struct lock_steps *steps, const struct lock_reader *reader,
		    struct sample_view *view, const struct sample *sample);
void lock_steps_fini(struct lock_steps *steps);

struct lock_type {
	uint32_t flags;
	const char *name, *family;  // such as rwsem:W, and rwsem
};

/** Ended by one without a name. */
extern const struct lock_type lock_types[];

/** Never NULL. */
const struct lock_type *lock_type_of(uint32_t flags);

/** A thread that spins for a mutex and then sleeps for it reports each, but only one end. */
bool lock_may_begin_again(uint32_t flags);
