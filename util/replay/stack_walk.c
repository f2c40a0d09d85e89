#include "util/replay/stack_walk.h"

#include "util/base/text.h"
#include "util/replay/label_sources.h"

/** The cpumode that a context marker selects, or 0 for one that is not supported. */
static uint8_t cpumode_of_marker(uint64_t marker)
{
	switch (marker) {
	case PERF_CONTEXT_KERNEL:
		return PERF_RECORD_MISC_KERNEL;
	case PERF_CONTEXT_USER:
		return PERF_RECORD_MISC_USER;
	case PERF_CONTEXT_HV:
		return PERF_RECORD_MISC_HYPERVISOR;
	default:
		return 0;
	}
}

static void add_recorded_chain(struct stack_walk *walk, struct words chain)
{
	struct call call = { .cpumode = PERF_RECORD_MISC_USER };

	vector_reserve(&walk->calls, chain.count);

	struct call *next = walk->calls.items;

	for (size_t i = 0; i < chain.count; i++) {
		call.address = words_at(chain, i);
		if (likely(call.address < PERF_CONTEXT_MAX)) {
			*next++ = call;
			call.is_return = true;
			continue;
		}
		call = (struct call){ .cpumode = cpumode_of_marker(call.address) };
		if (!call.cpumode)  // a guest's chain, whose maps are not in the recording
			return;
	}
	walk->calls.count = next - walk->calls.items;
}

bool replay_has_stacks(const struct replay *replay)
{
	vector_each(event, &replay->recording->events)
		if (event->sample_records && event_has_stacks(event))
			return true;
	return false;
}

static void add_user_call(struct stack_walk *walk, uint64_t address)
{
	vector_push(&walk->calls, (struct call){ address, .cpumode = PERF_RECORD_MISC_USER });
}

static struct unwind_context context_of(struct stack_walk *walk, const struct locator *locator)
{
	return (struct unwind_context){ locator->replay->unwinder, &walk->rules, locator->machine,
					locator->user_space };
}

static void add_unwound_calls(struct stack_walk *walk, struct locator *locator,
			      const struct task *task, const struct sample *sample)
{
	uint64_t pc;

	if (record_cpumode(&sample->head) == PERF_RECORD_MISC_KERNEL &&
	    unwind_user_pc(locator->replay->unwinder, sample, &pc))
		locator_follow_user_pc(locator, task, pc);

	struct unwind_context context = context_of(walk, locator);

	walk->unwound.count = 0;
	walk->end = unwind_stack(&context, sample, &walk->unwound);
	vector_each(address, &walk->unwound)
		add_user_call(walk, *address);
	if (!walk->calls.count && walk->end.cause != STACK_WHOLE)
		add_user_call(walk, sample->ip);
}

/** How many branches the processor keeps, or 0 if the recording does not say. */
static uint64_t lbr_depth(const struct features *features)
{
	const struct string_vector *settings = &features->cpu_capabilities;

	if (!settings->count && features->pmu_capabilities.count)
		settings = &features->pmu_capabilities.items[0].settings;
	vector_each(setting, settings)
		if (starts_with(*setting, "branches="))
			return strtoull(*setting + strlen("branches="), NULL, 10);
	return 0;
}

/** Each branch is a call that has not returned. They replace the chain from @first_user on. */
static void add_lbr_calls(struct stack_walk *walk, const struct features *features,
			  const struct sample *sample, size_t first_user)
{
	size_t count = sample_branch_count(sample);

	if (first_user < walk->calls.count)
		walk->calls.count = first_user + 1;
	else if (record_cpumode(&sample->head) == PERF_RECORD_MISC_USER)
		add_user_call(walk, sample->ip);
	else
		add_user_call(walk, sample_branch(sample, 0).to);
	for (size_t i = 0; i < count; i++) {
		struct branch call = sample_branch(sample, i);

		if (call.from)
			add_user_call(walk, call.from);
	}
	if (count == lbr_depth(features))
		walk->end.cause = STACK_LBR_FULL;
}

static void insert_call(struct stack_walk *walk, size_t position, struct call call)
{
	vector_resize(&walk->calls, walk->calls.count + 1);

	struct call *slot = &walk->calls.items[position];

	memmove(slot + 1, slot, (walk->calls.count - position - 1) * sizeof(*slot));
	*slot = call;
}

/** Returns whether the link register gave the caller. */
static bool add_leaf_caller(struct stack_walk *walk, const struct locator *locator,
			    const struct sample *sample, size_t leaf)
{
	struct unwind_context context = context_of(walk, locator);
	uint64_t address = unwind_leaf_caller(&context, sample, walk->calls.items[leaf].address);

	if (address)
		insert_call(walk, leaf + 1,
			    (struct call){ address - 1, .cpumode = PERF_RECORD_MISC_USER });
	return address;
}

static bool is_code(struct place place)
{
	return place.dso && place.dso->kind != DSO_DATA;
}

/** These unwind for themselves, and store the result as a chain. */
static bool recorder_unwinds(const struct features *features)
{
	return features->from_hiperf ||
	       (features->command_line.count &&
		strstr(base_name(features->command_line.items[0]), "simpleperf"));
}

static void add_hidden_callers(struct stack_walk *walk, const struct replay *replay,
			       struct chain_link link, size_t leaf)
{
	struct hidden_caller found = hidden_callers_find(&walk->hidden, replay, &walk->rules, link);
	uint64_t base = walk->calls.items[leaf + 1].address - 1 - link.call.offset;

