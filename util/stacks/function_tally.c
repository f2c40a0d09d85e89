#include "util/stacks/function_tally.h"

#include "util/system/parallel.h"

enum {
	LEAST_STACKS_PER_PART = 2048
};

struct job {
	const struct distinct_stacks *stacks;
	const struct function_cost_options *options;
	const uint32_t *column_of_event;
	size_t column_count, part_count;
	struct function_tally **parts;
	struct arena *shares;
};

/** What a routine was last counted for, so that recursion counts once. A call's is its value. */
struct last_counted {
	uint32_t entry;	 // plus 1
	const struct distinct_stack *stack;
	struct weight weight;  // that it has of that stack
};

struct adder {
	const struct job *job;
	struct function_tally *tally;
	struct last_counted *last;
	struct u32_vector chain, listed;  // the latter are the routines that list the stack at hand
};

static struct function_cost *cost_at(struct function_tally *tally, uint32_t routine, size_t column)
{
	return &tally->costs.items[routine * tally->columns + column];
}

static uint32_t add_call(struct function_tally *tally, uint64_t key)
{
	uint32_t call = u64_map_intern(&tally->calls, &(struct u64_pair){ .key = key });

	if (unlikely(call * tally->columns == tally->call_weights.count))
		vector_resize(&tally->call_weights, (call + 1) * tally->columns);
	return call;
}

static void count_calls(struct adder *adder, uint32_t number, size_t column, struct weight weight)
{
	struct function_tally *tally = adder->tally;
	const uint32_t *chain = adder->chain.items;

	for (size_t i = 1; i < adder->chain.count; i++) {
		uint32_t call = add_call(tally, call_key(chain[i], chain[i - 1]));

		if (tally->calls.items[call].value != number + 1) {
			tally->calls.items[call].value = number + 1;
			weight_add(&tally->call_weights.items[call * tally->columns + column],
				   weight);
		}
	}
}

static void count_entry(struct adder *adder, const struct distinct_stack *stack, uint32_t number)
{
	const struct function_cost_options *options = adder->job->options;
	const struct subject *subject = adder->job->stacks->subject;
	const struct entry *entry = &subject->selection.entries.items[number];
	size_t column = adder->job->column_of_event[entry->event];
	bool is_charged = false;

	adder->chain.count = 0;
	routines_of_entry(&subject->routines, entry, ORDER_CALLEE, &adder->chain);
	vector_each(routine, &adder->chain) {
		struct function_cost *cost = cost_at(adder->tally, *routine, column);
		struct last_counted *last = &adder->last[*routine];

		if (routine == adder->chain.items)
			weight_add(&cost->of[COST_INNERMOST], entry->weight);
		if (!is_charged && !subject->routines.all.items[*routine].is_inlined) {
			is_charged = true;
			weight_add(&cost->of[COST_EXCLUSIVE], entry->weight);
		}
		if (last->stack != stack) {
			*last = (struct last_counted){ .stack = stack };
			if (!options->lists_stacks || options->lists_stacks[*routine])
				vector_push(&adder->listed, *routine);
		}
		if (last->entry != number + 1) {
			weight_add(&cost->of[COST_INCLUSIVE], entry->weight);
			weight_add(&last->weight, entry->weight);
		}
		last->entry = number + 1;
	}
	count_calls(adder, number, column, entry->weight);
}

/** A stack's id is the same in each process of a JIT, so a routine may have only a share of it. */
static void count_stack(struct adder *adder, const struct distinct_stack *stack,
			struct arena *shares)
{
	const struct job *job = adder->job;

	adder->listed.count = 0;
	for (uint32_t entry = stack->first_entry; entry != NO_ENTRY;
	     entry = job->stacks->next_entry.items[entry])
		count_entry(adder, stack, entry);
	vector_each(routine, &adder->listed) {
		struct distinct_stack share = *stack;

		share.weight = adder->last[*routine].weight;
		shortlist_offer(&cost_at(adder->tally, *routine, job->column_of_event[stack->event])
					 ->stacks,
				memcmp(&share.weight, &stack->weight, sizeof(share.weight))
					? arena_copy(shares, &share, sizeof(share))
					: stack,
				job->options->stack_limit);
	}
}

