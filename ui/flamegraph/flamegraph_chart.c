/**
 * The layout in time order. A sample is an instant, so it is drawn until its thread's next one; if
 * that is long in coming, the sample gets the usual interval, and the rest is drawn as a pause.
 * Left blank it would read as idle, though the thread may have been waiting for a CPU.
 * Wall time is the exception, as each of its samples knows its length.
 */
#include <inttypes.h>

#include "ui/flamegraph/flamegraph_layout.h"
#include "util/base/radix_sort.h"
#include "util/profile/request.h"

enum {
	MAX_LANES = 32,
	LONE_SAMPLE_NS = 1000000,
	FINEST_PAUSE = 2000,  // a pause shorter than this fraction of the span is not drawn
};

struct timed_sample {
	uint64_t key;  // to sort by
	uint64_t time_ns;
	const struct entry *entry;
};

struct thread {
	uint64_t start, end;
	const struct timed_sample *first, *last;
	struct weight total;
	uint32_t lane;
};

struct chart {
	struct flame_layout *layout;
	VECTOR(struct timed_sample) samples;  // by thread, and then by time
	VECTOR(struct thread) threads;	      // by start
	uint64_t interval_ns, pause_ns;
	uint32_t pause_name;
	bool is_wall_time;

	// The lane that is being laid out.
	struct flame_boxes open;    // by depth
	struct flame_boxes thin;    // by depth: the latest run of thin boxes
	struct flame_boxes closed;  // each after those that rest on it
};

struct ranked {
	uint64_t key;
	uint32_t item;
	bool is_start;
};

static struct error *sort_samples(struct chart *chart)
{
	struct flame_layout *layout = chart->layout;
	const struct profile *profile = &layout->subject->profile;
	ptrdiff_t time = profile_find_label(profile, "time");
	ptrdiff_t tid = profile_find_label(profile, "tid");

	vector_each(entry, &layout->subject->selection.entries) {
		uint64_t time_ns = profile_label(profile, entry->labels, time);

		if (entry->event != layout->event)
			continue;
		if (!strcmp(profile->events.items[entry->event].name, PATH_EVENT))
			return error_new(
				"--chart needs times, which the critical path lacks; --wall has them");
		if (time_ns > INT64_MAX)
			return error_new("--chart needs the time of each sample, which the input "
					 "does not have; " CURE_FOR_NO_TIMES);
		vector_push(&chart->samples, (struct timed_sample){ time_ns, time_ns, entry });
	}
	vector_radix_sort(&chart->samples);
	chart->is_wall_time =
		chart->samples.count && is_wall_event(profile->events.items[layout->event].name);
	layout->origin_ns = chart->samples.count ? chart->samples.items[0].time_ns : 0;
	vector_each(sample, &chart->samples) {
		sample->key = profile_label(profile, sample->entry->labels, tid);
		sample->time_ns -= layout->origin_ns;
	}
	vector_radix_sort(&chart->samples);
	return NULL;
}

/** Where @sample ends if no other follows it. */
static uint64_t end_of(const struct chart *chart, const struct timed_sample *sample)
{
	return sample->time_ns + (chart->is_wall_time
					  ? min_u64(sample->entry->weight.period ?: 1, INT64_MAX)
					  : chart->interval_ns);
}

static bool pauses_after(const struct chart *chart, const struct timed_sample *sample)
{
	return chart->is_wall_time ? sample[1].time_ns > end_of(chart, sample)
				   : sample[1].time_ns - sample->time_ns > chart->pause_ns;
}

struct gap {
	uint64_t key;  // its length
	uint64_t period;
};

DEFINE_VECTOR(gaps, struct gap);

/**
 * The median of the times between a thread's samples, weighted by period. At a set frequency, a
 * thread begins with a burst of tiny periods, which in a short recording would be the majority.
 */
