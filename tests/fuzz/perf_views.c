/** The scheduler's and the locks' tracepoints, and the records of `perf stat record`. */
#include "tests/fuzz/frame/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);

	fuzz_command(sched_command,
		     size % 16 ? "sched latency --format json" : "sched timehist -wMnSV", path);
	// The text of these two would go to standard error.
	fuzz_command(lock_command, "lock report --format csv", path);
	fuzz_command(stat_command, "stat report --format json", path);
	return 0;
}
