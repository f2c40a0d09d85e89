#include "ui/screen/terminal_guard.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#undef columns	// term.h claims the word

#include "util/system/file.h"
#include "util/system/shrink_guard.h"

static const int caught[] = { SIGINT,  SIGTSTP, SIGWINCH, SIGHUP,  SIGQUIT, SIGTERM,
			      SIGALRM, SIGUSR1, SIGUSR2,  SIGXCPU, SIGABRT, SIGBUS,
			      SIGFPE,  SIGILL,	SIGSEGV,  SIGSYS,  SIGTRAP };

// A signal handler takes no context, so this cannot be passed around.
static struct {
	struct termios modes;
	char farewell[256];  // the escapes that undo those of ncurses
	size_t farewell_size;
	struct sigaction previous[NSIG];
	int pipe[2];
	atomic_bool is_armed, was_interrupted;
} guard;

static void rescue(void)
{
	if (!guard.is_armed)
		return;
	file_write(STDOUT_FILENO, guard.farewell, guard.farewell_size);
	tcsetattr(STDOUT_FILENO, TCSANOW, &guard.modes);
	guard.is_armed = false;	 // only now, as a second thread may crash and not wait for us
}

static void on_signal(int number, siginfo_t *info, UNUSED void *context)
{
	int saved_errno = errno;
	// A second Ctrl-C does not wait for the main loop.
	bool is_for_loop = number == SIGWINCH || number == SIGTSTP ||
			   (number == SIGINT && !atomic_exchange(&guard.was_interrupted, true));

	if (is_for_loop) {
		file_write(guard.pipe[1], &(uint8_t){ number }, 1);
	} else if (!shrink_guard_mend(info)) {
		rescue();
		sigaction(number, &guard.previous[number], NULL);
		raise(number);
	}
	errno = saved_errno;
}

static void catch_signal(int number)
{
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };

	sigfillset(&action.sa_mask);
	sigaction(number, NULL, &guard.previous[number]);
	if (guard.previous[number].sa_handler != SIG_IGN || number == SIGWINCH)
		sigaction(number, &action, NULL);
}

struct error *terminal_guard_init(int *signal_fd)
{
	if (tcgetattr(STDOUT_FILENO, &guard.modes) || pipe2(guard.pipe, O_CLOEXEC | O_NONBLOCK))
		return error_from_errno("cannot use the terminal");
	for (size_t i = 0; i < ARRAY_LEN(caught); i++)
		catch_signal(caught[i]);
	on_out_of_memory(rescue);
	*signal_fd = guard.pipe[0];
	return NULL;
}

void terminal_guard_fini(void)
{
	for (size_t i = 0; i < ARRAY_LEN(caught); i++)
		sigaction(caught[i], &guard.previous[caught[i]], NULL);
	close(guard.pipe[0]);
	close(guard.pipe[1]);
}

static int add_to_farewell(int byte)
{
	if (guard.farewell_size < sizeof(guard.farewell))
		guard.farewell[guard.farewell_size++] = (char)byte;
	return byte;
}

void terminal_guard_arm(void)
{
	const char *escapes[] = { exit_attribute_mode, orig_pair, cursor_normal, keypad_local,
				  exit_ca_mode ?: clear_screen };

	guard.farewell_size = 0;
	for (size_t i = 0; i < ARRAY_LEN(escapes); i++)
		if (escapes[i])
			tputs(escapes[i], 1, add_to_farewell);
	guard.is_armed = true;
}

void terminal_guard_release(void)
{
	sigset_t background_write, mask;

	// If a parent stopped first on Ctrl-Z, the shell has already put us in the background.
	sigemptyset(&background_write);
	sigaddset(&background_write, SIGTTOU);
	pthread_sigmask(SIG_BLOCK, &background_write, &mask);
	endwin();
	guard.is_armed = false;
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void terminal_guard_suspend(void)
{
	terminal_guard_release();
	sigaction(SIGTSTP, &guard.previous[SIGTSTP], NULL);
	raise(SIGTSTP);
	catch_signal(SIGTSTP);
	reset_prog_mode();  // after `bg`, this stops us again until `fg`
	guard.is_armed = true;
}
