#include "util/locks/locks.h"

#include <assert.h>
#include <inttypes.h>
#include <strings.h>

#include "util/replay/ordered_stream.h"
#include "util/sched/losses.h"

#define RECORD_LINE "perf record -g -e lock:contention_begin -e lock:contention_end"

enum {
	// A wait can be interrupted by others, and a read-write lock has a spinlock within.
	MOST_NESTED = 8
};

const char *const lock_measures[] = { "acquired", "contended", "avg_wait", "wait_total",
				      "wait_max", "wait_min",  NULL };

struct wait {
	struct lock_site site;
	uint64_t start_ns;
	uint32_t flags;
	bool is_shown;
};

DEFINE_VECTOR(open_waits, struct wait);

struct pass {
	struct locks *locks;
	const struct answer *answer;
	const struct lock_options *options;
	struct lock_reader reader;
	struct sample_view *views;
	struct lock_steps *workers;
	struct intervals losses;

	struct string_vector types, names;  // to filter by
	struct u64_map threads;		    // by position, as the next
	VECTOR(struct open_waits) open;
	struct interner keys;  // of the rows
	struct text text;
	uint64_t timed, untimed;
	struct arena arena;
};

struct error *locks_parse_measures(const char *text, struct u32_vector *measures)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;

	for (const char *name; (name = list_next(&rest, ""));) {
		uint32_t measure = 0;
		bool is_new = true;

		while (lock_measures[measure] && strcasecmp(lock_measures[measure], name) != 0)
			measure++;
		if (!lock_measures[measure])
			return error_new(
				"'%s' is not one of acquired, contended, avg_wait, wait_total, wait_max and wait_min",
				name);
		vector_each(known, measures)
			is_new &= *known != measure;
		if (is_new)
			vector_push(measures, measure);
	}
	return NULL;
}

void lock_site_add_title(const struct lock_site *site, struct text *text)
{
	if (*site->name || site->caller)
		text_add(text, *site->name ? site->name : site->caller);
	else
		text_printf(text, "%016" PRIx64, site->address);
}

static bool is_type(const char *word, const struct lock_type *type)
{
	size_t length = strcspn(type->name, ":");

	return !strcasecmp(word, type->name) || !strcasecmp(word, type->family) ||
	       (strlen(word) == length && !strncasecmp(word, type->name, length));
}

static bool passes(const struct pass *pass, const struct lock_site *site)
{
	bool has_type = !pass->types.count, has_name = !pass->names.count;

	vector_each(word, &pass->types)
		has_type |= is_type(*word, site->type);
	vector_each(word, &pass->names) {
		char *end;

		has_name |= (strtoull(*word, &end, 16) == site->address && !*end) ||
			    !strcmp(*word, site->name);
	}
	return has_type && has_name;
}

static const void *keep(struct pass *pass, const void *bytes, size_t size)
{
	struct interner *kept = &pass->locks->kept;

	return interner_get(kept, interner_add(kept, size ? bytes : "", size));
}

static struct lock_site site_of(struct pass *pass, const struct lock_step *step,
				const struct lock_steps *steps)
{
	struct task_name_buffer buffer;
	const char *comm = task_name(step->comm, step->head->tid, &buffer);
	const struct lock_frame *stack =
		step->depth ? &steps->frames.items[step->first_frame] : NULL;
	struct text *caller = &pass->text;

	caller->count = 0;
	if (step->caller.function) {
		text_add(caller, step->caller.function);
		text_add_char(caller, '+');
	}
	text_add(caller, "0x");
	text_add_hex(caller, step->caller.function ? step->caller.offset : step->caller.address, 0,
		     '0');
	return (struct lock_site){
		.tid = step->head->tid,
		.comm = keep(pass, comm, strlen(comm)),
		.address = step->address,
		.name = keep(pass, step->name.bytes, step->name.size),
		.caller = step->caller.address ? keep(pass, caller->items, caller->count) : NULL,
		.type = lock_type_of(step->flags),
		.stack = keep(pass, stack, step->depth * sizeof(*stack)),
		.depth = step->depth,
	};
}

static struct lock_row *row_of(struct pass *pass, const struct lock_site *site)
{
	enum lock_grouping grouping = pass->options->grouping;
	uint64_t key[2] = { grouping == LOCKS_BY_THREAD ? (uint32_t)site->tid : site->address };

	if (grouping == LOCKS_BY_CALLER) {
		key[0] = (uintptr_t)site->caller;
		key[1] = (uintptr_t)site->type;
	} else if (grouping == LOCKS_BY_NAME && (*site->name || site->caller)) {
		key[0] = 0;
		key[1] = (uintptr_t)(*site->name ? site->name : site->caller);
	}

	uint32_t position = interner_add(&pass->keys, key, sizeof(key));

