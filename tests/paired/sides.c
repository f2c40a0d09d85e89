/* The program that the tests of `perfsift bench` compare with itself: sides WHAT AMOUNT. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define STEPS 1000000L

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int takes_turns;

#define SPIN(steps)                             \
	for (long left = (steps); left; left--) \
	__asm__ volatile("" : "+r"(left))

__attribute__((noipa)) static void parse(long steps)
{
	SPIN(steps);
}

__attribute__((noipa)) static void emit(long steps)
{
	SPIN(steps);
}

__attribute__((noipa)) static void load(long steps)
{
	parse(steps);
	__asm__ volatile("");  // no tail call
}

static void *work(void *amount)
{
	for (long round = 0; round < (long)amount; round++) {
		if (takes_turns)
			pthread_mutex_lock(&lock);
		emit(STEPS);
		if (takes_turns)
			pthread_mutex_unlock(&lock);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	long amount = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	pthread_t threads[2];

	if (!amount)
		return 1;
	if (!strcmp(argv[1], "parse")) {
		load(amount * STEPS);
		emit(20 * STEPS);
		return 0;
	}
	takes_turns = !strcmp(argv[1], "locked");
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, work, (void *)amount);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
