#include "ui/sched/sched_output.h"

static void add_time(struct table *table, const char *name, uint64_t time_ns)
{
	if (time_ns == UNKNOWN_NS)
		table_string(table, name, NULL);
	else
		table_count(table, name, time_ns);
}

static void add_id(struct table *table, const char *name, int32_t id)
{
	add_time(table, name, id < 0 ? UNKNOWN_NS : (uint64_t)id);
}

static void add_thread(struct table *table, const struct sched_thread *thread, bool is_other)
{
	table_string(table, is_other ? "other_comm" : "comm",
		     *thread->comm.text ? thread->comm.text : NULL);
	add_id(table, is_other ? "other_pid" : "pid", thread->pid);
	add_id(table, is_other ? "other_tid" : "tid", thread->tid);
}

void timehist_table_begin(struct timehist *timehist)
{
	static const char *const columns[] = { "kind",	    "time_ns",	"cpu",	      "comm",
					       "pid",	    "tid",	"other_comm", "other_pid",
					       "other_tid", "wait_ns",	"delay_ns",   "run_ns",
					       "state",	    "priority", "stack",      "from_cpu",
					       "to_cpu" };

	timehist->table = table_new(timehist->format, timehist->output);
	if (!timehist->has_events)
		return;
	for (size_t i = 0; i < ARRAY_LEN(columns); i++)
		table_declare(timehist->table, columns[i]);
	table_fix_columns(timehist->table);
	table_open_list(timehist->table, "events", TABLE_SPREADS);
}

static void add_turn(struct table *table, const struct sched_event *turn)
{
	add_time(table, "wait_ns", turn->wait_ns);
	add_time(table, "delay_ns", turn->delay_ns);
	add_time(table, "run_ns", turn->run_ns);
	table_string(table, "state", (char[]){ turn->state, 0 });
	table_signed(table, "priority", turn->priority);
	if (!turn->depth)
		return;
	table_open_list(table, "stack", TABLE_FOLDS);
	for (size_t i = 0; i < turn->depth; i++)
		table_string(table, NULL, turn->stack[i] ?: "[unknown]");
	table_close_list(table);
}

bool timehist_table_add(void *context, const struct sched_event *event)
{
	static const char *const kinds[] = {
		[SCHED_TURN] = "switch", [SCHED_WAKEUP] = "wakeup", [SCHED_MIGRATION] = "migration"
	};
	struct timehist *timehist = context;
	struct table *table = timehist->table;

	table_open_record(table);
	table_string(table, "kind", kinds[event->kind]);
	table_count(table, "time_ns", event->time_ns);
	add_id(table, "cpu", event->cpu);
	add_thread(table, event->thread, false);
	add_thread(table, event->other, true);
	if (event->kind == SCHED_TURN)
		add_turn(table, event);
	if (event->kind == SCHED_MIGRATION) {
		table_signed(table, "from_cpu", event->from_cpu);
		table_signed(table, "to_cpu", event->to_cpu);
	}
	table_close_record(table);
	return !timehist->output->stopped;
}

static void add_sums(struct table *table, const struct sched_thread *thread)
{
	const struct durations *runs = &thread->runs;

	table_open_record(table);
	add_thread(table, thread, false);
	add_id(table, "parent", thread->parent);
	table_count(table, "turns", thread->turns);
	table_count(table, "unknown_turns", thread->turns - runs->count);
	add_time(table, "run_ns", runs->count ? runs->total_ns : UNKNOWN_NS);
	add_time(table, "min_run_ns", runs->count ? runs->min_ns : UNKNOWN_NS);
	add_time(table, "avg_run_ns", durations_mean(runs));
	add_time(table, "max_run_ns", runs->count ? runs->max_ns : UNKNOWN_NS);
	table_real(table, "stddev_percent", durations_spread(runs), 2);
	table_count(table, "migrations", thread->migrations);
	table_count(table, "sleep_ns", thread->sleep_ns);
	table_count(table, "iowait_ns", thread->blocked_ns);
	table_count(table, "preempt_ns", thread->preempted_ns);
	table_count(table, "delay_ns", thread->delay_ns);
	table_close_record(table);
}

static void add_summary(struct table *table, const struct scheduling *schedule)
{
	AUTO_VECTOR struct u32_vector numbers = { 0 };

	scheduling_list_threads(schedule, &numbers);
	table_open_list(table, "threads", TABLE_SPREADS);
	vector_each(number, &numbers)
		add_sums(table, &schedule->threads.items[*number]);
	table_close_list(table);
	if (table_is_flat(table))
		return;
	table_open_list(table, "cpus", TABLE_JSON_ONLY);
	vector_each(cpu, &schedule->cpus) {
		table_open_record(table);
		table_signed(table, "cpu", cpu->cpu);
		add_time(table, "idle_ns", cpu->is_idle_known ? cpu->idle_ns : UNKNOWN_NS);
		table_close_record(table);
	}
	table_close_list(table);
	table_count(table, "switches", schedule->switches);
	table_count(table, "span_ns", schedule->span_ns);
}

void timehist_table_end(struct timehist *timehist, const struct scheduling *schedule)
{
	if (timehist->has_events)
		table_close_list(timehist->table);
	if (schedule && timehist->has_summary)
		add_summary(timehist->table, schedule);
	table_finish(timehist->table);
}

void delays_table_write(const struct delay_rows *rows, enum table_format format,
			struct output *output)
{
	struct table *table = table_new(format, output);

	table_open_list(table, "rows", TABLE_SPREADS);
	vector_each(row, rows) {
		const struct delays *delays = &row->delays;
		bool is_known = delays->count;

		table_open_record(table);
		table_string(table, "comm", row->comm);
		add_id(table, "tid", row->thread_count > 1 ? -1 : row->tid);
		table_count(table, "thread_count", row->thread_count);
		add_time(table, "run_ns", row->run_ns);
		table_count(table, "delays", delays->count);
		table_count(table, "unknown_delays", delays->unknown_count);
		table_count(table, "delay_ns", delays->total_ns);
		add_time(table, "avg_delay_ns", delays_mean(delays));
		add_time(table, "max_delay_ns", is_known ? delays->max_ns : UNKNOWN_NS);
		add_time(table, "max_start_ns",
			 is_known ? delays->max_end_ns - delays->max_ns : UNKNOWN_NS);
		add_time(table, "max_end_ns", is_known ? delays->max_end_ns : UNKNOWN_NS);
		table_close_record(table);
	}
	table_close_list(table);
	table_finish(table);
}