	if (position == pass->locks->rows.count)
		vector_push(&pass->locks->rows, (struct lock_row){ .site = *site });
	return &pass->locks->rows.items[position];
}

static void give_up(struct pass *pass, const struct wait *wait)
{
	if (!wait->is_shown)
		return;
	row_of(pass, &wait->site)->untimed++;
	pass->untimed++;
}

static void add_wait(struct pass *pass, const struct wait *wait, const struct lock_step *end)
{
	uint64_t end_ns = end->head->time_ns, wait_ns = end_ns - wait->start_ns;

	if (!wait->is_shown || end_ns < wait->start_ns ||
	    losses_touch(&pass->losses, wait->start_ns, end_ns)) {
		give_up(pass, wait);
		return;
	}

	struct lock_row *row = row_of(pass, &wait->site);
	uint64_t *measures = row->measures;
	bool is_first = !measures[LOCKS_CONTENDED]++;

	measures[LOCKS_ACQUIRED] += end->kind == LOCK_END && !end->has_failed;
	measures[LOCKS_WAIT_TOTAL] += wait_ns;
	measures[LOCKS_AVG_WAIT] = measures[LOCKS_WAIT_TOTAL] / measures[LOCKS_CONTENDED];
	if (is_first || wait_ns < measures[LOCKS_WAIT_MIN])
		measures[LOCKS_WAIT_MIN] = wait_ns;
	if (is_first || wait_ns > measures[LOCKS_WAIT_MAX]) {
		measures[LOCKS_WAIT_MAX] = wait_ns;
		row->site = wait->site;
	}
	pass->timed++;
}

static struct open_waits *waits_of(struct pass *pass, const struct record_head *head)
{
	// The idle threads of all CPUs have one id, and so do the threads that have exited.
	uint64_t key = (uint32_t)head->tid | (head->tid > 0 ? 0 : (uint64_t)head->cpu << 32);
	uint32_t position = u64_map_intern(&pass->threads, &(struct u64_pair){ .key = key });

	if (position == pass->open.count)
		vector_resize(&pass->open, position + 1);
	return &pass->open.items[position];
}

static struct wait take_out(struct open_waits *open, size_t position)
{
	assert(open->items && position < open->count);

	struct wait *wait = &open->items[position], taken = *wait;

	memmove(wait, wait + 1, (--open->count - position) * sizeof(*wait));
	return taken;
}

static void take_step(struct pass *pass, const struct lock_step *step,
		      const struct lock_steps *steps)
{
	struct open_waits *open = waits_of(pass, step->head);
	struct wait *earlier = NULL, wait;

	vector_each(each, open)
		earlier = each->site.address == step->address ? each : earlier;
	if (step->kind == LOCK_END || step->kind == LOCK_ACQUIRED) {
		if (earlier) {
			wait = take_out(open, (size_t)(earlier - open->items));
			add_wait(pass, &wait, step);
		}
		pass->untimed += !earlier && step->kind == LOCK_END;
		return;
	}
	if (earlier && lock_may_begin_again(earlier->flags) &&
	    !losses_touch(&pass->losses, earlier->start_ns, step->head->time_ns))
		return;
	if (earlier || open->count == MOST_NESTED) {
		wait = take_out(open, earlier ? (size_t)(earlier - open->items) : 0);
		give_up(pass, &wait);
	}
	wait = (struct wait){ site_of(pass, step, steps), step->head->time_ns,
			      .flags = step->flags };
	wait.is_shown = step->is_shown && passes(pass, &wait.site) &&
			window_holds(&pass->answer->window, step->head);
	if (step->kind != LOCK_ACQUIRE)
		vector_push(open, wait);
	else if (wait.is_shown)
		row_of(pass, &wait.site)->measures[LOCKS_ACQUIRED]++;
}

static void make_steps(void *context, unsigned worker, const struct batch *batch)
{
	const struct pass *pass = context;
	struct lock_steps *steps = &pass->workers[worker];

	steps->list.count = steps->frames.count = 0;
	for (size_t i = 0; i < batch->count; i++) {
		batch_look_ahead(batch, i);
		lock_steps_add(steps, &pass->reader, &pass->views[worker],
			       &batch->items[i]->sample);
	}
}

static bool follow_steps(void *context, unsigned worker, UNUSED const struct batch *batch)
{
	struct pass *pass = context;

	vector_each(step, &pass->workers[worker].list)
		take_step(pass, step, &pass->workers[worker]);
	return true;
}

