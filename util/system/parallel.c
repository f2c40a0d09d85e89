#include "util/system/parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "util/system/cgroup.h"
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

struct crew {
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

static void finish_in_turn(struct crew *crew, unsigned worker, size_t task)
{
	pthread_mutex_lock(&crew->lock);
	while (crew->turn != task)
		pthread_cond_wait(&crew->turn_changed, &crew->lock);
	if (!crew->stopped && !crew->finish(crew->context, worker, task)) {
		crew->stopped = true;
		crew->next_task = crew->count;
	}
	crew->turn++;
	pthread_cond_broadcast(&crew->turn_changed);
	pthread_mutex_unlock(&crew->lock);
}

static void *work(void *context)
{
	struct crew *crew = context;
	unsigned worker = crew->next_worker++;

	for (size_t task; (task = crew->next_task++) < crew->count;) {
		crew->run(crew->context, worker, task);
		if (crew->finish)
			finish_in_turn(crew, worker, task);
	}
	return NULL;
}

void parallel_in_order(unsigned jobs, size_t count, parallel_task *run,
		       bool (*finish)(void *context, unsigned worker, size_t task), void *context)
{
	struct crew crew = {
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
		background_start(&threads[i], work, &crew);
	work(&crew);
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
