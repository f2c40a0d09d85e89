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

static bool is_of_scheduler(const char *name)
{
	return !strcmp(name, "schedule") || !strcmp(name, "__schedule") ||
	       !strcmp(name, "preempt_schedule") || ends_with(name, "_sched_switch");
}

void sched_stacks_add(struct sched_stacks *stacks, const struct sample *sample,
		      struct sample_view *view, uint64_t limit)
{
	size_t first = stacks->names.count;

	if (!sample_view_take(view, sample))
		return;
	for (size_t i = 0; i < view->call_count && stacks->names.count - first < limit; i++) {
		const char *name = frame_namer_get(&view->namer, view->calls[i])->symbol.name;

		if (!name || view->calls[i].cpumode != PERF_RECORD_MISC_KERNEL ||
		    !is_of_scheduler(name))
			vector_push(&stacks->names, name);
	}
}