static void warn(const struct pass *pass)
{
	const struct replay *replay = &pass->answer->replay;
	uint64_t all = pass->timed + pass->untimed;

	// Callers are in the kernel, so it is no matter how a stack goes on in a program.
	for (struct sample_view *view = pass->views; view < pass->views + replay->jobs; view++) {
		stack_ends_fini(&view->walk.ends);
		view->walk.ends = (struct stack_ends){ 0 };
	}
	sample_views_warn(pass->views);
	if (pass->untimed)
		WARN(replay->diagnostics, "unpaired-events/locks",
		     (double)pass->untimed / (double)all, .input = replay->recording->path,
		     .count = pass->untimed, .total = all);
	if (!pass->reader.events.sampled)
		WARN(replay->diagnostics, "no-samples", 1, .input = replay->recording->path);
	else if (!pass->locks->rows.count && !pass->untimed && !pass->answer->query->filter.on_task)
		WARN(replay->diagnostics, "nothing-selected", 1);
}

/** The whole recording is read, since a wait that begins in the window may end outside it. */
static struct error *run_workers(struct pass *pass)
{
	const struct replay *replay = &pass->answer->replay;
	AUTO_FREE struct lock_steps *workers = xcalloc(replay->jobs, sizeof(*workers));

	pass->workers = workers;
	pass->views = sample_views_new(replay, &pass->answer->query->filter, NULL,
				       (struct sample_needs){ .stacks = true, .symbols = true });

	struct error *error = ordered_stream_run(
		replay, &(struct window){ 0 },
		&(struct ordered_consumer){ RECORD_BIT(PERF_RECORD_SAMPLE), pass, make_steps,
					    .finish = follow_steps });

	vector_each(open, &pass->open)
		vector_each(wait, open)
			give_up(pass, wait);
	if (!error)
		warn(pass);
	sample_views_free(pass->views);
	for (unsigned i = 0; i < replay->jobs; i++)
		lock_steps_fini(&workers[i]);
	return error;
}

static void split(struct pass *pass, const char *list, struct string_vector *words)
{
	char *rest = arena_strdup(&pass->arena, list ?: "");

	for (const char *word; (word = list_next(&rest, ""));)
		vector_push(words, word);
}

static struct error *prepare(struct pass *pass)
{
	const uint32_t of_contention = 1 << LOCK_BEGIN | 1 << LOCK_END;
	const uint32_t of_lockdep = 1 << LOCK_CONTENDED | 1 << LOCK_ACQUIRED;
	const struct recording *recording = pass->answer->replay.recording;
	struct lock_reader *reader = &pass->reader;

	lock_steps_find_events(&reader->events, recording);
	split(pass, pass->options->types, &pass->types);
	split(pass, pass->options->locks, &pass->names);
	split(pass, pass->options->functions, &reader->functions);
	vector_each(word, &pass->types) {
		const struct lock_type *type = lock_types;

		while (type->name && !is_type(*word, type))
			type++;
		if (!type->name)
			return error_new(
				"'%s' is no type of lock, such as spinlock, mutex, rwsem or rwlock:W",
				*word);
	}

	bool has_contention = !(of_contention & ~reader->events.recorded);

	reader->max_stack = pass->options->max_stack;
	reader->uses_lockdep = !(of_lockdep & ~reader->events.recorded) &&
			       (pass->options->prefers_lockdep || !has_contention);
	if (has_contention || reader->uses_lockdep)
		return NULL;
	return error_new(
		"%s lacks the beginnings or the ends of waits for locks; record with '" RECORD_LINE
		"', " TRACEPOINTS_NEED,
		recording->path);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct lock_row *a = left, *b = right;

	vector_each(measure, (const struct u32_vector *)context)
		if (a->measures[*measure] != b->measures[*measure])
			return COMPARE(b->measures[*measure], a->measures[*measure]);
	return COMPARE(b->measures[LOCKS_WAIT_TOTAL], a->measures[LOCKS_WAIT_TOTAL])
		       ?: COMPARE(a->site.address, b->site.address)
				  ?: COMPARE(a->site.tid, b->site.tid)
					     ?: strcmp(a->site.caller ?: "", b->site.caller ?: "");
}

struct error *locks_measure(struct locks *locks, const struct answer *answer,
			    const struct lock_options *options)
{
	struct pass pass = { locks, answer, .options = options };
	struct error *error = prepare(&pass) ?: losses_find(&answer->replay, &pass.losses);

	error = error ?: run_workers(&pass);
	vector_sort(&locks->rows, compare_rows, &options->order);
	locks->rows.count = min_u64(locks->rows.count, options->row_limit);

	trace_table_fini(&pass.reader.events);
	vector_fini(&pass.reader.functions);
	vector_fini(&pass.losses);
	vector_fini(&pass.types);
	vector_fini(&pass.names);
	u64_map_fini(&pass.threads);
	vector_each(open, &pass.open)
		vector_fini(open);
	vector_fini(&pass.open);
	interner_fini(&pass.keys);
	text_fini(&pass.text);
	arena_fini(&pass.arena);
	return error;
}

void locks_fini(struct locks *locks)
{
	vector_fini(&locks->rows);
	interner_fini(&locks->kept);
}
