#include "util/machine/machine.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "util/base/text.h"
#include "util/machine/dso_catalog.h"
#include "util/machine/jit_code.h"
#include "util/machine/moved_code.h"

// A history is a vector in order of moment, whose items each begin with the moment they took hold.

struct space_version {
	struct moment since;
	space_id space, before_exec;
};

DEFINE_VECTOR(space_history, struct space_version);

struct process {
	struct space_history history;

	// How things stand while the machine is being built. An exec forgets them.
	struct mapping program;	 // see moved_code_track_program()
	const struct dso *jitdump;
	space_id jit_areas;  // see jit_code_map_area()
};

/** One use of a tid, from its fork to the next fork that takes the number. */
struct life {
	int32_t pid;
	uint32_t process;  // position in the machine's processes
	const char *first_name, *last_name;
};

struct thread_version {
	struct moment since;
	struct life *life;
	const char *name;
};

DEFINE_VECTOR(thread_history, struct thread_version);

struct machine {
	struct dso_catalog catalog;
	struct address_spaces spaces;
	struct u64_map thread_of_tid;
	VECTOR(struct thread_history) threads;
	VECTOR(struct process) processes;
	struct space_history kernel_spaces;
	struct mapping kernel_image;
	struct u64_map cgroups;	 // id to position in the side-band
	const struct recording *recording;
	struct arena arena;
};

static const struct moment DAWN = { 0, 0 };

static struct thread_history *find_thread(const struct machine *machine, int32_t tid)
{
	uint64_t position = u64_map_get(&machine->thread_of_tid, (uint32_t)tid, UINT64_MAX);

	return position == UINT64_MAX ? NULL : &machine->threads.items[position];
}

static struct space_version latest_space(const struct space_history *history)
{
	return history->count ? vector_last(history) : (struct space_version){ 0 };
}

static void change_space(struct space_history *history, struct moment since, space_id space)
{
	vector_push(history,
		    (struct space_version){ since, space, latest_space(history).before_exec });
}

static uint32_t add_process(struct machine *machine)
{
	vector_push(&machine->processes, (struct process){ 0 });
	return machine->processes.count - 1;
}

static void add_thread_version(struct machine *machine, int32_t tid, struct thread_version version)
{
	struct u64_pair new_thread = { (uint32_t)tid, machine->threads.count };
	uint64_t position = u64_map_upsert(&machine->thread_of_tid, &new_thread)->value;

	vector_resize(&machine->threads, machine->thread_of_tid.count);
	vector_push(&machine->threads.items[position], version);
}

static struct life *current_life(struct machine *machine, int32_t pid, int32_t tid);

static struct life *begin_life(struct machine *machine, int32_t pid, int32_t tid,
			       struct moment since)
{
	struct life *life = arena_alloc(&machine->arena, sizeof(*life));

	life->pid = pid;
	life->process = pid == tid || pid == -1 ? add_process(machine)
						: current_life(machine, pid, pid)->process;
	add_thread_version(machine, tid, (struct thread_version){ since, life, NULL });
	return life;
}

/** A thread that is met without a fork was there all along. */
static struct life *current_life(struct machine *machine, int32_t pid, int32_t tid)
{
	struct thread_history *history = find_thread(machine, tid);

	return history ? vector_last(history).life : begin_life(machine, pid, tid, DAWN);
}

static struct process *process_of(struct machine *machine, const struct life *life)
{
	return &machine->processes.items[life->process];
}

static void rename_thread(struct machine *machine, struct life *life, int32_t tid, const char *name,
			  struct moment since)
{
	life->first_name = life->first_name ?: name;
	life->last_name = name;
	add_thread_version(machine, tid, (struct thread_version){ since, life, name });
}

static void apply_comm(struct machine *machine, const struct sideband *comm)
{
	struct life *life = current_life(machine, comm->pid, comm->tid);

	rename_thread(machine, life, comm->tid, comm->name, comm->head.moment);
	if (comm->head.misc & PERF_RECORD_MISC_COMM_EXEC) {
		struct process *process = process_of(machine, life);
		struct space_history *history = &process->history;

		*process = (struct process){ .history = *history };
		vector_push(history,
			    (struct space_version){ .since = comm->head.moment,
						    .before_exec = latest_space(history).space });
	}
}

