/** A pprof profile, from its bytes to the text of a report, or to a profile again. */
#include "tests/fuzz/frame/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const reports[] = {
		"report --stdio",
		"report --stdio --no-children --inline -s pid,cpu,dso,srcline -g folded",
		"report --stdio -s time,symbol",
	};
	const char *path = fuzz_file(data, size);

	if (fuzz_command(report_command, reports[size % ARRAY_LEN(reports)], path))
		fuzz_command(export_command, "export --format pprof -o -", path);
	return 0;
}
