/**
 * Running numbered tasks on the threads of one pool. The caller is one of the workers, so
 * everything still completes if no thread is free. A task may run a loop of its own, which idle
 * threads join. Tasks of one loop need not run at the same time, so none may wait for a later one.
 */
#pragma once

#include <pthread.h>

#include "util/base/macros.h"
#include <stdint.h>

enum {
	MAX_JOBS = 1024
};

/** The cores that this process may use, given its affinity and its cgroup's quota. */
unsigned parallel_default_jobs(void);

/** @worker is below the number of jobs, and each worker is given its tasks in rising order. */
typedef void parallel_task(void *context, unsigned worker, size_t task);

void parallel_for(unsigned jobs, size_t count, parallel_task *run, void *context);

/**
 * Like parallel_for(), but each task is then finished, by the worker that ran it, one task at a
 * time and in order. If @finish returns false, no later task is finished.
 */
void parallel_in_order(unsigned jobs, size_t count, parallel_task *run,
		       bool (*finish)(void *context, unsigned worker, size_t task), void *context);

/** Ends the pool's threads. No loop may be running. */
void parallel_end(void);

/** Work started early on a thread of its own. It is only a head start, and may never run. */
struct background {
	pthread_t thread;
	bool started;
};

void background_start(struct background *background, void *(*run)(void *context), void *context);
void background_join(struct background *background);

/**
 * By the CPU quotas of control groups, in versions 1 and 2: how many cores the tightest quota keeps
 * busy, rounded up; UINT64_MAX if there is none. @groups is the text of /proc/self/cgroup, which is
 * cut up, and @mount is where the hierarchies are.
 */
uint64_t cgroup_cores(char *groups, const char *mount);
