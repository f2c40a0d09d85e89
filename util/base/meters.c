#include "util/base/meters.h"

#include <pthread.h>
#include <string.h>
#include <time.h>

static struct {
	pthread_mutex_t lock;
	struct meters meters;
	const bool *is_shown;
	const char *stage;
	struct times stage_start;
} process = { .lock = PTHREAD_MUTEX_INITIALIZER };

static _Thread_local uint64_t off_span_ns;  // modulo 2^64, as a span can be other threads' time
static _Thread_local bool times_stages;

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static uint64_t read_thread_clock(void)
{
	return process.is_shown && *process.is_shown ? read_clock(CLOCK_THREAD_CPUTIME_ID) : 0;
}

uint64_t span_clock(void)
{
	return read_thread_clock() - off_span_ns;
}

void span_clock_set(uint64_t ns)
{
	off_span_ns = read_thread_clock() - ns;
}

static void add_times(const char *name, struct times times, bool is_aside)
{
	struct stage_meter *stage = process.meters.stages, *end = stage + MAX_METERS;

	pthread_mutex_lock(&process.lock);
	while (stage < end && stage->name && strcmp(stage->name, name) != 0)
		stage++;
	if (stage < end) {
		times.wall_ns += stage->times.wall_ns;
		times.cpu_ns += stage->times.cpu_ns;
		times.serial_ns += stage->times.serial_ns;
		*stage = (struct stage_meter){ name, times, is_aside };
	}
	pthread_mutex_unlock(&process.lock);
}

void meters_start(const bool *is_shown)
{
	process.is_shown = is_shown;
	times_stages = true;
	process.stage = "starting";
	process.stage_start.wall_ns = read_clock(CLOCK_MONOTONIC);
}

void meters_begin_stage(const char *name)
{
	if (!times_stages)
		return;

	struct times start = process.stage_start;
	struct times now = { .serial_ns = span_clock() };

	now.cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
	now.wall_ns = read_clock(CLOCK_MONOTONIC);
	if (process.stage)
		add_times(process.stage,
			  (struct times){ now.wall_ns - start.wall_ns, now.cpu_ns - start.cpu_ns,
					  now.serial_ns - start.serial_ns },
			  false);
	process.stage = name;
	process.stage_start = now;
}

bool meters_time_stages(bool is_wanted)
{
	bool before = times_stages;

	times_stages = is_wanted;
	return before;
}

void meters_add_aside(const char *name, uint64_t serial_ns)
{
	add_times(name, (struct times){ .serial_ns = serial_ns }, true);
}

void meters_count(const char *name, uint64_t hits, uint64_t misses)
{
	struct cache_meter *cache = process.meters.caches, *end = cache + MAX_METERS;

	if (!hits && !misses)
		return;
	pthread_mutex_lock(&process.lock);
	while (cache < end && cache->name && strcmp(cache->name, name) != 0)
		cache++;
	if (cache < end)
		*cache = (struct cache_meter){ name, cache->hits + hits, cache->misses + misses };
	pthread_mutex_unlock(&process.lock);
}

struct meters meters_read(void)
{
	meters_begin_stage(NULL);
	pthread_mutex_lock(&process.lock);

	struct meters meters = process.meters;

	pthread_mutex_unlock(&process.lock);
	return meters;
}
