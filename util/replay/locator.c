#include "util/replay/locator.h"

void locator_init(struct locator *locator, const struct replay *replay)
{
	*locator = (struct locator){
		.replay = replay,
		.machine = replay->machine,
		.whole_kernel = { .end = UINT64_MAX, .dso = machine_kernel(replay->machine) },
	};
}

/** The kernel is recorded without its init text and data, so only symbols can claim those. */
static const struct mapping *search_kernel_symbols(const struct locator *locator, uint64_t address)
{
	const struct dso *kernel = locator->whole_kernel.dso;
	struct symbol symbol;

	return kernel && image_symbol(replay_image(locator->replay, kernel), address, &symbol)
		       ? &locator->whole_kernel
		       : NULL;
}

static void use_user_space(struct locator *locator, space_id space)
{
	if (locator->user_space.n != space.n)
		locator->user_mapping = NULL;
	locator->user_space = space;
}

const struct task *locator_enter(struct locator *locator, const struct record_head *head)
{
	struct task *task = &locator->tasks[(uint32_t)head->tid % LOCATOR_TASKS];

	if (task->tid != head->tid || task->pid != head->pid ||
	    moment_before(head->moment, task->since) || !moment_before(head->moment, task->until))
		*task = machine_task(locator->machine, head->pid, head->tid, head->moment);
	use_user_space(locator, task->space);
	if (locator->kernel_space.n != task->kernel_space.n)
		locator->kernel_mapping = NULL;
	locator->kernel_space = task->kernel_space;
	return task;
}

void locator_follow_user_pc(struct locator *locator, const struct task *task, uint64_t pc)
{
	if (task->space_before_exec.n && !locator_mapping(locator, PERF_RECORD_MISC_USER, pc) &&
	    machine_user_mapping(locator->machine, task->space_before_exec, pc))
		use_user_space(locator, task->space_before_exec);
}

const struct mapping *locator_search(struct locator *locator, unsigned cpumode, uint64_t address)
{
	const struct mapping *mapping = NULL;

	if (cpumode == PERF_RECORD_MISC_USER) {
		mapping = machine_user_mapping(locator->machine, locator->user_space, address);
		locator->user_mapping = mapping ?: locator->user_mapping;
	} else if (cpumode == PERF_RECORD_MISC_KERNEL) {
		mapping = machine_kernel_mapping(locator->machine, locator->kernel_space, address);
		if (!mapping)
			return search_kernel_symbols(locator, address);
		// The image's bounds may cover the modules, so being within them proves nothing.
		if (mapping->dso->kind != DSO_KERNEL || !locator->kernel_space.n)
			locator->kernel_mapping = mapping;
	}
	return mapping;
}
