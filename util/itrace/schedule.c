#include "util/itrace/schedule.h"

#include "util/perfdata/chunk_reader.h"

static void take_switch(struct schedule *schedule, const struct sideband *record)
{
	const struct record_head *head = &record->head;
	bool is_start = head->type == PERF_RECORD_ITRACE_START;
	bool leaves = !is_start && head->misc & PERF_RECORD_MISC_SWITCH_OUT;
	struct turn turn = { head->time_ns, leaves ? head->time_ns : UINT64_MAX, head->cpu,
			     is_start ? record->pid : head->pid,
			     is_start ? record->tid : head->tid };

	*u64_map_at(&schedule->pid_of_tid, (uint32_t)turn.tid) = (uint32_t)turn.pid;
	if (head->cpu >= 0)
		vector_push(&schedule->turns, turn);
}

static int compare_turns(const void *left, const void *right, UNUSED void *context)
{
	const struct turn *a = left, *b = right;

	return COMPARE(a->cpu, b->cpu)
		       ?: COMPARE(a->since_ns, b->since_ns)
		       ?: COMPARE(a->left_ns, b->left_ns) ?: COMPARE(a->tid, b->tid);
}

/** Until now, there is an item for each arrival and each departure. */
static void join_turns(struct schedule *schedule)
{
	struct turn *turns = schedule->turns.items;
	size_t kept = 0;

	vector_sort(&schedule->turns, compare_turns, NULL);
	vector_each(turn, &schedule->turns) {
		struct turn *last =
			kept && turns[kept - 1].cpu == turn->cpu ? &turns[kept - 1] : NULL;
		bool is_open = last && last->left_ns == UINT64_MAX;

		// A thread that has exited leaves without its ids.
		if (turn->left_ns != UINT64_MAX && is_open)
			last->left_ns = turn->left_ns;
		else if (!is_open || last->tid != turn->tid)
			turns[kept++] = *turn;
	}
	schedule->turns.count = kept;
}

static void read_births(struct schedule *schedule, const struct recording *recording)
{
	vector_each(record, &recording->sideband) {
		const struct record_head *head = &record->head;
		// Of a fork, this flag means that perf made it up for a thread that already ran.
		bool has_flag = head->misc & PERF_RECORD_MISC_COMM_EXEC;
		struct birth birth = { head->moment.time_ns, record->tid, 0 };

		if (record->tid > 0)
			*u64_map_at(&schedule->pid_of_tid, record->tid) = (uint32_t)record->pid;
		if (head->type == PERF_RECORD_FORK && record->pid == record->tid)
			birth.forked_from = record->task.parent_tid;
		if (head->type == (has_flag ? PERF_RECORD_COMM : PERF_RECORD_FORK))
			vector_push(&schedule->births, birth);
	}
}

struct error *schedule_read(struct schedule *schedule, const struct recording *recording)
{
	struct chunk_reader *reader =
		chunk_reader_new(recording, RECORD_BIT(PERF_RECORD_SWITCH) |
						    RECORD_BIT(PERF_RECORD_SWITCH_CPU_WIDE) |
						    RECORD_BIT(PERF_RECORD_ITRACE_START) |
						    RECORD_BIT(PERF_RECORD_AUX));
	struct error *error = NULL;

	read_births(schedule, recording);
	for (size_t i = 0; i < recording->chunks.count && !error; i++) {
		error = chunk_reader_load(reader, i);
		for (const union record *record; !error && (record = chunk_reader_next(reader));) {
			const struct sideband *sideband = &record->sideband;

			if (record->head.type != PERF_RECORD_AUX)
				take_switch(schedule, sideband);
			else if (sideband->aux.flags & PERF_AUX_FLAG_TRUNCATED)
				vector_push(&schedule->truncations,
					    (struct truncation){ record->head.cpu, record->head.tid,
								 sideband->aux.offset +
									 sideband->aux.size });
		}
	}
	chunk_reader_free(reader);
	join_turns(schedule);
	return error;
}

void schedule_fini(struct schedule *schedule)
{
	vector_fini(&schedule->turns);
	vector_fini(&schedule->births);
	vector_fini(&schedule->truncations);
	u64_map_fini(&schedule->pid_of_tid);
}

const struct turn *schedule_turn_at(const struct schedule *schedule, int32_t cpu, uint64_t time_ns)
{
	const struct turn *turns = schedule->turns.items;
	size_t low = 0;

	for (size_t high = schedule->turns.count; low < high;) {
		const struct turn *middle = &turns[low + (high - low) / 2];

		if (middle->cpu < cpu || (middle->cpu == cpu && middle->since_ns <= time_ns))
			low = middle - turns + 1;
		else
			high = middle - turns;
	}
	if (low && turns[low - 1].cpu == cpu)
		return &turns[low - 1];
	return low < schedule->turns.count && turns[low].cpu == cpu ? &turns[low] : NULL;
}

uint64_t schedule_next_birth(const struct schedule *schedule, uint64_t time_ns)
{
	size_t low = 0;

	for (size_t high = schedule->births.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (schedule->births.items[middle].time_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low < schedule->births.count ? schedule->births.items[low].time_ns : UINT64_MAX;
}
