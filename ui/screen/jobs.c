#include "ui/screen/jobs.h"

#include <sys/eventfd.h>

void jobs_init(struct jobs *jobs)
{
	*jobs = (struct jobs){ .ended_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	if (jobs->ended_fd < 0)
		alloc_fail();
}

void jobs_fini(struct jobs *jobs)
{
	alloc_close_at(&jobs->ended_fd);
	vector_fini(&jobs->queue);
}

void jobs_cancel(struct jobs *jobs, const struct screen *owner)
{
	vector_each(queued, &jobs->queue)
		queued->is_wanted &= queued->owner != owner;
}

bool jobs_belong_to(const struct jobs *jobs, const struct screen *owner)
{
	vector_each(queued, &jobs->queue)
		if (queued->owner == owner)
			return true;
	return false;
}

/** It leaves the queue first, because done() may add to it. */
static void retire_first(struct jobs *jobs)
{
	struct queued_job first = jobs->queue.items[0];

	memmove(jobs->queue.items, jobs->queue.items + 1, --jobs->queue.count * sizeof(first));
	first.job.done(first.job.context, first.is_wanted);
}

static void *run(void *context)
{
	const struct jobs *jobs = context;

	jobs->running.run(jobs->running.context);
	eventfd_write(jobs->ended_fd, 1);
	return NULL;
}

void jobs_start_next(struct jobs *jobs)
{
	if (jobs->is_running)
		return;
	while (jobs->queue.count && !jobs->queue.items[0].is_wanted)
		retire_first(jobs);
	if (!jobs->queue.count)
		return;
	jobs->is_running = true;
	jobs->running = jobs->queue.items[0].job;
	background_start(&jobs->thread, run, jobs);
	if (!jobs->thread.started)
		run(jobs);
}

void jobs_finish(struct jobs *jobs)
{
	eventfd_t count;

	if (!jobs->is_running)
		return;
	background_join(&jobs->thread);
	eventfd_read(jobs->ended_fd, &count);
	jobs->is_running = false;
	retire_first(jobs);
}
