/**
 * The kernel stops an event that interrupts too often. No record counts the samples that it then
 * misses, so they are worked out from the time between each THROTTLE and its UNTHROTTLE.
 */
#include <math.h>

#include "util/perfdata/indexer.h"

enum {
	SHORTEST_TICK_NS = 1000 * 1000,
	LONGEST_TICK_NS = 10 * 1000 * 1000
};

/** The pauses of one event. */
struct pauses {
	uint64_t short_count, long_count, streams;
	double short_ns, long_ns;
};

static int compare_throttles(const void *left, const void *right, UNUSED void *context)
{
	const struct throttle *a = left, *b = right;

	return COMPARE(a->event, b->event) ?: COMPARE(a->stream_id, b->stream_id) ?:
		COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->is_end, b->is_end);
}

static void add_pause(struct pauses *pauses, uint64_t length_ns)
{
	bool is_short = length_ns <= LONGEST_TICK_NS;

	++*(is_short ? &pauses->short_count : &pauses->long_count);
	*(is_short ? &pauses->short_ns : &pauses->long_ns) += (double)length_ns;
}

static bool is_clock(const struct attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}

/**
 * A pause ends at the next tick, but for a thread that sleeps or a CPU that idles, only when it
 * next runs. So the long pauses count as usual ones. Only a clock has samples to lose while its CPU
 * idles, and then most of its pauses are long.
 */
static double paused_ns(const struct event *event, const struct pauses *pauses)
{
	double usual_ns = pauses->short_count ? pauses->short_ns / (double)pauses->short_count
					      : SHORTEST_TICK_NS / 2.0;

	if (is_clock(&event->attr) && pauses->short_count <= pauses->long_count)
		return pauses->short_ns + pauses->long_ns;
	return pauses->short_ns + usual_ns * (double)pauses->long_count;
}

static double samples_per_ns(const struct recording *recording, const struct event *event,
			     const struct pauses *pauses)
{
	const struct attr *attr = &event->attr;
	double span_ns = (double)(recording->last_sample_ns - recording->first_sample_ns);
	double running_ns = span_ns * (double)pauses->streams - pauses->short_ns - pauses->long_ns;

	if (attr_has(attr, ATTR_FREQ))
		return (double)attr->sample_period / NS_PER_SECOND;
	if (is_clock(attr))
		return attr->sample_period ? 1 / (double)attr->sample_period : 0;
	return running_ns > 0 ? (double)event->sample_records / running_ns : 0;
}

void throttling_warn(struct indexer *indexer, struct diagnostics *diagnostics)
{
	const struct recording *recording = indexer->recording;
	AUTO_FREE struct pauses *all = xcalloc(recording->events.count, sizeof(*all));

	vector_sort(&indexer->throttles, compare_throttles, NULL);
	vector_each(throttle, &indexer->throttles) {
		if (throttle == indexer->throttles.items || throttle[-1].event != throttle->event ||
		    throttle[-1].stream_id != throttle->stream_id)
			all[throttle->event].streams++;
		else if (throttle->is_end && !throttle[-1].is_end)
			add_pause(&all[throttle->event], throttle->time_ns - throttle[-1].time_ns);
	}
	vector_each(event, &recording->events) {
		const struct pauses *pauses = &all[event - recording->events.items];
		double missed =
			round(paused_ns(event, pauses) * samples_per_ns(recording, event, pauses));

		// The members of a group are stopped with their leader, and have no rate of their
		// own.
		if (missed >= 1 && event->attr.sample_period)
			WARN(diagnostics, "throttled",
			     missed / (missed + (double)event->sample_records),
			     .input = recording->path, .subjects = { event->name },
			     .count = (uint64_t)fmin(missed, 0x1p63));
	}
}
