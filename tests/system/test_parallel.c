#include "tests/support/unit.h"
#include "util/base/diagnostics.h"
#include "util/base/meters.h"
#include "util/system/parallel.h"

enum {
	TASKS = 500,
	MOST_JOBS = 8
};

/** Workers only note what happens, since cmocka's assertions belong to the main thread. */
struct log {
	unsigned runs[TASKS], worker_of[TASKS];
	size_t least_next[MOST_JOBS];
	size_t finished, stop_at;
	atomic_bool out_of_order;
};

static void run_task(void *context, unsigned worker, size_t task)
{
	struct log *log = context;

	log->runs[task]++;
	log->worker_of[task] = worker;
	if (task < log->least_next[worker])
		log->out_of_order = true;
	log->least_next[worker] = task + 1;
	if (task % 50 == 0)
		sched_yield();
}

static bool finish_task(void *context, unsigned worker, size_t task)
{
	struct log *log = context;

	if (task != log->finished++ || log->worker_of[task] != worker)
		log->out_of_order = true;
	return task != log->stop_at;
}

static void each_task_runs_once(UNUSED void **state)
{
	const size_t counts[] = { 0, 1, 3, TASKS };

	for (unsigned jobs = 1; jobs <= MOST_JOBS; jobs++) {
		for (size_t i = 0; i < ARRAY_LEN(counts); i++) {
			struct log log = { 0 };

			parallel_for(jobs, counts[i], run_task, &log);
			assert_false(log.out_of_order);
			for (size_t task = 0; task < TASKS; task++) {
				assert_int_equal(log.runs[task], task < counts[i]);
				assert_true(log.worker_of[task] < jobs);
			}
		}
	}
}

static void tasks_finish_in_order_until_one_says_stop(UNUSED void **state)
{
	const size_t stops[] = { 0, 77, TASKS };

	for (unsigned jobs = 1; jobs <= MOST_JOBS; jobs++) {
		for (size_t i = 0; i < ARRAY_LEN(stops); i++) {
			struct log log = { .stop_at = stops[i] };

			parallel_in_order(jobs, TASKS, run_task, finish_task, &log);
			assert_false(log.out_of_order);
			assert_int_equal(log.finished, min_u64(stops[i] + 1, TASKS));
			assert_int_equal(log.runs[TASKS - 1], stops[i] == TASKS);
		}
	}
}

static void run_inner(void *context, UNUSED unsigned worker, size_t task)
{
	struct log *log = (struct log *)context + task;

	log->stop_at = TASKS;
	parallel_in_order(MOST_JOBS, TASKS, run_task, finish_task, log);
}

static bool finish_inner(void *context, UNUSED unsigned worker, size_t task)
{
	return ((struct log *)context)[task].finished == TASKS;
}

static void tasks_may_run_loops(UNUSED void **state)
{
	struct log logs[12] = { 0 };

	parallel_in_order(3, ARRAY_LEN(logs), run_inner, finish_inner, logs);
	for (size_t i = 0; i < ARRAY_LEN(logs); i++) {
		assert_false(logs[i].out_of_order);
		assert_int_equal(logs[i].finished, TASKS);
	}
}

/** Moves the clock, as an hour of work would. */
static void take_an_hour(UNUSED void *context, UNUSED unsigned worker, UNUSED size_t task)
{
	span_clock_set(span_clock() + 3600 * NS_PER_SECOND);
}

static bool finish_in_an_hour(void *context, unsigned worker, size_t task)
{
	take_an_hour(context, worker, task);
	return true;
}

static void the_span_is_the_longest_task_or_all_turns(UNUSED void **state)
{
	for (unsigned jobs = 1; jobs <= 3; jobs++) {
		uint64_t start = span_clock();

		parallel_for(jobs, 10, take_an_hour, NULL);
		assert_int_equal((span_clock() - start) / (3600 * NS_PER_SECOND), 1);
		parallel_in_order(jobs, 10, take_an_hour, finish_in_an_hour, NULL);
		assert_int_equal((span_clock() - start) / (3600 * NS_PER_SECOND), 11);
	}
}

static void default_jobs_follow_the_affinity(UNUSED void **state)
{
	cpu_set_t all, one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	assert_int_equal(sched_getaffinity(0, sizeof(all), &all), 0);
	assert_in_range(parallel_default_jobs(), 1, CPU_COUNT(&all));
	assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
	assert_int_equal(parallel_default_jobs(), 1);
	assert_int_equal(sched_setaffinity(0, sizeof(all), &all), 0);
}

static void warn(void *context, UNUSED unsigned worker, size_t task)
{
	WARN(context, "no-code", (double)(task % 3) / 2, .count = task % 3, .detail = "none");
}

static void warnings_of_many_threads_come_once_and_heaviest_first(UNUSED void **state)
{
	AUTO(diagnostics_fini) struct diagnostics diagnostics;

	diagnostics_init(&diagnostics);
	parallel_for(MOST_JOBS, TASKS, warn, &diagnostics);
	diagnostics_sort(&diagnostics);
	assert_int_equal(diagnostics.warnings.count, 3);
	assert_int_equal(diagnostics.warnings.items[0].count, 2);
	assert_int_equal(diagnostics.warnings.items[2].count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_task_runs_once),
		cmocka_unit_test(tasks_finish_in_order_until_one_says_stop),
		cmocka_unit_test(tasks_may_run_loops),
		cmocka_unit_test(the_span_is_the_longest_task_or_all_turns),
		cmocka_unit_test(default_jobs_follow_the_affinity),
		cmocka_unit_test(warnings_of_many_threads_come_once_and_heaviest_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
