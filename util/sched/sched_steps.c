#include "util/sched/sched_steps.h"

static const struct trace_row tracepoints[] = {
	[SCHED_STEP_SWITCH] = { "sched:sched_switch",
				{ "prev_pid", "next_pid", "prev_state", "prev_prio" },
				{ "next_comm", "prev_comm" } },
	[SCHED_STEP_WAKING] = { "sched:sched_waking", { "common_pid", "pid" }, { "comm" } },
	[SCHED_STEP_WAKEUP] = { "sched:sched_wakeup", { "common_pid", "pid" }, { "comm" } },
	[SCHED_STEP_NEW] = { "sched:sched_wakeup_new", { "common_pid", "pid" }, { "comm" } },
	[SCHED_STEP_MIGRATE] = { "sched:sched_migrate_task",
				 { "common_pid", "pid", "orig_cpu", "dest_cpu" },
				 { "comm" } },
	[SCHED_STEP_RUNTIME] = { "sched:sched_stat_runtime",
				 { "common_pid", "pid", "runtime" },
				 { "comm" } },
};

void sched_steps_find_events(struct trace_table *table, const struct recording *recording)
{
	trace_table_init(table, recording, tracepoints, ARRAY_LEN(tracepoints));
}

/** Kernels differ in which higher bit marks a preemption. */
static char state_letter(uint64_t bits)
{
	return "SDTtXZPIR"[__builtin_ctzll(bits | 0x100)];
}

static bool read_sample(const struct trace_table *table, const struct sample *sample,
			struct sched_step *step)
{
	struct trace_values values;

	// Both tell of each wake-up, and sched_waking comes first, in the thread of the waker.
	if (!trace_table_read(table, sample, &values) ||
	    (values.row == SCHED_STEP_WAKEUP && table->sampled >> SCHED_STEP_WAKING & 1))
		return false;
	step->kind = values.row;
	step->host_tid = (uint32_t)values.numbers[0];
	step->other_host_tid = (uint32_t)values.numbers[1];
	step->other_comm = values.strings[0];
	step->comm = values.strings[1];
	if (step->kind == SCHED_STEP_SWITCH) {
		step->state = state_letter(values.numbers[2]);
		step->priority = (int32_t)values.numbers[3];
	} else if (step->kind == SCHED_STEP_MIGRATE) {
		step->from_cpu = (int32_t)values.numbers[2];
		step->to_cpu = (int32_t)values.numbers[3];
	} else {
		step->runtime_ns = values.numbers[2];
	}
	return true;
}

struct sched_step *sched_steps_add(struct sched_steps *steps, const struct trace_table *table,
				   const union record *record)
{
	const struct record_head *head = &record->head;

	vector_reserve(&steps->list, steps->list.count + 1);

	struct sched_step *step = &steps->list.items[steps->list.count];

	*step = (struct sched_step){ .record = record };
	if (head->type == PERF_RECORD_SAMPLE) {
		if (!read_sample(table, &record->sample, step))
			return NULL;
	} else if (head->type == PERF_RECORD_FORK || head->type == PERF_RECORD_COMM) {
		step->kind = SCHED_STEP_TASK;
	} else if (head->type == PERF_RECORD_LOST) {
		step->kind = SCHED_STEP_LOST;
	} else if (head->misc & PERF_RECORD_MISC_SWITCH_OUT) {
		return NULL;
	} else {
		step->kind = SCHED_STEP_ARRIVE;
	}
	steps->list.count++;
	return step;
}

static bool is_of_scheduler(const char *name)
{
	return !strcmp(name, "schedule") || !strcmp(name, "__schedule") ||
	       !strcmp(name, "preempt_schedule") || ends_with(name, "_sched_switch");
}

void sched_steps_add_stack(struct sched_steps *steps, struct sched_step *step,
			   struct sample_view *view, uint64_t limit)
{
	step->first_name = (uint32_t)steps->names.count;
	if (!sample_view_take(view, &step->record->sample))
		return;
	for (size_t i = 0; i < view->call_count && step->depth < limit; i++) {
		const char *name = frame_namer_get(&view->namer, view->calls[i])->symbol.name;

		if (name && view->calls[i].cpumode == PERF_RECORD_MISC_KERNEL &&
		    is_of_scheduler(name))
			continue;
		vector_push(&steps->names, name);
		step->depth++;
	}
}
