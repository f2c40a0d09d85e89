#include "util/bench/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base/arena.h"
#include "util/system/file.h"

enum {
	LEAST_BUFFER_KIB = 64,
	DATA_FD = 3,  // in perf
};

/** Rates are prime, to stay out of step with loops. Above 20 kHz the timer falls behind. */
static const struct method {
	const char *option;
	long rate_hz;
	unsigned buffer_kib;  // for each CPU
} methods[] = {
	[STACKS_NONE] = { "--no-buildid", 19997, 1024 },
	[STACKS_FP] = { "--call-graph=fp", 19997, 4096 },
	[STACKS_DWARF] = { "--call-graph=dwarf", 1999, 16384 },
	[ONLY_SWITCHES] = { "--no-buildid", 97, 1024 },
};

static long kernel_setting(const char *name, long otherwise)
{
	AUTO_FREE char *path = xasprintf("/proc/sys/kernel/%s", name);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	char value[32] = "";

	return read(fd, value, sizeof(value) - 1) > 0 ? strtol(value, NULL, 10) : otherwise;
}

/** Near its limit, the kernel throttles the event. */
static uint64_t period_ns(const struct method *method)
{
	long limit = kernel_setting("perf_event_max_sample_rate", 100000) * 3 / 4 + 1;

	return NS_PER_SECOND / min_u64(method->rate_hz, limit);
}

static int spawn(struct recorder *recorder, const char *const *words, int socket, int data)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&files, socket, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, recorder->messages, STDERR_FILENO);
	posix_spawn_file_actions_adddup2(&files, data, DATA_FD);

	int failure = posix_spawnp(&recorder->pid, words[0], &files, &attributes,
				   (char *const *)words, environ);

	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return failure;
}

/** Returns whether perf ended well, and gives what it said. */
static bool finish(struct recorder *recorder, struct text *said)
{
	int status = 0;

	shutdown(recorder->socket, SHUT_WR);
	if (recorder->pid)
		TEMP_FAILURE_RETRY(waitpid(recorder->pid, &status, 0));
	lseek(recorder->messages, 0, SEEK_SET);
	file_read_rest(recorder->messages, said);
	close(recorder->socket);
	close(recorder->messages);
	recorder->pid = 0;
	return !status;
}

static struct error *explain(struct text *said)
{
	long paranoia = kernel_setting("perf_event_paranoid", 0);
	const char *all = text_string(said);
	bool is_refusal = strstr(all, "perf_event_paranoid") || strcasestr(all, "permi");
	AUTO(text_fini) struct text line = { 0 };

	if (strstr(all, "mapping pages"))
		return error_new("perf may not lock the memory for its buffers; raise 'ulimit -l'");
	if (is_refusal && paranoia > 2)
		return error_new(
			"recording is not allowed, as kernel.perf_event_paranoid is %ld; run 'sudo sysctl kernel.perf_event_paranoid=2'",
			paranoia);
	if (is_refusal)
		return error_new(
			"recording is not allowed here; give a container '--cap-add PERFMON', or allow perf_event_open in the seccomp or SELinux policy");
	for (char *rest = said->items, *word;
	     line.count < 300 && (word = strtok_r(rest, " \t\n", &rest));)
		text_printf(&line, " %s", word);
	return error_new("perf record failed%s%s", line.count ? ":" : "", text_string(&line));
}

/** Leaves @said empty if perf could not be run at all. */
static struct error *try_start(struct recorder *recorder, const char *const *words, int data,
			       struct text *said)
{
	int ends[2];
	char echo = '\n';
	struct error *error = file_temporary(&recorder->messages);

	if (error)
		return error;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		error = error_from_errno("cannot make a socket");
		close(recorder->messages);
		return error;
	}
	recorder->socket = ends[0];

	int failure = spawn(recorder, words, ends[1], data);

	close(ends[1]);
	if (!failure && file_write(ends[0], &echo, 1) &&
	    TEMP_FAILURE_RETRY(read(ends[0], &echo, 1)) == 1 && echo == '\n')
		return NULL;
	finish(recorder, said);
	errno = failure;
	if (failure == ENOENT)
		return error_new(
			"bench records with perf, which is not in PATH; install it (linux-perf on Debian, linux-tools-generic on Ubuntu, perf elsewhere)");
	return failure ? error_from_errno("cannot run perf") : explain(said);
}

struct error *recorder_start(struct recorder *recorder, const char *pids, enum stack_method stacks,
			     int data)
{
	const struct method *method = &methods[stacks];

	for (;;) {
		AUTO(arena_fini) struct arena arena = { 0 };
		AUTO(text_fini) struct text said = { 0 };
		unsigned kib = min_u64(method->buffer_kib, recorder->most_buffer_kib ?: UINT32_MAX);
		// Some kernels refuse to walk their own stack for a user, even for user samples.
		const char *chains =
			recorder->is_user_only ? "--user-callchains" : "--no-user-callchains";
		const char *const words[] = {
			"perf",
			"record",
			recorder->is_user_only ? "--event=cpu-clock:u" : "--event=cpu-clock",
			method->option,
			chains,
			"--switch-events",
			arena_printf(&arena, "--count=%" PRIu64, period_ns(method)),
			arena_printf(&arena, "--mmap-pages=%uK", kib),
			arena_printf(&arena, "--pid=%s", pids),
			arena_printf(&arena, "--output=/proc/self/fd/%d", DATA_FD),
			"--clockid=monotonic",
			"--no-buildid",
			"--no-buildid-cache",
			"--no-bpf-event",
			"--",
			"cat",
			NULL
		};
		struct error *error = try_start(recorder, words, data, &said);

		bool lacks_memory = memmem(said.items ?: "", said.count, "mapping pages",
					   strlen("mapping pages"));

		// An ordinary user may lock only so much memory, and perhaps not sample the kernel.
		if (!error || (lacks_memory ? kib == LEAST_BUFFER_KIB : recorder->is_user_only) ||
		    ftruncate(data, 0))
			return error_blame(ERROR_SYSTEM, error);
		error_free(error);
		if (lacks_memory)
			recorder->most_buffer_kib = kib / 2;
		else
			recorder->is_user_only = true;
	}
}

struct error *recorder_stop(struct recorder *recorder)
{
	AUTO(text_fini) struct text said = { 0 };

	return !recorder->pid || finish(recorder, &said)
		       ? NULL
		       : error_blame(ERROR_SYSTEM, explain(&said));
}
