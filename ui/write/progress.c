#include "ui/write/progress.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum {
	QUIET_MS = 1000,
	REPAINT_MS = 100
};

static bool stops_within(struct progress *progress, long milliseconds)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);

	long ns = deadline.tv_nsec + milliseconds * 1000000;

	deadline.tv_sec += ns / (long)NS_PER_SECOND;
	deadline.tv_nsec = ns % (long)NS_PER_SECOND;
	return !TEMP_FAILURE_RETRY(sem_timedwait(&progress->stop, &deadline));
}

static void *paint(void *context)
{
	struct progress *progress = context;

	if (stops_within(progress, QUIET_MS))
		return NULL;
	do {
		const char *stage = progress->diagnostics->stage ?: "working";
		uint64_t done = progress->diagnostics->done, total = progress->diagnostics->total;

		if (total)
			fprintf(stderr, ERASE_LINE "perfsift: %s, %u%%", stage,
				(unsigned)(min_u64(done, total) * 100 / total));
		else
			fprintf(stderr, ERASE_LINE "perfsift: %s", stage);
	} while (!stops_within(progress, REPAINT_MS));
	fputs(ERASE_LINE, stderr);
	return NULL;
}

void progress_start(struct progress *progress, const struct diagnostics *diagnostics)
{
	const char *terminal = getenv("TERM");

	*progress = (struct progress){ .diagnostics = diagnostics };
	if (isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb")) &&
	    !sem_init(&progress->stop, 0, 0))
		background_start(&progress->painter, paint, progress);
}

void progress_stop(struct progress *progress)
{
	if (!progress->painter.started)
		return;
	sem_post(&progress->stop);
	background_join(&progress->painter);
	sem_destroy(&progress->stop);
}
