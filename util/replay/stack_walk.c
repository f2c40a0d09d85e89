#include "util/replay/stack_walk.h"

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

void stack_walk_run(struct stack_walk *walk, struct locator *locator, const struct task *task,
		    const struct sample *sample)
{
	walk->calls.count = 0;
	add_recorded_chain(walk, sample->chain);
	if (record_cpumode(&sample->head) != PERF_RECORD_MISC_KERNEL)
		return;
	vector_each(call, &walk->calls)
		if (call->cpumode == PERF_RECORD_MISC_USER) {
			locator_follow_user_pc(locator, task, call->address);
			break;
		}
}

void stack_walk_fini(struct stack_walk *walk)
{
	vector_fini(&walk->calls);
}
