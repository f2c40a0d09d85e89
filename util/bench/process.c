#include "util/bench/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/system/file.h"

enum {
	SHOWN_BYTES = 4096,
	KEPT_BYTES = 16 << 20,
	CANNOT_RUN = 127,  // as in the shell
};

static _Noreturn void become_command(const struct process *process, const char *line, int cpu,
				     char *const *environment)
{
	cpu_set_t cpus;
	sigset_t none;

	// With autogroups, sessions share a CPU evenly however many threads they have.
	setsid();
	CPU_ZERO(&cpus);
	if (cpu >= 0) {
		CPU_SET(cpu, &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
	}
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(process->output, STDOUT_FILENO);
	dup2(process->output, STDERR_FILENO);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	kill(getpid(), SIGSTOP);
	execle("/bin/sh", "sh", "-c", line, NULL, environment);
	_exit(CANNOT_RUN);
}

/** Those that left the command's process group can be found only by their parent. */
static void kill_children(void)
{
	glob_t files;

	if (glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &files))
		return;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		AUTO_CLOSE int fd = open(files.gl_pathv[i], O_RDONLY | O_CLOEXEC);
		char line[256] = "";  // "PID (NAME) STATE PARENT ..."
		const char *rest = read(fd, line, sizeof(line) - 1) > 0 ? strrchr(line, ')') : NULL;

		if (rest && strtol(rest + strlen(") S"), NULL, 10) == getpid())
			kill((pid_t)strtol(line, NULL, 10), SIGKILL);
	}
	globfree(&files);
}

/** Returns the command's status, or that of a killed one if the socket closed first. */
static int await_command(pid_t command, int socket)
{
	sigset_t child;
	struct signalfd_siginfo info;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);

	struct pollfd waits[] = { { socket, POLLIN, 0 }, { signalfd(-1, &child, 0), POLLIN, 0 } };

	do {
		int status;

		for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
			if (ended == command)
				return status;
	} while (TEMP_FAILURE_RETRY(poll(waits, ARRAY_LEN(waits), -1)) > 0 && !waits[0].revents &&
		 read(waits[1].fd, &info, sizeof(info)) > 0);
	return SIGKILL;
}

static _Noreturn void keep(const struct process *process, int socket, const char *line, int cpu,
			   char *const *environment)
{
	sigset_t all;
	struct rusage usage;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	signal(SIGCHLD, SIG_DFL);
	setsid();
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	char byte;

	if (read(socket, &byte, 1) != 1)
		_exit(0);

	pid_t command = fork();

	if (!command)
		become_command(process, line, cpu, environment);
	if (command < 0 || waitpid(command, NULL, WUNTRACED) < 0)
		_exit(1);
	file_write(socket, &command, sizeof(command));

	struct process_end end = { .status = await_command(command, socket) };

	kill(-command, SIGKILL);
	for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
		if (!ended) {
			kill_children();
			waitpid(-1, NULL, 0);
		}
	}
	getrusage(RUSAGE_CHILDREN, &usage);
	end.kernel_ns = timeval_ns(usage.ru_stime);
	end.cpu_ns = timeval_ns(usage.ru_utime) + end.kernel_ns;
	file_write(socket, &end, sizeof(end));
	// perf spins once one of the processes that it is attached to is gone.
	_exit(read(socket, &byte, 1) != 0);
}

static struct error *receive(const struct process *process, void *message, ssize_t size)
{
	if (TEMP_FAILURE_RETRY(recv(process->socket, message, size, MSG_WAITALL)) == size)
		return NULL;
	return error_blame(ERROR_SYSTEM, error_new("the process that runs a command is gone"));
}

struct error *process_start(struct process *process, const char *line, int cpu,
			    char *const *environment)
{
	int ends[2];
	struct error *error = file_temporary(&process->output);

	if (error)
		return error;
	process->keeper = process->socket = -1;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_from_errno("cannot make a socket");
	process->socket = ends[0];
	process->keeper = fork();
	if (!process->keeper) {
		close(ends[0]);
		keep(process, ends[1], line, cpu, environment);
	}
	error = process->keeper < 0 ? error_from_errno("cannot start a process") : NULL;
	close(ends[1]);
	return error;
}

struct error *process_launch(struct process *process)
{
	file_write(process->socket, "", 1);
	return receive(process, &process->pid, sizeof(process->pid));
}

static void add_children(pid_t parent, struct u32_vector *pids)
{
	AUTO_FREE char *pattern = xasprintf("/proc/%d/task/*/children", parent);
	glob_t files;

	if (glob(pattern, GLOB_NOSORT, NULL, &files))
		return;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		AUTO_CLOSE int fd = open(files.gl_pathv[i], O_RDONLY | O_CLOEXEC);
		AUTO(text_fini) struct text list = { 0 };

		file_read_rest(fd, &list);
		text_string(&list);
		for (char *rest = list.items, *word;
		     list.count && (word = strtok_r(rest, " ", &rest));)
			vector_push(pids, strtoul(word, NULL, 10));
	}
	globfree(&files);
}

void process_signal(const struct process *process, int signal)
{
	AUTO_VECTOR struct u32_vector pids = { 0 };

	if (process->pid <= 0 || process->has_ended)
		return;
	kill(-process->pid, signal);
	// Programs such as timeout(1) make a group of their own.
	add_children(process->keeper, &pids);
	for (size_t i = 0; i < pids.count; i++) {
		pid_t pid = (pid_t)pids.items[i];

		if (pid > 0 && getpgid(pid) != process->pid)
			kill(pid, signal);
		add_children(pid, &pids);
	}
}

struct error *process_collect(struct process *process)
{
	process->has_ended = true;
	return receive(process, &process->end, sizeof(process->end));
}

static off_t output_size(const struct process *process)
{
	struct stat status;

	return fstat(process->output, &status) ? 0 : status.st_size;
}

void process_trim_output(const struct process *process)
{
	off_t size = output_size(process);

	if (size > KEPT_BYTES)
		fallocate(process->output, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  size - SHOWN_BYTES);
}

void process_add_output(const struct process *process, struct text *text)
{
	char tail[SHOWN_BYTES];
	off_t size = output_size(process), start = size > SHOWN_BYTES ? size - SHOWN_BYTES : 0;
	ssize_t count = file_read_at(process->output, tail, sizeof(tail), start);

	for (ssize_t i = 0; i < count; i++)
		text_add_char(text, tail[i] ?: ' ');
}

void process_fini(struct process *process)
{
	if (!process->keeper)
		return;
	// Unlike close(), this reaches the keeper though later keepers have copies of the socket.
	shutdown(process->socket, SHUT_WR);
	if (process->keeper > 0)
		TEMP_FAILURE_RETRY(waitpid(process->keeper, NULL, 0));
	alloc_close_at(&process->socket);
	alloc_close_at(&process->output);
	*process = (struct process){ 0 };
}
