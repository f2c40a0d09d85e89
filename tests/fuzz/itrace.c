/** An Intel PT trace and its code: the size of an ELF file, a choice of command, that file, and a
 * recording. */
#include <fcntl.h>
#include <unistd.h>

#include "tests/fuzz/frame/fuzz.h"
#include "util/base/cursor.h"
#include "util/system/file.h"

static const struct {
	struct error *(*run)(struct invocation *invocation);
	const char *words;
} commands[] = {
	{ report_command, "report --stdio" },
	{ report_command, "report --stdio --itrace=i300nsg3l4 -b" },
	{ script_command, "script --call-ret-trace -F +ipc" },
	{ script_command, "script --itrace=i50ibegl -F +brstack,+flags" },
	{ script_command, "script --itrace=qie" },
	{ script_command, "script --call-trace --graph-function deep" },
	{ latency_command, "latency --tree" },
	{ export_command, "export --format bolt" },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = cursor_over(data, size, HOST_IS_BIG_ENDIAN);
	size_t code_size = cursor_u16(&input), choice = cursor_u8(&input) % ARRAY_LEN(commands);
	const uint8_t *code = cursor_take(&input, code_size);

	if (input.overrun)
		return 0;

	AUTO_FREE char *folder = xasprintf("%s/perfsift-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");

	if (!mkdtemp(folder))
		abort();

	AUTO_FREE char *program = xasprintf("%s/app", folder);
	AUTO_FREE char *words = xasprintf("%s --symfs %s", commands[choice].words, folder);
	AUTO_CLOSE int fd = open(program, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (!file_write(fd, code, code_size))
		abort();
	fuzz_command(commands[choice].run, words, fuzz_file(input.at, cursor_left(&input)));
	unlink(program);
	rmdir(folder);
	return 0;
}
