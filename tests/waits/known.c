// Threads of known behaviour. Each prints its name, its life, and what the kernel says of how long
// it ran and waited for a CPU, in nanoseconds.
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t finish;
static sem_t is_held, was_tried;
static int made[2], fetched[2];

static long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline __attribute__((always_inline)) void compute(long ms)
{
	for (long end = now(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000;
	     now(CLOCK_THREAD_CPUTIME_ID) < end;)
		for (volatile int i = 0; i < 20000; i++)
			;
}

static void holder(void)
{
	pthread_mutex_lock(&mutex);
	sem_post(&is_held);
	// glibc makes the lock 2 once it has a waiter.
	while (__atomic_load_n(&mutex.__data.__lock, __ATOMIC_RELAXED) != 2)
		usleep(1000);
	usleep(10000);
	pthread_mutex_unlock(&mutex);
	sem_wait(&was_tried);
}

static void waiter(void)
{
	sem_wait(&is_held);
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
	sem_post(&was_tried);
}

static void make(void)
{
	compute(4);
	if (write(made[1], "", 1) != 1)
		abort();
}

/** The slow stage, which hardly uses the CPU. */
static void fetch(void)
{
	char item;

	if (read(made[0], &item, 1) != 1 || usleep(70000) || write(fetched[1], &item, 1) != 1)
		abort();
}

static void store(void)
{
	char item;

	if (read(fetched[0], &item, 1) != 1)
		abort();
	compute(4);
}

static struct stage {
	const char *name;
	void (*step)(void);
	int rounds;
	long start;
	pthread_t thread;
} stages[] = {
	{ "holder", holder, .rounds = 2 }, { "waiter", waiter, .rounds = 2 },
	{ "make", make, .rounds = 10 },	   { "fetch", fetch, .rounds = 10 },
	{ "store", store, .rounds = 10 },
};

static void *run(void *context)
{
	const struct stage *stage = context;
	FILE *file = fopen("/proc/thread-self/schedstat", "r");
	long waiting = -1;

	pthread_setname_np(pthread_self(), stage->name);
	for (int i = 0; i < stage->rounds; i++)
		stage->step();
	pthread_barrier_wait(&finish);
	if (file && fscanf(file, "%*d %ld", &waiting) != 1)
		abort();
	printf("%s %ld %ld %ld\n", stage->name, now(CLOCK_MONOTONIC) - stage->start,
	       now(CLOCK_THREAD_CPUTIME_ID), waiting);
	return NULL;
}

int main(void)
{
	if (pipe(made) || pipe(fetched) || sem_init(&is_held, 0, 0) || sem_init(&was_tried, 0, 0) ||
	    pthread_barrier_init(&finish, NULL, 5))
		return 1;
	for (int i = 0; i < 5; i++) {
		stages[i].start = now(CLOCK_MONOTONIC);
		pthread_create(&stages[i].thread, NULL, run, &stages[i]);
	}
	for (int i = 0; i < 5; i++)
		pthread_join(stages[i].thread, NULL);
}