static uint64_t usual_interval(struct gaps *gaps)
{
	double rest = 0;

	vector_radix_sort(gaps);
	vector_each(gap, gaps)
		rest += (double)gap->period / 2;
	vector_each(gap, gaps) {
		rest -= (double)gap->period;
		if (rest <= 0)
			return gap->key;
	}
	return LONE_SAMPLE_NS;
}

static void find_threads(struct chart *chart)
{
	AUTO_VECTOR struct gaps gaps = { 0 };
	struct flame_layout *layout = chart->layout;

	vector_each(sample, &chart->samples) {
		if (!chart->threads.count || sample[-1].key != sample->key)
			vector_push(&chart->threads,
				    (struct thread){ sample->time_ns, .first = sample });
		else if (sample[-1].time_ns != sample->time_ns)
			vector_push(&gaps, (struct gap){ sample->time_ns - sample[-1].time_ns,
							 sample->entry->weight.period ?: 1 });
		vector_last(&chart->threads).last = sample;
		weight_add(&vector_last(&chart->threads).total, sample->entry->weight);
	}
	chart->interval_ns = usual_interval(&gaps);
	vector_each(thread, &chart->threads) {
		thread->end = end_of(chart, thread->last);
		layout->span = max_u64(layout->span, thread->end);
	}
	chart->pause_ns = max_u64(2 * chart->interval_ns, layout->span / FINEST_PAUSE);
	vector_radix_sort(&chart->threads);
}

/** Threads that do not overlap in time share a lane. The heaviest lane gets number 0. */
static size_t assign_lanes(struct chart *chart)
{
	AUTO_VECTOR VECTOR(struct ranked) edges = { 0 }, lanes = { 0 };
	AUTO_VECTOR struct u32_vector vacant = { 0 };
	AUTO_FREE uint32_t *rank = xcalloc(chart->threads.count, sizeof(*rank));
	struct thread *threads = chart->threads.items;

	for (uint32_t i = 0; i < chart->threads.count; i++) {
		vector_push(&edges, (struct ranked){ threads[i].start, i, true });
		vector_push(&edges, (struct ranked){ threads[i].end, i, false });
	}
	vector_radix_sort(&edges);
	vector_each(edge, &edges) {
		struct thread *thread = &threads[edge->item];

		if (!edge->is_start) {
			vector_push(&vacant, thread->lane);
			continue;
		}
		thread->lane = vacant.count ? vector_pop(&vacant) : lanes.count;
		if (thread->lane == lanes.count)
			vector_push(&lanes, (struct ranked){ UINT64_MAX, .item = thread->lane });
		lanes.items[thread->lane].key -= thread->total.period;
	}
	vector_radix_sort(&lanes);
	for (uint32_t i = 0; i < lanes.count; i++)
		rank[lanes.items[i].item] = i;
	vector_each(thread, &chart->threads)
		thread->lane = rank[thread->lane];
	return lanes.count;
}

static void end_thin_run(struct chart *chart, size_t depth)
{
	struct flame_box *run = &chart->thin.items[depth];

	// Nothing directly on a thread stays blank. There are no more such runs than wide boxes.
	if (depth == 1 ? run->size > 0 : flame_layout_fits(chart->layout, run->size))
		vector_push(&chart->closed, *run);
	*run = (struct flame_box){ 0 };
}

static void join_thin_run(struct chart *chart, struct flame_box box)
{
	struct flame_box *run = &chart->thin.items[box.depth];

	if (box.start - (run->start + run->size) > chart->pause_ns)
		end_thin_run(chart, box.depth);
	if (!run->size && !run->total.samples)
		*run = (struct flame_box){ chart->layout->thin_name, box.depth,
					   .start = box.start };
	run->size = box.start + box.size - run->start;
	weight_add(&run->total, box.total);
	chart->layout->is_pruned = true;
}

