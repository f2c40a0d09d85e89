/** The queue of jobs. The first may be running, on a thread of its own. Main thread only. */
#pragma once

#include "ui/screen/screen.h"
#include "util/system/parallel.h"

struct queued_job {
	struct job job;
	const struct screen *owner;
	bool is_wanted;
};

struct jobs {
	VECTOR(struct queued_job) queue;
	bool is_running;
	struct job running;  // a copy for the thread, as the queue moves
	struct background thread;
	int ended_fd;  // readable once the running job has ended
};

void jobs_init(struct jobs *jobs);
/** The queue must be empty. */
void jobs_fini(struct jobs *jobs);

void jobs_cancel(struct jobs *jobs, const struct screen *owner);
bool jobs_belong_to(const struct jobs *jobs, const struct screen *owner);

/** Unless one is running, starts the first job that is wanted, and drops those before it. */
void jobs_start_next(struct jobs *jobs);

/** Waits for the running job, if any, and calls its done(). */
void jobs_finish(struct jobs *jobs);
