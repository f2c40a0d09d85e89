#include "util/base/parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "util/base/file.h"

/** The two numbers at the start of a cgroup file; 0 for "max", a negative one or a missing file. */
static void read_numbers(const char *folder, const char *name, long long numbers[2])
{
	AUTO_FREE char *path = xasprintf("/sys/fs/cgroup%s/%s", folder, name);
	AUTO_CLOSE int fd = file_open_regular(path);
	char text[64] = "", *rest = text;

	if (fd >= 0)
		file_read_at(fd, text, sizeof(text) - 1, 0);
	for (int i = 0; i < 2; i++) {
		long long number = strtoll(rest, &rest, 10);

		numbers[i] = number > 0 ? number : 0;
	}
}

static uint64_t cores_of_quota(long long quota, long long period)
{
	return quota && period ? (uint64_t)((quota - 1) / period + 1) : MAX_JOBS;
}

static uint64_t cgroup_cores(void)
{
	AUTO(text_fini) struct text groups = { 0 };
	long long quota[2], period[2];

	// Version 1, as a container sees it.
	read_numbers("/cpu", "cpu.cfs_quota_us", quota);
	read_numbers("/cpu", "cpu.cfs_period_us", period);

	uint64_t cores = cores_of_quota(quota[0], period[0]);

	// Version 2, where the quota of every ancestor applies too.
	error_free(file_read("/proc/self/cgroup", &groups));
	for (char *rest = (char *)text_string(&groups), *line; (line = file_next_line(&rest));) {
		if (!starts_with(line, "0::"))
			continue;
		for (char *end = line + strlen(line); end; end = strrchr(line, '/')) {
			*end = '\0';
			read_numbers(line + strlen("0::"), "cpu.max", quota);
			cores = min_u64(cores, cores_of_quota(quota[0], quota[1]));
		}
	}
	return cores;
}

unsigned parallel_default_jobs(void)
{
	cpu_set_t allowed;
	long cores = sched_getaffinity(0, sizeof(allowed), &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
								     : CPU_COUNT(&allowed);

	return (unsigned)min_u64(cores > 1 ? cores : 1, cgroup_cores());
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
