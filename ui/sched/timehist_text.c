#include <inttypes.h>
#include <stdio.h>

#include "ui/sched/sched_output.h"

enum {
	NAME_WIDTH = 30,
	TIME_WIDTH = 9,
};

#define DASHES "------------------------------"

static void add_spaces(struct text *text, ptrdiff_t count)
{
	text_repeat(text, ' ', count);
}

/** Cut and not rounded, as in perf. */
static void add_milliseconds(struct text *text, uint64_t time_ns, int width)
{
	if (time_ns == UNKNOWN_NS) {
		add_spaces(text, width - (int)strlen("unknown"));
		text_add(text, "unknown");
		return;
	}
	text_add_decimal(text, time_ns / 1000000, width - 4, ' ');
	text_add_char(text, '.');
	text_add_decimal(text, time_ns / 1000 % 1000, 3, '0');
}

static void add_name(struct text *text, const struct sched_thread *thread, bool has_pid)
{
	text_add_visible(text, thread->comm.text);
	text_add(text, *thread->comm.text ? "[" : ":");
	text_add_decimal(text, (uint32_t)thread->tid, 0, ' ');
	if (*thread->comm.text && has_pid && thread->pid > 0 && thread->pid != thread->tid)
		text_printf(text, "/%" PRId32, thread->pid);
	text_add(text, *thread->comm.text ? "]" : "");
}

static struct thread_label make_label(struct timehist *timehist, const struct sched_thread *thread)
{
	AUTO(text_fini) struct text text = { 0 };

	if (thread->is_idle)
		text_add(&text, "<idle>");
	else
		add_name(&text, thread, true);

	size_t size = text.count, columns = text_columns(text.items, size);

	add_spaces(&text, NAME_WIDTH - (ptrdiff_t)columns);
	return (struct thread_label){
		thread->comm, thread->pid,
		thread->tid,  interner_keep(&timehist->label_texts, text_string(&text)),
		size,	      text.count,
		columns
	};
}

static inline const struct thread_label *label_of(struct timehist *timehist,
						  const struct sched_thread *thread)
{
	if (thread->number >= timehist->labels.count)
		vector_resize(&timehist->labels, thread->number + 1);

	struct thread_label *label = &timehist->labels.items[thread->number];

	if (!label->text || label->pid != thread->pid || label->tid != thread->tid ||
	    memcmp(label->comm.text, thread->comm.text, COMM_SIZE) != 0)
		*label = make_label(timehist, thread);
	return label;
}

static inline void add_label(struct timehist *timehist, const struct sched_thread *thread,
			     bool is_padded)
{
	const struct thread_label *label = label_of(timehist, thread);

	if (is_padded && label->padded_size == NAME_WIDTH)  // a constant size is copied in line
		text_add_bytes(&timehist->output->text, label->text, NAME_WIDTH);
	else
		text_add_bytes(&timehist->output->text, label->text,
			       is_padded ? label->padded_size : label->size);
}

/** Adds @template, and returns where. A byte more may be written there. */
static inline char *add_template(struct text *text, const char *template)
{
	size_t start = text->count;

	vector_reserve(text, start + strlen(template) + 1);
	memcpy(text->items + start, template, strlen(template));
	text->count = start + strlen(template);
	return text->items + start;
}

/** As add_milliseconds(), after two spaces. Most of the work of a listing is here. */
static inline void add_duration(struct timehist *timehist, uint64_t time_ns)
{
	struct text *text = &timehist->output->text;

	if (time_ns >= 1000000000) {
		text_add(text, "  ");
		add_milliseconds(text, time_ns, TIME_WIDTH);
		return;
	}

	uint32_t microseconds = (uint32_t)time_ns / 1000;
	char *cell = add_template(text, "      0.000");

	memcpy(cell + 4, timehist->blanked_digits[microseconds / 1000], 4);
	memcpy(cell + 8, timehist->digits[microseconds % 1000], 4);
}

static inline void add_time_and_cpu(struct timehist *timehist, const struct sched_event *event)
{
	struct text *text = &timehist->output->text;
	uint64_t second = event->time_ns / 1000000000;
	uint32_t microseconds = (uint32_t)(event->time_ns - second * 1000000000) / 1000;

	if (second != timehist->second || !timehist->second_size) {
		timehist->second = second;
		timehist->second_size =
			(size_t)snprintf(timehist->second_text, sizeof(timehist->second_text),
					 "%8" PRIu64 ".", second);
	}
	text_add_bytes(text, timehist->second_text, sizeof(timehist->second_text));
	text->count -= sizeof(timehist->second_text) - timehist->second_size;
	if ((uint32_t)event->cpu >= 1000) {
		text_printf(text, "%06" PRIu32 " [%04" PRId32 "] ", microseconds, event->cpu);
		return;
	}

	char *cells = add_template(text, "000000 [0000] ");

	memcpy(cells, timehist->digits[microseconds / 1000], 4);
	memcpy(cells + 3, timehist->digits[microseconds % 1000], 4);
	memcpy(cells + 9, timehist->digits[event->cpu], 4);
	cells[12] = ']';
}