static void apply_fork(struct machine *machine, const struct sideband *fork)
{
	struct moment now = fork->head.moment;
	struct life *parent = current_life(machine, fork->task.parent_pid, fork->task.parent_tid);

	if (parent->pid != fork->task.parent_pid)  // the tid was reused, and that fork was lost
		parent = begin_life(machine, fork->task.parent_pid, fork->task.parent_tid, now);

	struct life *child = begin_life(machine, fork->pid, fork->tid, now);
	// The recorder makes up forks for tasks that were already running, and lists their maps
	// itself.
	bool made_up = fork->head.misc & PERF_RECORD_MISC_FORK_EXEC;

	if (parent->last_name)
		rename_thread(machine, child, fork->tid, parent->last_name, now);
	if (fork->pid == fork->tid && !made_up) {
		struct process *from = process_of(machine, parent),
			       *to = process_of(machine, child);

		change_space(&to->history, now, latest_space(&from->history).space);
		to->program = from->program;
	}
}

static struct mapping mapping_over(uint64_t start, uint64_t length, uint64_t offset,
				   const struct dso *dso)
{
	return (struct mapping){ start, start + min_u64(length, UINT64_MAX - start), offset, dso };
}

static void add_mapping(struct machine *machine, struct space_history *history,
			const struct sideband *record, struct mapping mapping)
{
	change_space(history, record->head.moment,
		     address_space_map(&machine->spaces, latest_space(history).space, mapping));
}

/** The part of anonymous memory @area that lies in [@start, @end). */
static space_id map_anonymous_part(struct machine *machine, struct process *process, space_id space,
				   struct mapping area, uint64_t start, uint64_t end)
{
	area.start = area.offset = max_u64(area.start, start);
	area.end = min_u64(area.end, end);
	if (process->jitdump && area.dso->kind == DSO_JIT)
		return jit_code_map_area(&machine->spaces, space, &process->jit_areas, area);
	return address_space_map(&machine->spaces, space, area);
}

static space_id map_anonymous(struct machine *machine, struct process *process,
			      const struct sideband *mmap, const struct dso *dso)
{
	struct mapping area = mapping_over(mmap->mmap.start, mmap->mmap.length, 0, dso);
	space_id space = latest_space(&process->history).space;

	if (moved_code_covers_file(&machine->spaces, space, mmap))
		return space;
	space = map_anonymous_part(machine, process, space, area, 0, process->program.start);
	return map_anonymous_part(machine, process, space, area, process->program.end, UINT64_MAX);
}

static space_id map_file(struct machine *machine, struct process *process,
			 const struct sideband *mmap, const struct dso *dso)
{
	struct address_spaces *spaces = &machine->spaces;
	struct mapping mapping =
		mapping_over(mmap->mmap.start, mmap->mmap.length,
			     dso->kind == DSO_VDSO ? 0 : mmap->mmap.file_offset, dso);
	space_id space = latest_space(&process->history).space;

	mapping = moved_code_bridge(spaces, space, mapping);
	if (mmap->mmap.protection & PROT_EXEC)
		moved_code_track_program(&process->program, &mapping);
	if (process->jit_areas.n)
		process->jit_areas =
			address_space_unmap(spaces, process->jit_areas, mapping.start, mapping.end);
	return address_space_map(spaces, space, mapping);
}

static void apply_jit_event(struct machine *machine, const struct jit_event *event)
{
	struct process *process =
		process_of(machine, current_life(machine, event->pid, event->pid));
	struct space_version latest = latest_space(&process->history);

	if (process->jitdump == event->mapping.dso)  // else the program is gone
		change_space(&process->history,
			     moment_before(event->moment, latest.since) ? latest.since
									: event->moment,
			     address_space_map(&machine->spaces, latest.space, event->mapping));
}

static void apply_user_mmap(struct machine *machine, const struct sideband *mmap)
{
	const struct dso *dso = dso_catalog_user(&machine->catalog, mmap);
	struct process *process = process_of(machine, current_life(machine, mmap->pid, mmap->tid));
	bool is_anonymous = dso->kind == DSO_JIT || dso->kind == DSO_DATA;

	if (jitdump_is_announced_by(mmap))
		process->jitdump = dso_catalog_jitdump(&machine->catalog, mmap);
	else
		change_space(
			&process->history, mmap->head.moment,
			(is_anonymous ? map_anonymous : map_file)(machine, process, mmap, dso));
}

