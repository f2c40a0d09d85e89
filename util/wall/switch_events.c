#include "util/wall/switch_events.h"

#include <linux/futex.h>

enum {
	// Bits of prev_state. Kernels differ in which higher bit marks a preemption.
	STATES_NOT_RUNNABLE = 0xff,
	STATES_DEAD = 0x30,
	FLAGS_OF_INTERRUPTS = 0x08 | 0x10 | 0x40,  // in common_flags: hard, soft and NMI
	ATTR_CONTEXT_SWITCH = 26,
	FUTEX_WAITS = 1 << FUTEX_WAIT | 1 << FUTEX_LOCK_PI | 1 << FUTEX_WAIT_BITSET |
		      1 << FUTEX_WAIT_REQUEUE_PI | 1 << 13,  // the last is FUTEX_LOCK_PI2
};

static const struct {
	const char *name;
	enum step_kind kind;
	const char *fields[4];
} tracepoints[] = {
	{ "sched:sched_switch", STEP_SWITCH, { "prev_pid", "next_pid", "prev_state" } },
	{ "sched:sched_waking", STEP_WAKE, { "common_pid", "pid", "common_flags" } },
	{ "sched:sched_wakeup", STEP_WAKE, { "common_pid", "pid", "common_flags" } },
	{ "syscalls:sys_enter_futex", STEP_FUTEX, { "uaddr", "op", "val", "utime" } },
};

/** Whether @event is the tracepoint @name, with or without modifiers and terms. */
static bool is_named(const struct event *event, const char *name)
{
	return starts_with(event->name, name) && strchr(":/", event->name[strlen(name)]);
}

static struct switch_event classify(const struct event *event, const struct trace_format *format)
{
	// As a member of a sampled group it is only read, at times that are no switches.
	if (event->attr.type == PERF_TYPE_SOFTWARE &&
	    event->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES && event->attr.sample_period)
		return (struct switch_event){ .kind = STEP_LEAVE };
	for (size_t row = 0; format && row < ARRAY_LEN(tracepoints); row++) {
		struct switch_event found = { tracepoints[row].kind, .format = format };
		const char *const *names = tracepoints[row].fields;
		bool fits = is_named(event, tracepoints[row].name);

		for (size_t i = 0; fits && i < ARRAY_LEN(found.fields) && names[i]; i++) {
			found.fields[i] = trace_format_find(format, names[i]);
			fits = found.fields[i] && found.fields[i]->kind == TRACE_INTEGER;
		}
		if (fits)
			return found;
	}
	return (struct switch_event){ .kind = STEP_SAMPLE };
}

static bool is_from_bpf(const struct event *event)
{
	return event->sample_records && !strcmp(event->name, OFF_CPU_BPF_EVENT);
}

/** A clock, or failing that cycles, whose samples are nearly as even in time. */
static const struct event *find_clock(const struct recording *recording)
{
	const struct event *cycles = NULL;

	vector_each(event, &recording->events) {
		if (event_is_clock(event))
			return event;
		if (!cycles && event->sample_records && strstr(event->name, "cycles") &&
		    event->attr.type != PERF_TYPE_TRACEPOINT && !strstr(event->name, "stall"))
			cycles = event;
	}
	return cycles;
}

struct error *switch_events_refuse(const struct recording *recording, enum wall_view view,
				   const char *lack)
{
	const char *advice =
		view == WALL_NONE ? "record with 'perf record --switch-events', which any user may"
		: view == WALL_OFF_CPU ? "record with '" OFF_CPU_RECORD_LINE "'"
		: view == WALL_PATH    ? WALL_ADVICE
				       : WALL_ADVICE
			"; any user may run '" WALL_USER_RECORD_LINE
			"', which gives the times, but no stacks, causes or wakers of sleeps";

	return error_new("cannot show %s: %s %s; %s",
			 view ? wall_view_subject(view) : PARALLELISM_LABEL, recording->path, lack,
			 advice);
}

struct error *switch_events_init(struct switch_events *events, const struct recording *recording,
				 enum wall_view view)
{
	const uint64_t needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	bool has_switches = false, has_fields = true, takes_bpf = false;