/** Ends the open boxes at the time @end, until @depth are left. */
static void close_boxes(struct chart *chart, size_t depth, uint64_t end)
{
	vector_resize(&chart->thin, max_u64(chart->thin.count, chart->open.count + 1));
	while (chart->open.count > depth) {
		struct flame_box box = vector_pop(&chart->open);

		box.size = end - box.start;
		if (chart->open.count)
			weight_add(&vector_last(&chart->open).total, box.total);
		end_thin_run(chart, box.depth + 1);
		if (flame_layout_fits(chart->layout, box.size)) {
			vector_push(&chart->closed, box);
			end_thin_run(chart, box.depth);
		} else {
			join_thin_run(chart, box);
		}
	}
}

char *flame_thread_name(const struct profile *profile, const struct entry *entry)
{
	uint64_t comm = profile_label(profile, entry->labels, profile_find_label(profile, "comm"));
	uint64_t tid = profile_label(profile, entry->labels, profile_find_label(profile, "tid"));

	return xasprintf("%s %" PRId32,
			 comm == LABEL_ABSENT ? "thread"
					      : (const char *)interner_get(&profile->strings, comm),
			 (int32_t)tid);
}

static void open_pause(struct chart *chart, uint64_t start)
{
	close_boxes(chart, 1, start);
	vector_push(&chart->open, (struct flame_box){ chart->pause_name, 1, .start = start });
}

static void lay_out_thread(struct chart *chart, const struct thread *thread)
{
	AUTO_VECTOR struct u32_vector names = { 0 };
	struct flame_boxes *open = &chart->open;
	AUTO_FREE char *name =
		flame_thread_name(&chart->layout->subject->profile, thread->last->entry);

	vector_push(&names, flame_layout_add_name(chart->layout, name, FLAME_THREAD));
	for (const struct timed_sample *sample = thread->first; sample <= thread->last; sample++) {
		size_t shared = 0;

		if (sample > thread->first && pauses_after(chart, sample - 1))
			open_pause(chart, end_of(chart, sample - 1));
		names.count = 1;
		routines_of_entry(&chart->layout->subject->routines, sample->entry, ORDER_CALLER,
				  &names);
		while (shared < min_u64(open->count, names.count) &&
		       open->items[shared].name == names.items[shared])
			shared++;
		close_boxes(chart, shared, sample->time_ns);
		for (size_t depth = shared; depth < names.count; depth++)
			vector_push(open, (struct flame_box){ names.items[depth], depth,
							      .start = sample->time_ns });
		weight_add(&vector_last(open).total, sample->entry->weight);
		vector_last(open).self_period += sample->entry->weight.period;
	}
	close_boxes(chart, 0, thread->end);
}

static void lay_out_lane(struct chart *chart, uint32_t lane)
{
	vector_each(thread, &chart->threads)
		if (thread->lane == lane)
			lay_out_thread(chart, thread);
	end_thin_run(chart, 0);
	while (chart->closed.count) {
		struct flame_box box = vector_pop(&chart->closed);

		box.lane = lane;
		flame_layout_add_box(chart->layout, box);
	}
}

static void chart_fini(struct chart *chart)
{
	vector_fini(&chart->samples);
	vector_fini(&chart->threads);
	vector_fini(&chart->open);
	vector_fini(&chart->thin);
	vector_fini(&chart->closed);
}

struct error *flame_layout_chart(struct flame_layout *layout)
{
	AUTO(chart_fini) struct chart chart = { .layout = layout };
	struct error *error = sort_samples(&chart);
	size_t left_out = 0;

	if (error)
		return error;
	find_threads(&chart);
	chart.pause_name = flame_layout_add_name(layout, "(not sampled)", FLAME_PAUSE);
	for (size_t lanes = min_u64(assign_lanes(&chart), MAX_LANES), i = 0; i < lanes; i++)
		lay_out_lane(&chart, i);
	vector_each(thread, &chart.threads)
		left_out += thread->lane >= MAX_LANES;
	if (left_out) {
		layout->is_pruned = true;
		WARN(layout->subject->diagnostics, "threads-left-out", 1, .count = left_out,
		     .total = MAX_LANES);
	}
	return NULL;
}
