/** Folded stacks, from their bytes to the text of a report. */
#include "tests/fuzz/frame/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_command(report_command, "report --stdio", fuzz_file(data, size));
	return 0;
}