	*events = (struct switch_events){
		.recording = recording,
		.decoder = tracepoints_new(recording, NULL, NULL),
		.has_records = recording->record_counts[PERF_RECORD_SWITCH] ||
			       recording->record_counts[PERF_RECORD_SWITCH_CPU_WIDE],
		.clock = find_clock(recording),
	};
	vector_each(event, &recording->events) {
		takes_bpf |= view == WALL_OFF_CPU && is_from_bpf(event);
		// There are no records if no thread ever switched.
		events->has_records |= bits_at(event->attr.flags, ATTR_CONTEXT_SWITCH, 1);
	}
	for (uint32_t i = 0; i < recording->events.count; i++) {
		const struct event *event = &recording->events.items[i];
		struct switch_event found = { .kind = is_from_bpf(event) ? STEP_ABSENCE
									 : STEP_SAMPLE };

		if (!takes_bpf)
			found = classify(event, tracepoints_format(events->decoder, i));
		if (!takes_bpf && event == events->clock)
			found.kind = STEP_CLOCK;
		events->has[found.kind] = true;
		has_switches |= found.kind == STEP_SWITCH && event->sample_records;
		if (found.kind || !i)
			has_fields &= (event->attr.sample_type & needed) == needed &&
				      attr_has(&event->attr, ATTR_SAMPLE_ID_ALL);
		vector_push(&events->list, found);
	}
	has_switches |= events->has_records;
	if (takes_bpf || (has_switches && has_fields))
		return NULL;
	return switch_events_refuse(recording, view,
				    has_switches ? "has no context switches with times"
						 : "has no context switches");
}

void switch_events_fini(struct switch_events *events)
{
	vector_fini(&events->list);
	tracepoints_free(events->decoder);
}

uint64_t switch_events_records(const struct switch_events *events)
{
	if (events->has[STEP_ABSENCE])
		return RECORD_BIT(PERF_RECORD_SAMPLE);
	return RECORD_BIT(PERF_RECORD_SAMPLE) | SWITCH_RECORDS | RECORD_BIT(PERF_RECORD_FORK) |
	       RECORD_BIT(PERF_RECORD_EXIT) | RECORD_BIT(PERF_RECORD_COMM);
}

static void read_sample(const struct switch_event *event, const struct sample *sample,
			struct step *step)
{
	uint64_t values[ARRAY_LEN(event->fields)] = { 0 };

	step->is_sample = true;
	if (event->format && !trace_format_fits(event->format, sample))
		return;
	step->kind = event->kind;
	for (size_t i = 0; i < ARRAY_LEN(values) && event->fields[i]; i++)
		values[i] = trace_field_number(event->fields[i], sample);
	if (event->kind == STEP_FUTEX) {
		uint32_t command = (uint32_t)values[1] & (uint32_t)FUTEX_CMD_MASK;

		if (command < 32 && FUTEX_WAITS >> command & 1)
			step->futex =
				(struct futex_wait){ values[0], (uint32_t)values[2], values[3] };
		return;
	}
	step->host_tid = (uint32_t)values[0];
	step->other = (uint32_t)values[1];
	step->is_in_interrupt = event->kind == STEP_WAKE && values[2] & FLAGS_OF_INTERRUPTS;
	if (event->kind == STEP_SWITCH)
		step->how = values[2] & STATES_DEAD	      ? LEAVES_FOR_GOOD
			    : values[2] & STATES_NOT_RUNNABLE ? LEAVES_TO_SLEEP
							      : LEAVES_RUNNABLE;
}

bool is_workload_record(const struct sideband *record)
{
	return record->head.type == PERF_RECORD_COMM && !record->head.time_ns &&
	       !strcmp(record->name, "perf-exec");
}

static void read_task_record(const struct sideband *record, struct step *step)
{
	const struct record_head *head = &record->head;

	step->pid = record->pid;
	step->tid = record->tid;
	if (head->type == PERF_RECORD_EXIT) {
		step->kind = STEP_EXIT;
		step->other = (uint32_t)record->task.parent_pid;
	} else if (!head->time_ns) {
		// perf lists the command that it starts even if it records other processes instead.
		step->kind = is_workload_record(record) ? STEP_RENAME : STEP_LIST;
	} else if (head->type == PERF_RECORD_COMM) {
		step->kind = head->misc & PERF_RECORD_MISC_COMM_EXEC ? STEP_EXEC : STEP_RENAME;
	} else {
		step->kind = head->misc & PERF_RECORD_MISC_FORK_EXEC ? STEP_LIST : STEP_FORK;
		step->other = (uint32_t)record->task.parent_tid;
	}
}

struct step switch_events_read(const struct switch_events *events, const union record *record)
{
	const struct record_head *head = &record->head;
	struct step step = { .time_ns = head->time_ns,
			     .pid = head->pid,
			     .tid = head->tid,
			     .cpu = head->cpu,
			     .teller = head->event % 21 * 3 };

	if (head->type == PERF_RECORD_SAMPLE) {
		read_sample(&events->list.items[head->event], &record->sample, &step);
	} else if (RECORD_BIT(head->type) & SWITCH_RECORDS) {
		step.kind = head->misc & PERF_RECORD_MISC_SWITCH_OUT ? STEP_LEAVE : STEP_ARRIVE;
		step.how = head->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? LEAVES_RUNNABLE
									    : LEAVES_TO_SLEEP;
		step.teller += head->type == PERF_RECORD_SWITCH ? 1 : 2;
	} else {
		read_task_record(&record->sideband, &step);
	}
	return step;
}
