/** Replays the side-band, and the loads of any jitdump, into histories. */
#include <sys/mman.h>

#include "util/machine/history.h"
#include "util/machine/jit_code.h"
#include "util/machine/moved_code.h"

// The protection by which simpleperf marks JIT code, whose symbols have run-time addresses.
enum {
	SIMPLEPERF_JIT_PROTECTION = 0x4000
};

static const struct moment DAWN = { 0, 0 };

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
		dso_catalog_reuse_pid(&machine->catalog, comm->pid, comm->head.time_ns);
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
	// perf makes up forks for tasks that were already running, and lists their maps itself.
	bool made_up = fork->head.misc & PERF_RECORD_MISC_FORK_EXEC;

	if (parent->last_name)
		rename_thread(machine, child, fork->tid, parent->last_name, now);
	if (fork->pid == fork->tid && !made_up) {
		struct process *from = process_of(machine, parent),
			       *to = process_of(machine, child);
		space_id space = latest_space(&from->history).space;

		dso_catalog_reuse_pid(&machine->catalog, fork->pid, fork->head.time_ns);
		// Most children write no map, and so cost nothing.
		if (from->jit_areas.n &&
		    mapped_files_have_perf_map(&machine->mapped_files, fork->pid))
			space = jit_code_inherit(&machine->spaces, space, from->jit_areas,
						 &machine->catalog, fork->pid);
		change_space(&to->history, now, space);
		to->jit_areas = from->jit_areas;
		to->program = from->program;
	}
}

static struct mapping mapping_over(uint64_t start, uint64_t length, uint64_t offset,
				   const struct dso *dso)
{
	return (struct mapping){ start, start + min_u64(length, UINT64_MAX - start), offset,
				 .dso = dso };
}

/** Each shared file or segment gets a place of its own among all 64-bit numbers. */
static uint64_t shared_bias_of(const struct sideband *mmap)
{
	const uint64_t page = 4096;

	if (!(mmap->mmap.flags & MAP_SHARED))
		return 0;

	uint64_t device = (uint64_t)mmap->mmap.major << 32 | mmap->mmap.minor;
	uint64_t object = hash_pair(hash_pair(device, mmap->mmap.inode),
				    mmap->mmap.inode ? 0 : hash_string(mmap->name));

	return (object & -page) + mmap->mmap.file_offset - mmap->mmap.start;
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
	// Data replaces a JIT's code, unless the times of a jitdump say what does.
	if (area.dso->kind == DSO_JIT || process->jitdump)
		return jit_code_map_area(&machine->spaces, space, &process->jit_areas, area);
	if (process->jit_areas.n)
		process->jit_areas = address_space_unmap(&machine->spaces, process->jit_areas,
							 area.start, area.end);
	return address_space_map(&machine->spaces, space, area);
}

static space_id map_anonymous(struct machine *machine, struct process *process,
			      const struct sideband *mmap, const struct dso *dso)
{
	struct mapping area = mapping_over(mmap->mmap.start, mmap->mmap.length, 0, dso);
	space_id space = latest_space(&process->history).space;

	area.shared_bias = shared_bias_of(mmap);
	if (moved_code_covers_file(&machine->spaces, space, mmap))
		return space;
	if (dso->kind == DSO_JIT)
		dso_catalog_note_jit_code(&machine->catalog, mmap->pid, area.start, area.end);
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

	mapping.shared_bias = shared_bias_of(mmap);
	if (mmap->mmap.protection == SIMPLEPERF_JIT_PROTECTION)
		mapping.offset = mapping.start;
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

static void apply_user_mmap(struct machine *machine, const struct sideband *record)
{
	const struct sideband unzipped = mapped_files_unzip(&machine->mapped_files, record);
	const struct sideband *mmap = &unzipped;
	const struct dso *dso =
		mapped_files_is_generated(&machine->mapped_files, record)
			? dso_catalog_named_jit(&machine->catalog, mmap->pid, mmap->name)
			: dso_catalog_user(&machine->catalog, mmap);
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
	machine->mapped_files =
		(struct mapped_files){ .catalog = &machine->catalog, .roots = roots };
	if (!roots.symfs)
		containers_init(&machine->catalog.containers, recording);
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
	dso_catalog_find_rivals(&machine->catalog);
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
	mapped_files_fini(&machine->mapped_files);
	dso_catalog_fini(&machine->catalog);
	arena_fini(&machine->arena);
	free(machine);
}
