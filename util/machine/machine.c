/** Answers questions from the histories. */
#include "util/machine/machine.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/machine/history.h"

/** The item of a history that holds at @moment, or NULL. Narrows the task's span to the item's. */
static const void *find_version(const void *items, size_t count, size_t item_size,
				struct moment moment, struct task *task)
{
	const struct moment *found = NULL;

	for (size_t low = 0, high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		const struct moment *since =
			(const void *)((const char *)items + middle * item_size);

		if (moment_before(moment, *since)) {
			task->until = moment_before(*since, task->until) ? *since : task->until;
			high = middle;
		} else {
			task->since = moment_before(task->since, *since) ? *since : task->since;
			found = since;
			low = middle + 1;
		}
	}
	return found;
}

#define version_at(history, moment, task) \
	find_version((history)->items, (history)->count, vector_item_size(history), moment, task)

static const struct thread_version *thread_at(const struct machine *machine, int32_t tid,
					      struct moment moment, struct task *task)
{
	const struct thread_history *history = find_thread(machine, tid);

	return history ? version_at(history, moment, task) : NULL;
}

struct task machine_task(const struct machine *machine, int32_t pid, int32_t tid,
			 struct moment moment)
{
	struct task task = { .pid = pid, .tid = tid, .until = { UINT64_MAX, UINT64_MAX } };
	const struct thread_version *thread = thread_at(machine, tid, moment, &task);
	const struct space_version *kernel = version_at(&machine->kernel_spaces, moment, &task);
	const struct space_version *user = NULL;

	if (kernel)
		task.kernel_space = kernel->space;
	if (thread) {
		task.name = thread->name;
		task.settled_name = thread->name ?: thread->life->first_name;
		task.last_name = thread->life->last_name;
	} else {
		thread = thread_at(machine, pid, moment, &task);  // it still has its process's maps
	}
	if (thread)
		user = version_at(&machine->processes.items[thread->life->process].history, moment,
				  &task);
	if (user) {
		task.space = user->space;
		task.space_before_exec = user->before_exec;
	}
	return task;
}

const struct mapping *machine_user_mapping(const struct machine *machine, space_id space,
					   uint64_t address)
{
	return address_space_find(&machine->spaces, space, address);
}

bool machine_is_below_4_gib(const struct machine *machine, space_id space)
{
	return space.n && !address_space_next(&machine->spaces, space, UINT64_C(1) << 32);
}

const struct mapping *machine_kernel_mapping(const struct machine *machine, space_id kernel_space,
					     uint64_t address)
{
	// The image comes last because old recordings give it bounds that cover the modules.
	const struct mapping *mapping = address_space_find(&machine->spaces, kernel_space, address);

	return mapping || !mapping_contains(&machine->kernel_image, address)
		       ? mapping
		       : &machine->kernel_image;
}

const struct dso *machine_kernel(const struct machine *machine)
{
	return machine->catalog.kernel;
}

const char *machine_cgroup(const struct machine *machine, uint64_t id)
{
	uint64_t position = u64_map_get(&machine->cgroups, id, UINT64_MAX);

	return position == UINT64_MAX ? NULL : machine->recording->sideband.items[position].name;
}

const char *task_name(const char *name, int32_t tid, struct task_name_buffer *buffer)
{
	if (name)
		return name;
	snprintf(buffer->text, sizeof(buffer->text), ":%" PRId32, tid);
	return buffer->text;
}