	if ((!found.offset && !found.has_gap) || recorder_unwinds(&replay->recording->features))
		return;
	if (found.offset)
		insert_call(walk, leaf + 1,
			    (struct call){ base + found.offset, PERF_RECORD_MISC_USER,
					   found.is_return, .is_restored = true });
	if (found.has_gap)
		insert_call(walk, leaf + 1, GAP_CALL);
}

/**
 * Only the first caller is judged. Junk further out is usual even in a program with frame pointers,
 * where the chain reaches the C library's start of the thread.
 */
static void mend_frame_pointers(struct stack_walk *walk, struct locator *locator,
				const struct attr *attr, const struct sample *sample, size_t leaf)
{
	const struct call *calls = walk->calls.items;
	struct chain_link link = { .is_probe = attr->type == PERF_TYPE_TRACEPOINT ||
					       attr->type >= PERF_TYPE_MAX };

	if (leaf + 1 == walk->calls.count) {
		walk->ends.lone_samples++;
	} else {
		link.leaf = call_place(&calls[leaf], locator);
		link.call = call_place(&calls[leaf + 1], locator);
		walk->ends.junk_samples += is_code(link.leaf) && !is_code(link.call);
	}
	if (sample->user_registers.abi && add_leaf_caller(walk, locator, sample, leaf))
		return;
	if (is_code(link.leaf) && is_code(link.call) && calls[leaf + 1].is_return &&
	    !locator->replay->raw_stacks)
		add_hidden_callers(walk, locator->replay, link, leaf);
}

/** The kernel counts its own frames and the user's together, unless it defers the latter. */
static enum stack_cause judge_chain(struct stack_walk *walk, const struct locator *locator,
				    const struct attr *attr, const struct sample *sample)
{
	if (locator->replay->recording->events.items[sample->head.event].made)
		return sample->traced.follows_gap ? STACK_TRACE_GAP
		       : sample->traced.is_cut	  ? STACK_TRACE_CUT
						  : STACK_WHOLE;
	if (sample->deferral == DEFERRAL_MISSING)
		return STACK_NOT_DELIVERED;
	if (likely(walk->calls.count != attr_max_stack(attr)) || sample->deferral ||
	    recorder_unwinds(&locator->replay->recording->features))
		return STACK_WHOLE;

	struct unwind_context context = context_of(walk, locator);
	struct call last = vector_last(&walk->calls);

	return last.cpumode == PERF_RECORD_MISC_USER &&
			       unwind_is_root(&context, last.address - last.is_return)
		       ? STACK_WHOLE
		       : STACK_CHAIN_FULL;
}

void stack_walk_run(struct stack_walk *walk, struct locator *locator, const struct task *task,
		    const struct sample *sample)
{
	const struct recording *recording = locator->replay->recording;
	const struct event *event = &recording->events.items[sample->head.event];
	const struct attr *attr = &event->attr;
	bool in_kernel = record_cpumode(&sample->head) == PERF_RECORD_MISC_KERNEL;
	size_t first_user = 0;

	walk->calls.count = 0;
	walk->end = (struct stack_end){ .cause = STACK_WHOLE };
	add_recorded_chain(walk, sample->chain);
	if (in_kernel && !(attr->sample_type & PERF_SAMPLE_CALLCHAIN) && event_has_stacks(event))
		vector_push(&walk->calls,
			    (struct call){ sample->ip, .cpumode = PERF_RECORD_MISC_KERNEL });
	while (first_user < walk->calls.count &&
	       walk->calls.items[first_user].cpumode != PERF_RECORD_MISC_USER)
		first_user++;

	// Recorders that unwind for themselves leave the user frames in the chain.
	bool has_user_calls = first_user < walk->calls.count;

	if (has_user_calls && in_kernel)
		locator_follow_user_pc(locator, task, walk->calls.items[first_user].address);
	if (!attr_has_dumps(attr) && !attr_has_lbr_stacks(attr))
		walk->end.cause = judge_chain(walk, locator, attr, sample);
	if (attr_has_lbr_stacks(attr) && sample_branch_count(sample))
		add_lbr_calls(walk, &recording->features, sample, first_user);
	else if (has_user_calls && !attr_has_dumps(attr) && !event->made)
		mend_frame_pointers(walk, locator, attr, sample, first_user);
	else if (sample->user_registers.abi && !has_user_calls && attr_has_dumps(attr))
		add_unwound_calls(walk, locator, task, sample);
	walk->ends.samples++;
	if (walk->end.cause != STACK_WHOLE)
		stack_ends_count_partial(&walk->ends, walk->end, 1);
}

void stack_walk_add_branches(struct stack_walk *walk, struct locator *locator,
			     const struct sample *sample)
{
	size_t added = 2 * sample_branch_count(sample);

	if (!walk->calls.count)
		vector_push(&walk->calls,
			    (struct call){ sample->ip, .cpumode = record_cpumode(&sample->head) });

	size_t callers = walk->calls.count - 1;

	vector_resize(&walk->calls, walk->calls.count + added);

	struct call *slots = walk->calls.items + 1;

	memmove(slots + added, slots, callers * sizeof(*slots));
	for (size_t i = 0; i < added; i++) {
		struct branch branch = sample_branch(sample, i / 2);
		uint64_t address = i % 2 ? branch.from : branch.to;

		slots[i] =
			(struct call){ address, .cpumode = label_cpumode_of(locator, address, 0) };
	}
}

void stack_walk_fini(struct stack_walk *walk)
{
	vector_fini(&walk->calls);
	vector_fini(&walk->unwound);
	stack_ends_fini(&walk->ends);
	rule_cache_fini(&walk->rules);
	hidden_callers_fini(&walk->hidden);
}
