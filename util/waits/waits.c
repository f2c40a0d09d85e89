#include "util/waits/waits.h"

#include <fnmatch.h>

#include "util/replay/stack_walk.h"
#include "util/wall/wall_entries.h"

#define CUT_OFF UINT32_MAX  // in a chain

enum label_use {
	USE_PID,
	USE_TID,
	USE_NAME,
	USE_STATE,
	USE_CAUSE,
	USE_WAKER,
	USE_WAKER_TID,
	USE_WAKER_STACK,
	USE_FUTEX,
	LABEL_USES,
};

static const char *const label_names[LABEL_USES] = {
	"pid",	     "tid",	      "thread_name",	 STATE_LABEL, CAUSE_LABEL,
	WAKER_LABEL, WAKER_TID_LABEL, WAKER_STACK_LABEL, FUTEX_LABEL,
};

/** From the outside in, a stack usually has these in turn. */
enum depth {
	IN_PROGRAM,
	IN_RUNTIME,  // the libraries of a language, in which a program's waits all look alike
	IN_GAP,	     // frames that are missing, or that lie in no file
	IN_KERNEL,
	IN_STATE,  // a frame that only marks the state
};

struct builder {
	struct waits *waits;
	const struct profile *profile;
	ptrdiff_t labels[LABEL_USES];
	struct wait_options options;
	VECTOR(uint8_t) depths;	 // by routine
	struct u64_map members;	 // pairs of a row and a tid
	struct u32_vector chain;
};

/** One entry, read. */
struct share {
	enum wall_state state;
	enum cause cause;
	struct weight weight;
	uint64_t pid, tid;
	bool is_unwoken;
};

void waits_request(struct request *request)
{
	for (enum label_use use = 0; use < LABEL_USES; use++)
		request_label(request, label_names[use]);
	request->spare_labels = LABEL_USES - USE_WAKER_TID;  // which a stored profile lacks
}

static enum depth depth_of(const struct routine *routine)
{
	static const char dsos[] = "@(lib@(c|pthread|rt|stdc++|c++|gomp|omp)[.-]*|ld-*|[[]vdso])";
	static const char names[] =
		"@(?(<)@(std|core)::*|__gthread_*|@(runtime|syscall|sync|time|os)[./]*|internal/*)";

	if (starts_with(routine->name, SLEEPING_PREFIX) || !strcmp(routine->name, WAITING_NAME))
		return IN_STATE;
	if (routine->kind == ROUTINE_KERNEL)
		return IN_KERNEL;
	if (!strcmp(routine->name, GAP_NAME) || !strcmp(routine->name, "[unknown]"))
		return IN_GAP;
	return fnmatch(dsos, routine->dso, FNM_EXTMATCH) &&
			       fnmatch(names, routine->name, FNM_EXTMATCH)
		       ? IN_PROGRAM
		       : IN_RUNTIME;
}

/**
 * Interns the builder's chain from the program's innermost function outwards, with the function of
 * the runtime that it called; or, if @is_brief, that function of the program alone.
 */
static uint32_t add_chain(struct builder *builder, bool is_brief)
{
	uint32_t *chain = builder->chain.items;
	const uint8_t *depths = builder->depths.items;
	size_t first = 0, count = builder->chain.count;

	for (size_t i = 1; i < count; i++)
		if (depths[chain[i]] < depths[chain[first]])
			first = i;
	while (!is_brief && first && depths[chain[first - 1]] == IN_GAP)
		first--;
	if (!is_brief && first && depths[chain[first - 1]] == IN_RUNTIME)
		first--;
	count = is_brief ? min_u64(count, 1) : count - first;
	if (count > builder->options.depth) {
		count = builder->options.depth + 1;
		chain[first + count - 1] = CUT_OFF;
	}
	return interner_add(&builder->waits->chains, count ? chain + first : &(uint32_t){ 0 },
			    count * sizeof(*chain));
}

static uint32_t chain_of_entry(struct builder *builder, const struct entry *entry, bool is_brief)
{
	builder->chain.count = 0;
	routines_of_entry(&builder->waits->subject->routines, entry, ORDER_CALLEE, &builder->chain);
	return add_chain(builder, is_brief);
}

