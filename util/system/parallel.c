#include "util/system/parallel.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "util/base/meters.h"
#include "util/system/file.h"

unsigned parallel_default_jobs(void)
{
	AUTO(text_fini) struct text groups = { 0 };
	cpu_set_t allowed;
	long cores = sched_getaffinity(0, sizeof(allowed), &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
								     : CPU_COUNT(&allowed);

	error_free(file_read("/proc/self/cgroup", &groups));

	uint64_t quota = cgroup_cores((char *)text_string(&groups), "/sys/fs/cgroup");

	return (unsigned)min_u64(cores > 1 ? cores : 1, min_u64(quota, MAX_JOBS));
}

struct loop {
	size_t count;
	parallel_task *run;
	bool (*finish)(void *context, unsigned worker, size_t task);
	void *context;
	unsigned jobs, seats;
	struct loop *outer;  // that one of whose tasks began this
	atomic_size_t next_task;

	// These are changed by the worker whose turn it is.
	atomic_size_t turn;
	bool is_stopped;
	uint64_t turns_ns;

	// These are under the pool's lock.
	struct loop *older;
	unsigned seats_taken, helpers;
	uint64_t longest_ns;
	pthread_cond_t changed;	 // its turn, its helpers, or the loops within it
};

/** Threads belong to the process. With one pool, loops within loops never outnumber the cores. */
static struct {
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	struct loop *newest;
	pthread_t threads[MAX_JOBS];
	unsigned thread_count;
	bool is_ending;
} pool = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .newest = NULL };

static _Thread_local struct loop *current_loop;

static void work(struct loop *loop, unsigned worker);

static bool is_within(const struct loop *loop, const struct loop *outer)
{
	while (loop && loop->outer != outer)
		loop = loop->outer;
	return loop;
}

/**
 * Joins a loop within @outer, which is NULL for any, or else waits for @wakeup. A thread that waits
 * for a loop takes only work that this loop needs, so it cannot come to wait for itself.
 */
static void help_or_wait(const struct loop *outer, pthread_cond_t *wakeup)
{
	struct loop *loop = pool.newest;

	while (loop && (loop->seats_taken == loop->seats || loop->next_task >= loop->count ||
			!is_within(loop, outer)))
		loop = loop->older;
	if (!loop) {
		pthread_cond_wait(wakeup, &pool.lock);
		return;
	}
	loop->helpers++;
	work(loop, loop->seats_taken++);
	if (!--loop->helpers)
		pthread_cond_broadcast(&loop->changed);
}

static void finish_in_turn(struct loop *loop, unsigned worker, size_t task)
{
	if (loop->turn != task) {
		pthread_mutex_lock(&pool.lock);
		while (loop->turn != task)
			help_or_wait(loop, &loop->changed);
		pthread_mutex_unlock(&pool.lock);
	}

	uint64_t start = span_clock();

	if (!loop->is_stopped && !loop->finish(loop->context, worker, task)) {
		loop->is_stopped = true;
		loop->next_task = loop->count;
	}
	loop->turns_ns += span_clock() - start;
	pthread_mutex_lock(&pool.lock);
	loop->turn++;
	pthread_cond_broadcast(&loop->changed);
	pthread_mutex_unlock(&pool.lock);
}

/** Takes tasks until none is left. The pool's lock is held before and after. */
static void work(struct loop *loop, unsigned worker)
{
	struct loop *before = current_loop;
	uint64_t longest_ns = 0;

	pthread_mutex_unlock(&pool.lock);
	current_loop = loop;
	for (size_t task; (task = loop->next_task++) < loop->count;) {
		uint64_t start = span_clock();

		loop->run(loop->context, worker, task);
		longest_ns = max_u64(longest_ns, span_clock() - start);
		if (loop->finish)
			finish_in_turn(loop, worker, task);
	}
	current_loop = before;
	pthread_mutex_lock(&pool.lock);
	loop->longest_ns = max_u64(loop->longest_ns, longest_ns);
}

static void *serve(UNUSED void *context)
{
	pthread_mutex_lock(&pool.lock);
	while (!pool.is_ending)
		help_or_wait(NULL, &pool.has_work);
	pthread_mutex_unlock(&pool.lock);
	return NULL;
}

/** The pool's threads leave requests from outside to those that expect them. */
static void add_threads(unsigned wanted)
{
	static const int requests[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGCHLD, SIGWINCH };
	sigset_t blocked, before;

	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_LEN(requests); i++)
		sigaddset(&blocked, requests[i]);
	pthread_sigmask(SIG_BLOCK, &blocked, &before);
	while (pool.thread_count < wanted &&
	       !pthread_create(&pool.threads[pool.thread_count], NULL, serve, NULL))
		pool.thread_count++;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/** Enough threads for the seats of all open loops, but no more than any of them may have. */
static void open_loop(struct loop *loop)
{
	unsigned wanted = 0, jobs = 0;

	loop->older = pool.newest;
	pool.newest = loop;
	for (const struct loop *open = loop; open; open = open->older) {
		wanted += open->seats - 1;
		jobs = max_u64(jobs, open->jobs);
	}
	if (pool.thread_count < min_u64(wanted, jobs - 1))
		add_threads(min_u64(wanted, jobs - 1));
	for (unsigned seat = 1; seat < loop->seats; seat++)
		pthread_cond_signal(&pool.has_work);
	for (struct loop *outer = loop->outer; outer && loop->seats > 1; outer = outer->outer)
		pthread_cond_broadcast(&outer->changed);
}

static void close_loop(struct loop *loop)
{
	struct loop **link = &pool.newest;

	while (loop->helpers)
		help_or_wait(loop, &loop->changed);
	while (*link != loop)
		link = &(*link)->older;
	*link = loop->older;
}

void parallel_in_order(unsigned jobs, size_t count, parallel_task *run,
		       bool (*finish)(void *context, unsigned worker, size_t task), void *context)
{
	if (count == 1) {
		run(context, 0, 0);
		if (finish)
			finish(context, 0, 0);
	}
	if (count <= 1)
		return;

	struct loop loop = { count, run, finish, context, .outer = current_loop, .seats_taken = 1 };
	uint64_t start = span_clock();
	bool timed_stages = meters_time_stages(false);

	loop.jobs = min_u64(jobs ?: 1, MAX_JOBS);
	loop.seats = min_u64(loop.jobs, count);
	pthread_cond_init(&loop.changed, NULL);
	pthread_mutex_lock(&pool.lock);
	open_loop(&loop);
	work(&loop, 0);
	close_loop(&loop);
	pthread_mutex_unlock(&pool.lock);
	pthread_cond_destroy(&loop.changed);
	meters_time_stages(timed_stages);
	span_clock_set(start + max_u64(loop.longest_ns, loop.turns_ns));
}

void parallel_end(void)
{
	pthread_mutex_lock(&pool.lock);
	pool.is_ending = true;
	pthread_cond_broadcast(&pool.has_work);
	pthread_mutex_unlock(&pool.lock);
	while (pool.thread_count)
		pthread_join(pool.threads[--pool.thread_count], NULL);
	pool.is_ending = false;
}

void parallel_for(unsigned jobs, size_t count, parallel_task *run, void *context)
{
	parallel_in_order(jobs, count, run, NULL, context);
}

void background_start(struct background *background, void *(*run)(void *context), void *context)
{
	background->started = !pthread_create(&background->thread, NULL, run, context);
}

void background_join(struct background *background)
{
	if (background->started)
		pthread_join(background->thread, NULL);
	background->started = false;
}
