#include "tests/fuzz/frame/fuzz.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/common/query_options.h"
#include "util/system/file.h"

// Nothing lies under /dev/null, not even by way of "..".
#define ALONE "--jobs 1 --symfs /dev/null --buildid-dir /dev/null"

const char *fuzz_file(const uint8_t *data, size_t size)
{
	static int fd = -1;
	static char path[32];

	if (fd < 0) {
		fd = memfd_create("input", MFD_CLOEXEC);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	if (ftruncate(fd, 0) || lseek(fd, 0, SEEK_SET) || !file_write(fd, data, size))
		abort();
	return path;
}

bool fuzz_command(struct error *(*run)(struct invocation *invocation), const char *words,
		  const char *path)
{
	const char *options = strchrnul(words, ' ');  // last, so that they may name another symfs
	AUTO_FREE char *line =
		xasprintf("%.*s " ALONE "%s -i %s", (int)(options - words), words, options, path);
	AUTO_CLOSE int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct string_vector argv = { 0 };

	for (char *rest = line; rest;)
		vector_push(&argv, strsep(&rest, " "));
	vector_push(&argv, NULL);
	unsetenv("DEBUGINFOD_URLS");
	setenv("PERFSIFT_NO_CACHE", "1", true);
	optind = 1;

	struct invocation invocation = { .command = &(struct command){ .name = line },
					 .argc = (int)argv.count - 1,
					 .argv = (char **)argv.items,
					 .output = output_to_stdout() };

	invocation.output.fd = sink;
	invocation.output.diagnostics = &invocation.diagnostics;
	diagnostics_init(&invocation.diagnostics);

	struct error *error = run(&invocation);

	error = output_close(&invocation.output, error);

	bool has_succeeded = !error;

	assert(invocation.answer.symbols);  // or the options were refused, and no input was read
	assert(!error || *error->message);
	error_free(error);
	invocation_end_query(&invocation);
	arena_fini(&invocation.arena);
	diagnostics_fini(&invocation.diagnostics);
	vector_fini(&argv);
	return has_succeeded;
}