static uint32_t chain_of_stack(struct builder *builder, uint64_t stack)
{
	const struct routines *routines = &builder->waits->subject->routines;

	builder->chain.count = 0;
	if (stack < builder->profile->stacks.count)
		sites_of_stack(&routines->sites, (stack_id){ stack }, ORDER_CALLEE,
			       routines->of_site.items, &builder->chain);
	return add_chain(builder, false);
}

static uint64_t label_of(const struct builder *builder, const struct entry *entry,
			 enum label_use use, enum label_type type)
{
	ptrdiff_t position = builder->labels[use];

	return position >= 0 && builder->profile->labels.items[position].type == type
		       ? profile_label(builder->profile, entry->labels, position)
		       : LABEL_ABSENT;
}

static const char *text_of(const struct builder *builder, const struct entry *entry,
			   enum label_use use)
{
	uint64_t value = label_of(builder, entry, use, LABEL_STRING);

	return value == LABEL_ABSENT ? NULL : interner_get(&builder->profile->strings, value);
}

static struct share share_of(const struct builder *builder, const struct entry *entry)
{
	const char *state = text_of(builder, entry, USE_STATE) ?: "";
	const char *cause = text_of(builder, entry, USE_CAUSE) ?: "";
	struct share share = {
		.cause = CAUSES - 1,
		.weight = entry->weight,
		.pid = label_of(builder, entry, USE_PID, LABEL_NUMBER),
		.tid = label_of(builder, entry, USE_TID, LABEL_NUMBER),
		.is_unwoken = !strcmp(text_of(builder, entry, USE_WAKER) ?: "", UNKNOWN_WAKER),
	};

	while (share.state < STATE_UNKNOWN && strcmp(state, wall_state_name(share.state)) != 0)
		share.state++;
	while (share.cause && strcmp(cause, cause_name(share.cause)) != 0)
		share.cause--;
	return share;
}

static void add_share(struct wait_row *row, const struct share *share)
{
	uint64_t ns = share->weight.period;

	row->total_ns += ns;
	row->state_ns[share->state] += ns;
	row->cause_ns[share->cause] += share->cause || share->state == STATE_SLEEPING ? ns : 0;
	row->sleeps += share->state == STATE_SLEEPING ? share->weight.samples : 0;
	row->unwoken_ns += share->is_unwoken ? ns : 0;
	row->pid = share->pid;
	row->tid = share->tid;
}

/** Returns the row plus 1. */
static uint32_t add_to_row(struct builder *builder, struct wait_key key, const struct share *share)
{
	uint32_t number =
		wait_row_table_intern(&builder->waits->rows, &(struct wait_row){ .key = key });
	struct wait_row *row = &builder->waits->rows.items[number];
	uint64_t *is_member =
		u64_map_at(&builder->members, (uint64_t)number << 32 | (uint32_t)share->tid);

	row->threads += !*is_member && share->tid != NO_TASK;
	*is_member = true;
	add_share(row, share);
	return number + 1;
}

/** For the lists whose rows are a stack of some threads. */
static uint32_t add_to_place(struct builder *builder, enum wait_list list, uint32_t parent,
			     const char *name, uint32_t chain, const struct share *share)
{
	return add_to_row(
		builder,
		(struct wait_key){ list, parent, chain,
				   .task = builder->options.is_per_thread ? share->tid : 0,
				   .name = name },
		share);
}

static bool chain_is(const struct builder *builder, const char *marker)
{
	const struct routine *routines = builder->waits->subject->routines.all.items;

	return builder->chain.count && !strcmp(routines[*builder->chain.items].name, marker);
}

static void add_sleep(struct builder *builder, const struct entry *entry, const struct share *share,
		      uint32_t stack_row)
{
	struct wait_key sleeper = builder->waits->rows.items[stack_row - 1].key;
	const char *waker = text_of(builder, entry, USE_WAKER);
	const char *futex = text_of(builder, entry, USE_FUTEX);
	uint32_t chain =
		chain_of_stack(builder, label_of(builder, entry, USE_WAKER_STACK, LABEL_NUMBER));
	struct share of_waker = *share;

	of_waker.pid = NO_TASK;
	of_waker.tid = label_of(builder, entry, USE_WAKER_TID, LABEL_NUMBER);
	add_to_row(builder, (struct wait_key){ WAIT_CAUSES, .cause = share->cause }, share);
	add_to_place(builder, WAIT_WAKERS, stack_row, waker, chain, &of_waker);
	if (!futex || chain_is(builder, EXIT_NAME))  // a join is no contention
		return;

	uint32_t row = add_to_row(
		builder, (struct wait_key){ WAIT_FUTEXES, .task = share->pid, .name = futex },
		share);

	add_to_place(builder, WAIT_WAITERS, row, sleeper.name, sleeper.chain, share);
	add_to_place(builder, WAIT_WAKERS, row, waker, chain, &of_waker);
}

