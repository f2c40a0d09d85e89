#include "util/system/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base/text.h"

#define USUAL_PAGER "if command -v less >/dev/null; then less -R; else cat; fi"

// The shell outlasts Ctrl-C, as less does. If there is no such program, the text is still shown.
static const char script[] = "trap : INT QUIT; export LESS=\"${LESS-FRSX}\"; eval \"$1\"; "
			     "status=$?; case $status in 126|127) exec cat;; esac; exit $status";

enum {
	SIGNALLED = 128	 // and above, as the shell's exit status
};

/** A job in the background would be stopped as soon as the pager asked for a key. */
static bool is_our_terminal(int fd)
{
	pid_t foreground = tcgetpgrp(fd);

	return isatty(fd) && strcmp(getenv("TERM") ?: "dumb", "dumb") != 0 &&
	       (foreground <= 0 || foreground == getpgrp());
}

void pager_start(struct pager *pager, int fd)
{
	const char *command = getenv("PERF_PAGER") ?: getenv("PAGER") ?: USUAL_PAGER;
	const char *words[] = { "sh", "-c", script, "perfsift: pager", command, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t ignored;
	int ends[2];

	if (!is_our_terminal(fd) || !command[strspn(command, BLANKS)] || !strcmp(command, "cat") ||
	    pipe2(ends, O_CLOEXEC))
		return;
	sigemptyset(&ignored);
	sigaddset(&ignored, SIGPIPE);
	sigaddset(&ignored, SIGXFSZ);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &ignored);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
	if (posix_spawn(&pager->pid, "/bin/sh", &actions, &attributes, (char **)words, environ)) {
		pager->pid = 0;
		close(ends[1]);
	} else {
		pager->fd = ends[1];
		// Ctrl-C is now the pager's. To die of it would leave that to fight with the shell.
		signal(SIGINT, SIG_IGN);
		signal(SIGQUIT, SIG_IGN);
	}
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	close(ends[0]);
}

struct error *pager_finish(struct pager *pager)
{
	int status = 0;

	if (!pager->pid)
		return NULL;
	close(pager->fd);
	TEMP_FAILURE_RETRY(waitpid(pager->pid, &status, 0));
	pager->pid = 0;
	if (!WIFEXITED(status) || !WEXITSTATUS(status) || WEXITSTATUS(status) >= SIGNALLED)
		return NULL;
	return error_new("the pager failed with status %d; check PAGER, or give --no-pager",
			 WEXITSTATUS(status));
}
