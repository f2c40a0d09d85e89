#include "ui/info/tasks.h"

#include <inttypes.h>
#include <sys/mman.h>

enum {
	DEEPEST_INDENT = 64,  // a chain of forks would make the text grow by its square
	MAP_INDENT = 32,
};

/** One use of a tid. Threads are numbered from 1, and 0 stands above those without a parent. */
struct thread {
	int32_t pid, tid, parent_tid;
	const char *name;
	uint32_t parent, leader, first_child, next_sibling, depth;
	space_id space;	 // of a leader: the last that its process had
};

struct tree {
	VECTOR(struct thread) threads;
	struct u64_map thread_of_tid;
	struct address_spaces spaces;
	struct dso
		*dsos;	// one for each record of the side-band, so that a mapping leads to its own
};

static uint32_t add_thread(struct tree *tree, int32_t pid, int32_t tid, uint32_t leader)
{
	uint32_t number = tree->threads.count;

	vector_push(&tree->threads, (struct thread){ pid, tid, -1, .leader = leader ?: number });
	*u64_map_at(&tree->thread_of_tid, (uint32_t)tid) = number;
	return number;
}

static uint32_t find_leader(struct tree *tree, int32_t pid)
{
	return u64_map_get(&tree->thread_of_tid, (uint32_t)pid, 0) ?: add_thread(tree, pid, pid, 0);
}

static uint32_t find_thread(struct tree *tree, int32_t pid, int32_t tid)
{
	uint32_t leader = find_leader(tree, pid);

	return u64_map_get(&tree->thread_of_tid, (uint32_t)tid, 0)
		       ?: add_thread(tree, pid, tid, leader);
}

static space_id *space_of(struct tree *tree, uint32_t thread)
{
	return &tree->threads.items[tree->threads.items[thread].leader].space;
}

static void take_fork(struct tree *tree, const struct sideband *record)
{
	uint32_t parent = find_thread(tree, record->task.parent_pid, record->task.parent_tid);
	uint32_t leader = record->pid == record->tid ? 0 : find_leader(tree, record->pid);
	uint32_t number = add_thread(tree, record->pid, record->tid, leader);
	struct thread *child = &tree->threads.items[number];

	child->parent = parent;
	child->parent_tid = record->task.parent_tid;
	child->name = tree->threads.items[parent].name;
	child->depth = tree->threads.items[parent].depth + 1;
	// perf makes up such a fork for a process that already ran, which has its own mappings.
	if (!leader && !(record->head.misc & PERF_RECORD_MISC_FORK_EXEC))
		child->space = *space_of(tree, parent);
}

static void take_record(struct tree *tree, const struct sideband *record, const struct dso *dso)
{
	bool is_comm = record->head.type == PERF_RECORD_COMM;

	if (record->head.type == PERF_RECORD_FORK)
		take_fork(tree, record);
	if (!is_comm && !(record_is_mmap(&record->head) && record->mmap.length &&
			  record_cpumode(&record->head) == PERF_RECORD_MISC_USER))
		return;

	uint32_t thread = find_thread(tree, record->pid, record->tid);
	space_id *space = space_of(tree, thread);
	uint64_t start = record->mmap.start;

	if (is_comm)
		tree->threads.items[thread].name = record->name;
	if (is_comm && record->head.misc & PERF_RECORD_MISC_COMM_EXEC)
		*space = (space_id){ 0 };
	if (!is_comm && start + record->mmap.length > start)
		*space =
			address_space_map(&tree->spaces, *space,
					  (struct mapping){ start, start + record->mmap.length,
							    record->mmap.file_offset, .dso = dso });
}

static void add_maps(const struct tree *tree, const struct recording *recording, space_id space,
		     int indent, struct text *text)
{
	for (const struct mapping *map = address_space_next(&tree->spaces, space, 0); map;
	     map = address_space_next(&tree->spaces, space, map->end)) {
		const struct sideband *record = &recording->sideband.items[map->dso - tree->dsos];
		uint32_t protection = record->mmap.protection;

		text_printf(text, "%*s%" PRIx64 "-%" PRIx64 " %c%c%c%c %08" PRIx64 " %" PRIu64 " ",
			    MAP_INDENT + indent, "", map->start, map->end,
			    protection & PROT_READ ? 'r' : '-', protection & PROT_WRITE ? 'w' : '-',
			    protection & PROT_EXEC ? 'x' : '-',
			    record->mmap.flags & MAP_SHARED ? 's' : 'p', map->offset,
			    record->mmap.inode);
		text_add_visible(text, record->name);
		text_add_char(text, '\n');
	}
}

/** Depth first; 0 after the last. */
static uint32_t next_thread(const struct thread *threads, uint32_t at)
{
	if (threads[at].first_child)
		return threads[at].first_child;
	while (at && !threads[at].next_sibling)
		at = threads[at].parent;
	return threads[at].next_sibling;
}

void tasks_write(const struct recording *recording, bool maps, struct output *output)
{
	struct tree tree = { .dsos = xcalloc(recording->sideband.count + 1, sizeof(*tree.dsos)) };

	vector_resize(&tree.threads, 1);
	add_thread(&tree, 0, 0, 0);
	vector_last(&tree.threads).name = "swapper";
	vector_each(record, &recording->sideband)
		take_record(&tree, record, &tree.dsos[record - recording->sideband.items]);

	struct thread *threads = tree.threads.items;

	for (uint32_t i = tree.threads.count; --i;) {
		threads[i].next_sibling = threads[threads[i].parent].first_child;
		threads[threads[i].parent].first_child = i;
	}
	text_add(&output->text, "#      pid      tid     ppid  comm\n");
	for (uint32_t at = 0; (at = next_thread(threads, at)) && !output->stopped;) {
		const struct thread *thread = &threads[at];
		int indent = (int)min_u64(thread->depth, DEEPEST_INDENT);
		struct task_name_buffer buffer;

		text_printf(&output->text, "  %8d %8d %8d |%*s", thread->pid, thread->tid,
			    thread->parent_tid, indent, "");
		text_add_visible(&output->text, task_name(thread->name, thread->tid, &buffer));
		text_add_char(&output->text, '\n');
		if (maps)
			add_maps(&tree, recording, *space_of(&tree, at), indent, &output->text);
		output_drain(output);
	}
	vector_fini(&tree.threads);
	u64_map_fini(&tree.thread_of_tid);
	address_spaces_fini(&tree.spaces);
	free(tree.dsos);
}
