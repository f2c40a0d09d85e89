/** The part of a recording that a filter selects. Samples outside it count for nothing. */
#pragma once

#include "util/perfdata/recording.h"

struct interval {
	uint64_t first, last;  // both included
};

DEFINE_VECTOR(intervals, struct interval);

/** An empty list selects everything. */
struct window {
	struct intervals times_ns, cpus;
	VECTOR(struct moment)
	flips;	// samples are off from the first, on from the second, and so on
};

/**
 * Reads `START,STOP` in seconds, where either may be left out, with spaces between ranges; or
 * slices of the span from @first_ns to @last_ns, such as `10%/2` and `0%-10%`, with commas between
 * them.
 */
MUST_CHECK struct error *window_parse_times(struct window *window, const char *text,
					    uint64_t first_ns, uint64_t last_ns);

/** Reads a list such as `0,2-5`. */
MUST_CHECK struct error *window_parse_cpus(struct window *window, const char *text);

/** Reads a length of time such as `100ms`. */
MUST_CHECK struct error *window_parse_duration(const char *text, uint64_t *duration_ns);

void window_fini(struct window *window);

static inline bool intervals_touch(const struct intervals *list, uint64_t first, uint64_t last)
{
	vector_each(interval, list)
		if (interval->first <= last && first <= interval->last)
			return true;
	return !list->count;
}

/** How much of @span_ns lies within the window's times, and where that begins. */
uint64_t window_duration(const struct window *window, struct interval span_ns, uint64_t *first_ns);

bool window_is_on(const struct window *window, struct moment moment);

static inline bool window_holds(const struct window *window, const struct record_head *head)
{
	return intervals_touch(&window->times_ns, head->time_ns, head->time_ns) &&
	       intervals_touch(&window->cpus, (uint32_t)head->cpu, (uint32_t)head->cpu) &&
	       (!window->flips.count || head->type != PERF_RECORD_SAMPLE ||
		window_is_on(window, head->moment));
}

static inline bool window_touches(const struct window *window, const struct chunk *chunk)
{
	// Records that cannot be sorted have no time in their moments, but may have their own.
	return !chunk->last_ns ||
	       intervals_touch(&window->times_ns, chunk->first_ns, chunk->last_ns);
}
