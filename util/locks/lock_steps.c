#include "util/locks/lock_steps.h"

// The flags of contention_begin.
enum {
	SPIN = 1,
	READ = 2,
	WRITE = 4,
	REALTIME = 8,
	PER_CPU = 16,
	MUTEX = 32,
};

enum {
	IS_LOCKING = 1,
	IS_SOUGHT = 2,
};

const struct lock_type lock_types[] = {
	{ 0, "semaphore", "semaphore" },
	{ SPIN, "spinlock", "spinlock" },
	{ SPIN | READ, "rwlock:R", "rwlock" },
	{ SPIN | WRITE, "rwlock:W", "rwlock" },
	{ READ, "rwsem:R", "rwsem" },
	{ WRITE, "rwsem:W", "rwsem" },
	{ REALTIME, "rt-mutex", "rt-mutex" },
	{ REALTIME | READ, "rwlock-rt:R", "rwlock-rt" },
	{ REALTIME | WRITE, "rwlock-rt:W", "rwlock-rt" },
	{ PER_CPU | READ, "pcpu-sem:R", "percpu-rwsem" },
	{ PER_CPU | WRITE, "pcpu-sem:W", "percpu-rwsem" },
	{ MUTEX, "mutex", "mutex" },
	{ 0 },
};

static const struct trace_row tracepoints[] = {
	[LOCK_BEGIN] = { "lock:contention_begin", .numbers = { "lock_addr", "flags" } },
	[LOCK_END] = { "lock:contention_end", .numbers = { "lock_addr", "ret" } },
	[LOCK_ACQUIRE] = { "lock:lock_acquire", { "lockdep_addr" }, { "name" } },
	[LOCK_CONTENDED] = { "lock:lock_contended", { "lockdep_addr" }, { "name" } },
	[LOCK_ACQUIRED] = { "lock:lock_acquired", { "lockdep_addr" }, { "name" } },
};

/** The functions that take locks, or trace that, without their leading underscores. */
static const char *const locking_functions[] = {
	"*queued_*_slowpath*",
	"raw_spin_*",
	"raw_read_*",
	"raw_write_*",
	"do_raw_*",
	"mutex_lock*",
	"mutex_optimistic_spin*",
	"ww_mutex_*",
	"rt_mutex_*",
	"rt_spin_*",
	"rt_read_*",
	"rt_write_*",
	"rtlock_*",
	"rwbase_*",
	"rwsem_*",
	"down",
	"down[_.]*",
	"percpu_down_*",
	"percpu_rwsem_*",
	"lock_acquire*",
	"lock_contended*",
	"perf_trace_*",
	"traceiter_*",
	"trace_contention_*",
};

const struct lock_type *lock_type_of(uint32_t flags)
{
	static const struct lock_type unknown = { UINT32_MAX, "unknown", "unknown" };

	for (const struct lock_type *type = lock_types; type->name; type++)
		if (type->flags == (flags == (MUTEX | SPIN) ? MUTEX : flags))
			return type;
	return &unknown;
}

bool lock_may_begin_again(uint32_t flags)
{
	return flags != UINT32_MAX && flags & MUTEX;
}

void lock_steps_find_events(struct trace_table *table, const struct recording *recording)
{
	trace_table_init(table, recording, tracepoints, ARRAY_LEN(tracepoints));
}

static uint8_t marks_of(const struct lock_reader *reader, const char *function)
{
	uint8_t marks = 0;

	for (size_t i = 0; function && i < ARRAY_LEN(locking_functions); i++)
		if (glob_matches(locking_functions[i], function + strspn(function, "_")))
			marks |= IS_LOCKING;
	vector_each(part, &reader->functions)
		if (function && strstr(function, *part))
			marks |= IS_SOUGHT;
	return marks;
}

/** Returns whether the stack passes the filter. */
static bool add_stack(struct lock_steps *steps, const struct lock_reader *reader,
		      struct sample_view *view, struct lock_step *step)
{
	bool passes = !reader->functions.count;

	step->first_frame = steps->frames.count;
	for (size_t i = 0; i < view->call_count; i++) {
		uint32_t position = frame_namer_add(&view->namer, view->calls[i]);
		const struct named_frame *frames = view->namer.frames.items,
					 *named = &frames[position];
		struct lock_frame frame = { view->calls[i].address, named->symbol.name,
					    named->symbol.name ? named_frame_symbol_offset(named)
							       : 0 };

		while (steps->marks.count <= position)
			vector_push(&steps->marks,
				    marks_of(reader, frames[steps->marks.count].symbol.name));
		passes |= (steps->marks.items[position] & IS_SOUGHT) != 0;
		// The innermost frame is the lock's own, even if it has no name to show that.
		if (i && !step->caller.address && !(steps->marks.items[position] & IS_LOCKING))
			step->caller = frame;
		if (i < reader->max_stack)
			vector_push(&steps->frames, frame);
	}
	step->depth = steps->frames.count - step->first_frame;
	return passes;
}

/** That of a static lock. Most are allocated, and have none. */
static struct interned symbol_of(struct sample_view *view, uint64_t address)
{
	struct place place = locator_place(&view->locator, PERF_RECORD_MISC_KERNEL, address);
	struct symbol symbol;

	if (!place.dso ||
	    !image_symbol(replay_image(view->locator.replay, place.dso), place.offset, &symbol) ||
	    is_made_up_name(symbol.name, symbol.start))
		return (struct interned){ "", 0 };
	return (struct interned){ symbol.name, strlen(symbol.name) };
}

void lock_steps_add(struct lock_steps *steps, const struct lock_reader *reader,
		    struct sample_view *view, const struct sample *sample)
{
	struct trace_values values;

	if (!trace_table_read(&reader->events, sample, &values) ||
	    (values.row >= LOCK_ACQUIRE) != reader->uses_lockdep)
		return;

	struct lock_step step = { values.row, &sample->head, values.numbers[0],
				  reader->uses_lockdep ? UINT32_MAX : (uint32_t)values.numbers[1],
				  .has_failed = values.row == LOCK_END && values.numbers[1] };

	if (step.kind != LOCK_END && step.kind != LOCK_ACQUIRED && sample_view_take(view, sample)) {
		step.comm = view->task->name;
		step.is_shown = add_stack(steps, reader, view, &step);
		step.name =
			reader->uses_lockdep ? values.strings[0] : symbol_of(view, step.address);
		step.name.size = strnlen(step.name.bytes, step.name.size);
	}
	vector_push(&steps->list, step);
}

void lock_steps_fini(struct lock_steps *steps)
{
	vector_fini(&steps->list);
	vector_fini(&steps->frames);
	vector_fini(&steps->marks);
}