static void apply_kernel_mmap(struct machine *machine, const struct sideband *mmap)
{
	struct dso_catalog *catalog = &machine->catalog;
	uint64_t start = mmap->mmap.start, length = mmap->mmap.length;

	if (start == UINT64_MAX)  // hiperf describes the image a second time, with no address
		return;
	if (dso_is_kernel_image(mmap->name))
		machine->kernel_image = mapping_over(start, start || length ? length : UINT64_MAX,
						     start, dso_catalog_kernel(catalog, mmap));
	else if (mmap->name[0] == '/' || mmap->name[0] == '[')
		add_mapping(machine, &machine->kernel_spaces, mmap,
			    mapping_over(start, length, 0, dso_catalog_module(catalog, mmap)));
	else if (catalog->kernel && !strcmp(mmap->name, "__entry_SYSCALL_64_trampoline"))
		// A second view of some kernel text, whose first address is in the offset field.
		add_mapping(machine, &machine->kernel_spaces, mmap,
			    mapping_over(start, length, mmap->mmap.file_offset, catalog->kernel));
}

static void apply_ksymbol(struct machine *machine, const struct sideband *record)
{
	struct space_history *history = &machine->kernel_spaces;
	space_id space = latest_space(history).space;
	const struct mapping *old =
		address_space_find(&machine->spaces, space, record->ksymbol.start);

	if (!record->ksymbol.removed)
		add_mapping(machine, history, record,
			    mapping_over(record->ksymbol.start, record->ksymbol.length, 0,
					 dso_catalog_ksymbol(&machine->catalog, record)));
	else if (old && old->dso->kind == DSO_KSYMBOL)
		change_space(history, record->head.moment,
			     address_space_unmap(&machine->spaces, space, old->start, old->end));
}

static void apply(struct machine *machine, const struct sideband *record)
{
	unsigned cpumode = record_cpumode(&record->head);

	switch (record->head.type) {
	case PERF_RECORD_COMM:
		apply_comm(machine, record);
		break;
	case PERF_RECORD_FORK:
		apply_fork(machine, record);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (cpumode == PERF_RECORD_MISC_KERNEL)
			apply_kernel_mmap(machine, record);
		else if (cpumode < PERF_RECORD_MISC_GUEST_KERNEL)
			apply_user_mmap(machine, record);
		break;
	case PERF_RECORD_KSYMBOL:
		apply_ksymbol(machine, record);
		break;
	case PERF_RECORD_CGROUP:
		*u64_map_at(&machine->cgroups, record->cgroup_id) =
			record - machine->recording->sideband.items;
		break;
	default:  // a thread is still sampled after its EXIT, so that changes nothing
		break;
	}
}

struct machine *machine_new(const struct recording *recording, struct jit_roots roots)
{
	struct machine *machine = xcalloc(1, sizeof(*machine));
	AUTO_VECTOR struct jit_events jit = { 0 };
	size_t next = 0;

	machine->recording = recording;
	dso_catalog_init(&machine->catalog, &recording->features);
	rename_thread(machine, current_life(machine, 0, 0), 0, "swapper", DAWN);
	jit_code_read(recording, roots, &machine->catalog, &jit);
	vector_each(record, &recording->sideband) {
		while (next < jit.count &&
		       moment_before(jit.items[next].moment, record->head.moment))
			apply_jit_event(machine, &jit.items[next++]);
		apply(machine, record);
	}
	while (next < jit.count)
		apply_jit_event(machine, &jit.items[next++]);
	return machine;
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	vector_each(history, &machine->threads)
		vector_fini(history);
	vector_each(process, &machine->processes)
		vector_fini(&process->history);
	vector_fini(&machine->threads);
	vector_fini(&machine->processes);
	vector_fini(&machine->kernel_spaces);
	u64_map_fini(&machine->thread_of_tid);
	u64_map_fini(&machine->cgroups);
	address_spaces_fini(&machine->spaces);
	dso_catalog_fini(&machine->catalog);
	arena_fini(&machine->arena);
	free(machine);
}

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
