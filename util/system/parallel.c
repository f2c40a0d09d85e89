#include "util/system/parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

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

struct pool {
	size_t count;
	parallel_task *run;
	bool (*finish)(void *context, unsigned worker, size_t task);
	void *context;
	atomic_size_t next_task;
	atomic_uint next_worker;

	pthread_mutex_t lock;
	pthread_cond_t turn_changed;
	size_t turn;
	bool stopped;
};

static void finish_in_turn(struct pool *pool, unsigned worker, size_t task)
{
	pthread_mutex_lock(&pool->lock);
	while (pool->turn != task)
		pthread_cond_wait(&pool->turn_changed, &pool->lock);
	if (!pool->stopped && !pool->finish(pool->context, worker, task)) {
		pool->stopped = true;
		pool->next_task = pool->count;
	}
	pool->turn++;
	pthread_cond_broadcast(&pool->turn_changed);
	pthread_mutex_unlock(&pool->lock);
}

static void *work(void *context)
{
	struct pool *pool = context;
	unsigned worker = pool->next_worker++;

	for (size_t task; (task = pool->next_task++) < pool->count;) {
		pool->run(pool->context, worker, task);
		if (pool->finish)
			finish_in_turn(pool, worker, task);
	}
	return NULL;
}

void parallel_in_order(unsigned jobs, size_t count, parallel_task *run,
		       bool (*finish)(void *context, unsigned worker, size_t task), void *context)
{
	struct pool pool = {
		.count = count,
		.run = run,
		.finish = finish,
		.context = context,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_changed = PTHREAD_COND_INITIALIZER,
	};
	size_t workers = min_u64(jobs, count);
	AUTO_FREE struct background *threads = xcalloc(workers, sizeof(*threads));

	for (size_t i = 1; i < workers; i++)
		background_start(&threads[i], work, &pool);
	work(&pool);
	for (size_t i = 1; i < workers; i++)
		background_join(&threads[i]);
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