static void add_entry(struct builder *builder, const struct entry *entry)
{
	bool is_on_path = !strcmp(builder->profile->events.items[entry->event].name, PATH_EVENT);
	struct share share = share_of(builder, entry);
	const char *name = text_of(builder, entry, USE_NAME);
	uint32_t row = add_to_place(builder, is_on_path ? WAIT_PATH : WAIT_STACKS, 0, name,
				    chain_of_entry(builder, entry, is_on_path), &share);

	add_share(is_on_path ? &builder->waits->path : &builder->waits->all, &share);
	if (is_on_path)
		return;

	uint32_t thread = add_to_row(
		builder, (struct wait_key){ WAIT_THREADS, .task = share.tid, .name = name },
		&share);

	builder->waits->rows.items[thread - 1].is_blocked |= chain_is(builder, BLOCKED_NAME);
	if (share.state == STATE_SLEEPING)
		add_sleep(builder, entry, &share, row);
}

static uint64_t group_of(struct wait_key key)
{
	return (uint64_t)key.parent << 32 | key.list;
}

static int compare_rows(const void *left, const void *right, void *rows)
{
	const struct wait_row *a = (const struct wait_row *)rows + *(const uint32_t *)left;
	const struct wait_row *b = (const struct wait_row *)rows + *(const uint32_t *)right;

	if (group_of(a->key) != group_of(b->key))
		return group_of(a->key) < group_of(b->key) ? -1 : 1;
	if (a->total_ns != b->total_ns)
		return a->total_ns > b->total_ns ? -1 : 1;
	return (a > b) - (a < b);
}

void waits_init(struct waits *waits, const struct subject *subject, struct wait_options options)
{
	struct builder builder = { waits, &subject->profile, .options = options };

	*waits = (struct waits){ .subject = subject };
	chain_of_stack(&builder, 0);  // so that chain 0 is the empty one
	for (enum label_use use = 0; use < LABEL_USES; use++)
		builder.labels[use] = profile_find_label(builder.profile, label_names[use]);
	vector_each(routine, &subject->routines.all)
		vector_push(&builder.depths, depth_of(routine));
	vector_each(entry, &subject->selection.entries)
		add_entry(&builder, entry);
	for (uint32_t row = 0; row < waits->rows.count; row++)
		vector_push(&waits->order, row);
	vector_sort(&waits->order, compare_rows, waits->rows.items);
	vector_fini(&builder.depths);
	u64_map_fini(&builder.members);
	vector_fini(&builder.chain);
}

void waits_fini(struct waits *waits)
{
	wait_row_table_fini(&waits->rows);
	vector_fini(&waits->order);
	interner_fini(&waits->chains);
}

static size_t count_before(const struct waits *waits, uint64_t group)
{
	size_t low = 0, high = waits->order.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (group_of(waits->rows.items[waits->order.items[middle]].key) < group)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct wait_rows waits_list(const struct waits *waits, enum wait_list list,
			    const struct wait_row *parent)
{
	uint64_t group = group_of(
		(struct wait_key){ list, .parent = parent ? parent - waits->rows.items + 1 : 0 });
	size_t first = count_before(waits, group), count = count_before(waits, group + 1) - first;

	return (struct wait_rows){ count ? waits->order.items + first : NULL, count };
}

const char *waits_function(const struct waits *waits, const struct wait_row *row, size_t depth)
{
	const uint32_t *chain = interner_get(&waits->chains, row->key.chain);

	if (depth >= waits->chains.table.items[row->key.chain].size / sizeof(*chain))
		return NULL;
	return chain[depth] == CUT_OFF ? "..."
				       : waits->subject->routines.all.items[chain[depth]].name;
}

enum cause wait_row_cause(const struct wait_row *row)
{
	enum cause longest = CAUSE_UNKNOWN;

	for (enum cause cause = 0; cause <= CAUSE_OTHER; cause++)
		if (row->cause_ns[cause] > row->cause_ns[longest])
			longest = cause;
	return longest;
}
