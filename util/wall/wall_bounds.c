#include "util/wall/wall_bounds.h"

#include <stdlib.h>

#include "util/base/radix_sort.h"
#include "util/replay/ordered_stream.h"

struct survey {
	const struct switch_events *events;
	struct interval span_ns;
	struct intervals *losses;
	struct u64_map last_ns_of_cpu;
};

/** Anything may have happened on this CPU since its last record. */
static void take_loss(struct survey *survey, const struct record_head *head)
{
	struct interval loss = { u64_map_get(&survey->last_ns_of_cpu, (uint32_t)head->cpu,
					     head->time_ns),
				 head->time_ns };

	while (survey->losses->count && vector_last(survey->losses).last >= loss.first)
		loss.first = min_u64(loss.first, vector_pop(survey->losses).first);
	vector_push(survey->losses, loss);
}

static bool survey_batch(void *context, UNUSED unsigned worker, const struct batch *batch)
{
	struct survey *survey = context;

	vector_each(record, batch) {
		const struct record_head *head = &(*record)->head;
		uint64_t start_ns = head->time_ns;

		if (!time_is_real(head->time_ns))
			continue;
		if (head->type == PERF_RECORD_LOST)
			take_loss(survey, head);
		else if (survey->events->list.items[head->event].kind == STEP_ABSENCE)
			start_ns -= min_u64(start_ns, (*record)->sample.period);
		if (RECORD_BIT(head->type) & (RECORD_BIT(PERF_RECORD_SAMPLE) | SWITCH_RECORDS))
			survey->span_ns.first = min_u64(survey->span_ns.first, start_ns);
		survey->span_ns.last = max_u64(survey->span_ns.last, head->time_ns);
		*u64_map_at(&survey->last_ns_of_cpu, (uint32_t)head->cpu) = head->time_ns;
	}
	return true;
}

/** Slices in percent stop a nanosecond short of the next, and ranges in seconds do not. */
static void join_ranges(struct intervals *ranges, bool are_slices)
{
	size_t kept = 0;

	vector_radix_sort(ranges);
	vector_each(range, ranges) {
		struct interval *before = kept ? &ranges->items[kept - 1] : NULL;

		range->last += are_slices && range->last < UINT64_MAX;
		if (before && range->first <= before->last)
			before->last = max_u64(before->last, range->last);
		else
			ranges->items[kept++] = *range;
	}
	ranges->count = kept;
}

static struct error *parse_cpus(struct window *window, const struct recording *recording,
				const char *cpus)
{
	vector_each(event, &recording->events)
		if (event->attr.sample_type & PERF_SAMPLE_CPU)
			return window_parse_cpus(window, cpus);
	return error_new(
		"--cpu: the switches of %s have no cpu; record with 'perf record --sample-cpu'",
		recording->path);
}

/** perf lists more threads than it records if it is given CPUs, cgroups or single threads. */
static void read_targets(struct wall_bounds *bounds, const struct string_vector *words)
{
	for (size_t i = 0; i < words->count && strcmp(words->items[i], "--") != 0; i++) {
		const char *word = words->items[i];
		const char *next = i + 1 < words->count ? words->items[i + 1] : "";

		bounds->follows_none |= starts_with(word, "-C") || starts_with(word, "--cpu") ||
					starts_with(word, "-G") || starts_with(word, "--cgroup");
		if (starts_with(word, "-t") || starts_with(word, "--tid"))
			bounds->tids = strpbrk(word, "0123456789") ?: next;
	}
}

bool wall_bounds_follow(const struct wall_bounds *bounds, int32_t pid, int32_t tid)
{
	if (bounds->follows_none || !bounds->tids || pid != tid)
		return !bounds->follows_none;
	for (const char *item = bounds->tids; item; item = strchr(item, ',')) {
		item += *item == ',';
		if (strtol(item, NULL, 10) == tid)
			return true;
	}
	return false;
}

struct error *wall_bounds_init(struct wall_bounds *bounds, const struct replay *replay,
			       const struct request *request, const struct switch_events *events)
{
	const struct recording *recording = replay->recording;
	const char *times = request->wall && request->times ? request->times : ",";
	struct survey survey = { events, { UINT64_MAX, 0 }, .losses = &bounds->losses };
	struct ordered_consumer consumer = { switch_events_records(events) |
						     RECORD_BIT(PERF_RECORD_LOST),
					     &survey, .finish = survey_batch };
	bool has_slices = strchr(times, '%');
	struct error *error = NULL;

	*bounds = (struct wall_bounds){ 0 };
	if (request->wall && (request->on_off.on || request->on_off.off))
		return error_new("%s cannot be switched on or off by events; use --time",
				 wall_view_option(request->wall));
	read_targets(bounds, &recording->features.command_line);
	if (has_slices || recording->record_counts[PERF_RECORD_LOST])
		error = ordered_stream_run(replay, &(struct window){ 0 }, &consumer);
	u64_map_fini(&survey.last_ns_of_cpu);
	error = error
			?: window_parse_times(&bounds->window, times,
					      min_u64(survey.span_ns.first, survey.span_ns.last),
					      survey.span_ns.last);
	join_ranges(&bounds->window.times_ns, has_slices);
	return error || !request->cpus ? error
				       : parse_cpus(&bounds->window, recording, request->cpus);
}

void wall_bounds_fini(struct wall_bounds *bounds)
{
	window_fini(&bounds->window);
	vector_fini(&bounds->losses);
}