static void count_part(void *context, UNUSED unsigned worker, size_t part)
{
	struct job *job = context;
	const struct distinct_stacks *stacks = job->stacks;
	size_t routine_count = stacks->subject->routines.all.count, count = stacks->all.count;
	AUTO_FREE struct last_counted *last = xcalloc(routine_count, sizeof(*last));
	struct adder adder = { job, xcalloc(1, sizeof(*adder.tally)), .last = last };

	adder.tally->columns = job->column_count;
	vector_resize(&adder.tally->costs, routine_count * job->column_count);
	for (size_t i = count * part / job->part_count; i < count * (part + 1) / job->part_count;
	     i++)
		count_stack(&adder, &stacks->all.items[i], &job->shares[part]);
	vector_fini(&adder.listed);
	vector_fini(&adder.chain);
	job->parts[part] = adder.tally;
}

static void merge(struct function_tally *tally, const struct function_tally *other)
{
	for (size_t i = 0; i < other->costs.count; i++) {
		const struct function_cost *more = &other->costs.items[i];
		struct function_cost *sum = &tally->costs.items[i];

		for (enum cost_kind kind = 0; kind < COST_KINDS; kind++)
			weight_add(&sum->of[kind], more->of[kind]);
		vector_extend(&sum->stacks.stacks, more->stacks.stacks.items,
			      more->stacks.stacks.count);
		sum->stacks.offered += more->stacks.offered;
	}
	for (size_t i = 0; i < other->calls.count; i++) {
		uint32_t call = add_call(tally, other->calls.items[i].key);

		for (size_t column = 0; column < tally->columns; column++)
			weight_add(&tally->call_weights.items[call * tally->columns + column],
				   other->call_weights.items[i * tally->columns + column]);
	}
}

struct function_tally *function_tally_new(const struct distinct_stacks *stacks,
					  const struct u32_vector *event_of_column,
					  const struct function_cost_options *options)
{
	const struct subject *subject = stacks->subject;
	AUTO_FREE uint32_t *column_of_event =
		xcalloc(subject->profile.events.count, sizeof(*column_of_event));
	// Each part has sums for every routine, and merging them is serial.
	size_t least = max_u64(LEAST_STACKS_PER_PART, subject->routines.all.count);
	size_t part_count = min_u64(subject->jobs, stacks->all.count / least + 1);
	AUTO_FREE struct function_tally **parts =
		(struct function_tally **)xcalloc(part_count, sizeof(*parts));
	struct job job = { stacks,     options,	      column_of_event, event_of_column->count,
			   part_count, .parts = parts };

	for (uint32_t column = 0; column < event_of_column->count; column++)
		column_of_event[event_of_column->items[column]] = column;
	job.shares = xcalloc(job.part_count, sizeof(*job.shares));
	parallel_for(subject->jobs, job.part_count, count_part, &job);
	job.parts[0]->shares = job.shares;
	job.parts[0]->part_count = job.part_count;
	for (size_t part = 1; part < job.part_count; part++) {
		merge(job.parts[0], job.parts[part]);
		function_tally_free(job.parts[part]);
	}
	vector_each(cost, &job.parts[0]->costs)
		shortlist_trim(&cost->stacks, options->stack_limit);
	return job.parts[0];
}

void function_tally_free(struct function_tally *tally)
{
	if (!tally)
		return;
	vector_each(cost, &tally->costs)
		shortlist_fini(&cost->stacks);
	for (size_t part = 0; part < tally->part_count; part++)
		arena_fini(&tally->shares[part]);
	free(tally->shares);
	vector_fini(&tally->costs);
	u64_map_fini(&tally->calls);
	vector_fini(&tally->call_weights);
	free(tally);
}