static void add_heading(const struct timehist *timehist, const char *const cells[8], char cpu_fill)
{
	struct text *text = &timehist->output->text;

	text_printf(text, "%15s %6s ", cells[0], cells[1]);
	if (timehist->shows_cpus) {
		text_add_char(text, ' ');
		for (uint32_t cpu = 0; cpu <= timehist->cpu_count; cpu++)
			text_add_char(text, cpu_fill ?: "0123456789abcdef"[cpu % 16]);
		text_add_char(text, ' ');
	}
	text_printf(text, " %-*s", NAME_WIDTH, cells[2]);
	if (timehist->shows_priority)
		text_printf(text, "  %-8s", cells[3]);
	text_printf(text, "  %9s  %9s  %9s", cells[4], cells[5], cells[6]);
	if (timehist->shows_state)
		text_printf(text, "  %5s", cells[7]);
	text_add_char(text, '\n');
}

void timehist_text_begin(struct timehist *timehist)
{
	static const char *const lines[][8] = {
		{ "time", "cpu", "task name", "prio", "wait time", "sch delay", "run time",
		  "state" },
		{ "", "", "[tid/pid]", "", "(msec)", "(msec)", "(msec)", "" },
		{ "---------------", "------", DASHES, "--------", "---------", "---------",
		  "---------", "-----" },
	};

	for (unsigned number = 0; number < ARRAY_LEN(timehist->digits); number++) {
		char both[16];

		snprintf(both, sizeof(both), "%03u %3u.", number, number);
		memcpy(timehist->digits[number], both, 4);
		memcpy(timehist->blanked_digits[number], both + 4, 4);
	}
	for (size_t i = 0; timehist->has_events && i < ARRAY_LEN(lines); i++)
		add_heading(timehist, lines[i], "\0 -"[i]);
}

static void add_cpu_marks(const struct timehist *timehist, const struct sched_event *event)
{
	struct text *text = &timehist->output->text;
	char mark = event->kind == SCHED_MIGRATION ? 'm'
		    : event->kind == SCHED_WAKEUP  ? ' '
		    : event->thread->is_idle	   ? 'i'
						   : 's';

	text_add(text, event->kind == SCHED_MIGRATION ? "  " : " ");
	for (uint32_t cpu = 0; cpu <= timehist->cpu_count; cpu++)
		text_add_char(text, cpu == (uint32_t)event->cpu ? mark : ' ');
	text_add(text, event->kind == SCHED_MIGRATION ? "  " : " ");
}

static void add_turn(struct timehist *timehist, const struct sched_event *turn)
{
	struct text *text = &timehist->output->text;

	add_label(timehist, turn->thread, true);
	if (timehist->shows_priority)
		text_printf(text, "  %-8" PRId32, turn->priority);
	add_duration(timehist, turn->wait_ns);
	add_duration(timehist, turn->delay_ns);
	add_duration(timehist, turn->run_ns);
	text_add_char(text, ' ');
	if (timehist->shows_state) {
		add_spaces(text, 5);
		text_add_char(text, turn->state);
		text_add_char(text, ' ');
	}

	size_t start = text->count;

	if (timehist->shows_next) {
		text_add(text, " next: ");
		add_name(text, turn->other, false);
	}
	if (timehist->shows_next)
		add_spaces(text, 1 + NAME_WIDTH - (ptrdiff_t)(text->count - start));
	else if (timehist->leaves_room_for_next)
		add_spaces(text, 2 + NAME_WIDTH);
	for (size_t i = 0; i < turn->depth; i++) {
		text_add(text, i ? " <- " : "   ");
		text_add_visible(text, turn->stack[i] ?: "[unknown]");
	}
}

static void add_act(struct timehist *timehist, const struct sched_event *event)
{
	struct text *text = &timehist->output->text;

	if (event->thread->is_idle)
		text_printf(text, "%-*s", NAME_WIDTH, event->thread->comm.text);
	else
		add_label(timehist, event->thread, true);
	add_spaces(text, 3 * (2 + TIME_WIDTH) + 2);
	text_add(text, event->kind == SCHED_WAKEUP ? "awakened: " : "migrated: ");
	add_label(timehist, event->other, false);
	if (event->kind == SCHED_MIGRATION)
		text_printf(text, " cpu %" PRId32 " => %" PRId32, event->from_cpu, event->to_cpu);
}

