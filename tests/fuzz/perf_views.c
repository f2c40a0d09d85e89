/** The scheduler's and the locks' tracepoints, and the records of `perf stat record`. */
#include "tests/fuzz/frame/fuzz.h"

/** It looks for no files, and so lacks the options that the frame puts ahead of the subcommand. */
static struct error *stat_without_frame_options(struct invocation *invocation)
{
	while (strcmp(invocation->argv[1], "report") != 0) {
		invocation->argv++;
		invocation->argc--;
	}
	return stat_command(invocation);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);

	fuzz_command(sched_command,
		     size % 16 ? "sched latency --format json" : "sched timehist -wMnSV", path);
	// The text of these two would go to standard error.
	fuzz_command(lock_command, "lock report --format csv", path);
	fuzz_command(stat_without_frame_options, "stat report --jobs 1 --format json", path);
	return 0;
}
