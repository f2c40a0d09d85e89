#include "util/aggregate/switch_events.h"

// Bits of prev_state. Kernels differ in which higher bit marks a preemption.
enum {
	STATES_NOT_RUNNABLE = 0xff,
	STATES_DEAD = 0x30
};

static const struct trace_field *find_integer(const struct trace_format *format, const char *name)
{
	const struct trace_field *field = trace_format_find(format, name);

	return field && field->kind == TRACE_INTEGER ? field : NULL;
}

/** Whether @event is the tracepoint @name, with or without modifiers and terms. */
static bool is_named(const struct event *event, const char *name)
{
	return starts_with(event->name, name) && strchr(":/", event->name[strlen(name)]);
}

static struct switch_event classify(const struct event *event, const struct trace_format *format)
{
	struct switch_event found = { .format = format };

	if (event->attr.type == PERF_TYPE_SOFTWARE &&
	    event->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES) {
		// As a member of a sampled group it is only read, at times that are no switches.
		found.role = event->attr.sample_period ? TELLS_OF_LEAVING : TELLS_NOTHING;
	} else if (format && is_named(event, "sched:sched_switch")) {
		found.leaver = find_integer(format, "prev_pid");
		found.state = find_integer(format, "prev_state");
		found.other = find_integer(format, "next_pid");
		found.role = found.leaver && found.state && found.other ? TELLS_OF_SWITCH
									: TELLS_NOTHING;
	} else if (format && (is_named(event, "sched:sched_waking") ||
			      is_named(event, "sched:sched_wakeup"))) {
		found.other = find_integer(format, "pid");
		found.role = found.other ? TELLS_OF_WAKING : TELLS_NOTHING;
	}
	return found;
}

static bool is_from_bpf(const struct event *event)
{
	return event->sample_records && !strcmp(event->name, OFF_CPU_BPF_EVENT);
}

struct error *switch_events_init(struct switch_events *events, const struct recording *recording)
{
	const uint64_t needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	bool has_switches = false, has_fields = true;

	*events = (struct switch_events){
		.decoder = tracepoints_new(recording, NULL, NULL),
		.has_records = recording->record_counts[PERF_RECORD_SWITCH] ||
			       recording->record_counts[PERF_RECORD_SWITCH_CPU_WIDE],
	};
	vector_each(event, &recording->events)
		events->are_from_bpf |= is_from_bpf(event);
	for (uint32_t i = 0; i < recording->events.count; i++) {
		const struct event *event = &recording->events.items[i];
		struct switch_event found = { .role = is_from_bpf(event) ? TELLS_OF_ABSENCE
									 : TELLS_NOTHING };

		if (!events->are_from_bpf)
			found = classify(event, tracepoints_format(events->decoder, i));
		has_switches |= found.role == TELLS_OF_SWITCH && event->sample_records;
		if (found.role || !i)
			has_fields &= (event->attr.sample_type & needed) == needed &&
				      attr_has(&event->attr, ATTR_SAMPLE_ID_ALL);
		vector_push(&events->list, found);
	}
	if (events->are_from_bpf || ((has_switches || events->has_records) && has_fields))
		return NULL;
	return error_new(
		"--off-cpu: %s has no context switches%s; record with '" OFF_CPU_RECORD_LINE "'",
		recording->path, has_switches || events->has_records ? " with times" : "");
}

void switch_events_fini(struct switch_events *events)
{
	vector_fini(&events->list);
	tracepoints_free(events->decoder);
}

struct switch_info switch_events_read(const struct switch_events *events,
				      const struct sample *sample)
{
	const struct switch_event *event = &events->list.items[sample->head.event];
	struct switch_info info = { .role = event->role };

	if (!event->role || !event->other)
		return info;
	if (!trace_format_fits(event->format, sample))
		return (struct switch_info){ .role = TELLS_NOTHING };
	info.other = (uint32_t)trace_field_number(event->other, sample);
	if (event->role != TELLS_OF_SWITCH)
		return info;

	uint64_t state = trace_field_number(event->state, sample);

	info.leaver = (uint32_t)trace_field_number(event->leaver, sample);
	info.how = state & STATES_DEAD		 ? LEAVES_FOR_GOOD
		   : state & STATES_NOT_RUNNABLE ? LEAVES_TO_SLEEP
						 : LEAVES_RUNNABLE;
	return info;
}