bool timehist_text_add(void *context, const struct sched_event *event)
{
	struct timehist *timehist = context;
	struct text *text = &timehist->output->text;

	add_time_and_cpu(timehist, event);
	if (timehist->shows_cpus)
		add_cpu_marks(timehist, event);
	text_add_char(text, ' ');
	(event->kind == SCHED_TURN ? add_turn : add_act)(timehist, event);
	text_add_char(text, '\n');
	output_drain(timehist->output);
	return !timehist->output->stopped;
}

static void add_cell(struct text *text, int gap, uint64_t time_ns, int width)
{
	add_spaces(text, gap);
	add_milliseconds(text, time_ns, width);
}

static void add_thread(struct timehist *timehist, const struct sched_thread *thread)
{
	struct text *text = &timehist->output->text;
	const struct durations *runs = &thread->runs;

	add_spaces(text, NAME_WIDTH - (ptrdiff_t)label_of(timehist, thread)->columns);
	add_label(timehist, thread, false);
	text_printf(text, "   %5" PRId32 "  %9" PRIu64, thread->parent, thread->turns);
	add_cell(text, 1, runs->count ? runs->total_ns : UNKNOWN_NS, 12);
	if (timehist->shows_state) {
		add_cell(text, 1, thread->sleep_ns, 10);
		add_cell(text, 1, thread->blocked_ns, 11);
		add_cell(text, 1, thread->preempted_ns, 11);
		add_cell(text, 1, thread->delay_ns, 11);
		text_add(text, " \n");
		return;
	}
	add_cell(text, 1, runs->count ? runs->min_ns : UNKNOWN_NS, 10);
	add_cell(text, 1, durations_mean(runs), 11);
	add_cell(text, 1, runs->count ? runs->max_ns : UNKNOWN_NS, 11);
	text_printf(text, "   %5.2f   %5" PRIu64 "\n", durations_spread(runs), thread->migrations);
}

static void add_idle_times(struct text *text, const struct scheduling *schedule)
{
	text_add(text, "\nIdle stats:\n");
	vector_each(cpu, &schedule->cpus) {
		text_printf(text, "    CPU %2" PRId32 " idle for ", cpu->cpu);
		add_milliseconds(text, cpu->is_idle_known ? cpu->idle_ns : UNKNOWN_NS, 10);
		if (cpu->is_idle_known)
			text_printf(text, "  msec  (%6.2f%%)",
				    100.0 * (double)cpu->idle_ns /
					    (double)(schedule->span_ns ?: 1));
		text_add_char(text, '\n');
	}
}

static void add_summary(struct timehist *timehist, const struct scheduling *schedule)
{
	struct text *text = &timehist->output->text;
	AUTO_VECTOR struct u32_vector numbers = { 0 };
	uint64_t run_ns = 0;

	if (timehist->shows_state)
		text_printf(
			text,
			"\nWait-time summary\n%*s  parent   sched-in     run-time      sleep"
			"      iowait     preempt       delay\n%*s            (count)       (msec)"
			"     (msec)      (msec)      (msec)       (msec)\n",
			NAME_WIDTH, "comm", NAME_WIDTH, "");
	else
		text_printf(text,
			    "\nRuntime summary\n%*s  parent   sched-in     run-time    min-run"
			    "     avg-run     max-run  stddev  migrations\n%*s            (count)"
			    "       (msec)     (msec)      (msec)      (msec)       %%\n",
			    NAME_WIDTH, "comm", NAME_WIDTH, "");
	text_repeat(text, '-', 117);
	text_add_char(text, '\n');
	scheduling_list_threads(schedule, &numbers);
	vector_each(number, &numbers) {
		add_thread(timehist, &schedule->threads.items[*number]);
		run_ns += schedule->threads.items[*number].runs.total_ns;
		output_drain(timehist->output);
	}
	add_idle_times(text, schedule);
	text_printf(
		text,
		"\n    Total number of unique tasks: %zu\nTotal number of context switches: %" PRIu64
		"\n           Total run time (msec): ",
		numbers.count, schedule->switches);
	add_milliseconds(text, run_ns, 6);
	text_add(text, " \n    Total scheduling time (msec): ");
	add_milliseconds(text, schedule->span_ns, 6);
	text_printf(text, "  (x %zu)\n", schedule->cpus.count);
}

void timehist_text_end(struct timehist *timehist, const struct scheduling *schedule)
{
	if (schedule && timehist->has_summary)
		add_summary(timehist, schedule);
	vector_fini(&timehist->labels);
	interner_fini(&timehist->label_texts);
}
