/** A recording in any layout, from its header to the text of a report and of every sample. */
#include "tests/fuzz/frame/fuzz.h"

/** An input's size picks one of each, which is quicker than trying all. */
static const char *const reports[] = {
	"report --stdio --header",
	"report --stdio --no-children --no-branch-stack -s pid,cpu,time,cgroup,srcline -g folded",
	"report --stdio --group -n --show-cpu-utilization",
	"report --stdio --mem-mode",
	"report --stdio --off-cpu",
	"report --stdio --wall --critical-path -s pid,cause,waker,futex,sym",
	"report --stdio --latency",
	"report --header-only -I",
	"report --mmaps",
	"report --stdio --branch-history",
	"report --stdio --total-cycles",
};
static const char *const scripts[] = {
	"script --show-mmap-events --show-task-events --show-switch-events --show-lost-events",
	"script --format jsonl",
	"script --header --reltime --ns -F +pid",
	"script -D -I --deltatime -F +misc,+flags,+dsoff",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);

	fuzz_command(report_command, reports[size % ARRAY_LEN(reports)], path);
	fuzz_command(script_command, scripts[size % ARRAY_LEN(scripts)], path);
	return 0;
}
