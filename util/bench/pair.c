#include "util/bench/pair.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/bench/layout.h"
#include "util/system/file.h"

enum {
	SLICE_MS = 25,	// longer than a busy machine takes to give each thread a CPU
	TICK_MS = 250,
	PATIENCE = 10,
	LEAST_TIMEOUT_SECONDS = 10,
};

struct play {
	struct pair *pair;
	struct pair_runner *runner;
	struct process processes[2];
	uint64_t elapsed_ns[2];	 // while it was not stopped
	bool is_released[2];
	int signals;
};

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static bool is_alive(const struct play *play, int side)
{
	return play->processes[side].pid && !play->processes[side].has_ended;
}

static void set_released(struct play *play, int side, bool is_released)
{
	struct intervals *stops = &play->pair->runs[side].stops_ns;

	if (!is_alive(play, side) || play->is_released[side] == is_released)
		return;
	if (!is_released)
		vector_push(stops, (struct interval){ now_ns(), UINT64_MAX });
	else if (stops->count)
		vector_last(stops).last = now_ns();
	else
		play->pair->runs[side].start_ns = now_ns();
	play->is_released[side] = is_released;
	process_signal(&play->processes[side], is_released ? SIGCONT : SIGSTOP);
}

/** A busy machine stretches all runs alike, so those that ended are the measure of a hang. */
static uint64_t timeout_ns(const struct pair_runner *runner)
{
	uint64_t limit = max_u64(runner->time_limit_ns, LEAST_TIMEOUT_SECONDS * NS_PER_SECOND);

	if (runner->timeout_ns)
		return runner->timeout_ns;
	return runner->longest_ns ? max_u64(limit, PATIENCE * runner->longest_ns)
				  : max_u64(limit * 3, PATIENCE * runner->time_limit_ns);
}

static struct error *blame(struct play *play, int side, struct error *error)
{
	process_add_output(&play->processes[side], &play->runner->failed_output);
	return error_blame(ERROR_INPUT,
			   error_wrap(error, "no verdict: the %s, '%s'", side_name(side),
				      play->pair->runs[side].command));
}

static struct error *collect(struct play *play, int side)
{
	struct process *process = &play->processes[side];
	struct error *error = process_collect(process);
	int status = process->end.status;
	// They ran well one after the other, to warm up.
	const char *hint = play->pair->schedule == SCHEDULE_SERIAL
				   ? ""
				   : "; if the sides cannot run at once, give --schedule serial";

	play->pair->runs[side].end = process->end;
	play->runner->longest_ns = max_u64(play->runner->longest_ns, play->elapsed_ns[side]);
	if (error || !status)
		return error;
	if (WIFSIGNALED(status))
		return blame(play, side,
			     error_new("killed by signal %d (%s)%s", WTERMSIG(status),
				       strsignal(WTERMSIG(status)), hint));
	return blame(play, side, error_new("exit status %d%s", WEXITSTATUS(status), hint));
}

static struct error *check_progress(struct play *play, int side)
{
	uint64_t timeout = timeout_ns(play->runner);

	process_trim_output(&play->processes[side]);
	if (play->elapsed_ns[side] < timeout)
		return NULL;
	return blame(play, side,
		     error_new("still running after %.3g s; if it does not hang, raise --timeout%s",
			       (double)timeout / NS_PER_SECOND,
			       play->pair->schedule == SCHEDULE_SERIAL
				       ? ""
				       : ", or give --schedule serial"));
}

/** Waits for a side to end, or for @milliseconds. */
static struct error *wait_a_while(struct play *play, int milliseconds)
{
	struct pollfd waits[3] = { [2] = { play->signals, POLLIN, 0 } };
	uint64_t start = now_ns();
	struct error *error = NULL;

	for (int side = BASE; side <= CANDIDATE; side++)
		waits[side] =
			(struct pollfd){ is_alive(play, side) ? play->processes[side].socket : -1,
					 POLLIN, 0 };
	if (poll(waits, ARRAY_LEN(waits), milliseconds) < 0 && errno != EINTR)
		return error_from_errno("cannot wait for the commands");
	if (waits[2].revents)
		return error_new("interrupted");

	// More than this, and it was we who were suspended.
	uint64_t passed = min_u64(now_ns() - start, NS_PER_SECOND);

	for (int side = BASE; side <= CANDIDATE && !error; side++) {
		if (!is_alive(play, side))
			continue;
		play->elapsed_ns[side] += play->is_released[side] ? passed : 0;
		error = waits[side].revents ? collect(play, side) : check_progress(play, side);
	}
	return error;
}

static struct error *play_out(struct play *play)
{
	enum schedule schedule = play->pair->schedule;
	struct error *error = NULL;

	for (int side = play->pair->first; !error && (is_alive(play, 0) || is_alive(play, 1));) {
		side = is_alive(play, side) ? side : !side;

		bool alternates = schedule == SCHEDULE_ALTERNATE && is_alive(play, !side);

		if (alternates)
			set_released(play, !side, false);
		set_released(play, side, true);
		if (schedule == SCHEDULE_TOGETHER)
			set_released(play, !side, true);
		error = wait_a_while(play, alternates ? SLICE_MS : TICK_MS);
		side ^= alternates;
	}
	return error;
}

static struct error *start(struct play *play, char *const lines[2])
{
	struct pair *pair = play->pair;
	// The scheduler has put us where there is room.
	int cpu = pair->schedule == SCHEDULE_TOGETHER ? sched_getcpu() : -1;
	AUTO(text_fini) struct text pids = { 0 };

	for (int turn = 0; turn < 2; turn++) {
		int side = pair->first ^ turn;

		if (!lines[side])
			continue;

		AUTO(arena_fini) struct arena arena = { 0 };
		struct error *error = process_start(&play->processes[side], lines[side], cpu,
						    layout_pad_environment(&arena));

		if (error)
			return error;
		text_printf(&pids, "%s%d", pids.count ? "," : "", play->processes[side].keeper);
	}

	struct error *error = file_temporary(&pair->data)
				      ?: recorder_start(&play->runner->recorder, text_string(&pids),
							pair->stacks, pair->data);

	for (int turn = 0; turn < 2 && !error; turn++) {
		int side = pair->first ^ turn;

		error = lines[side] ? process_launch(&play->processes[side]) : NULL;
		pair->runs[side].pid = play->processes[side].pid;
	}
	return error;
}

static void find_fatal_signals(sigset_t *signals)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

	sigemptyset(signals);
	for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
		struct sigaction action;

		if (!sigaction(numbers[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(signals, numbers[i]);
	}
}

struct error *pair_run(struct pair *pair, struct pair_runner *runner, char *const lines[2])
{
	sigset_t fatal, before;

	find_fatal_signals(&fatal);
	pthread_sigmask(SIG_BLOCK, &fatal, &before);

	AUTO_CLOSE int signals = signalfd(-1, &fatal, SFD_CLOEXEC);
	struct play play = { pair, runner, .signals = signals };
	struct error *error = start(&play, lines) ?: play_out(&play);

	error = error_first(error, recorder_stop(&runner->recorder));
	process_fini(&play.processes[BASE]);
	process_fini(&play.processes[CANDIDATE]);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

void pair_fini(struct pair *pair)
{
	alloc_close_at(&pair->data);
	vector_fini(&pair->runs[BASE].stops_ns);
	vector_fini(&pair->runs[CANDIDATE].stops_ns);
	u64_map_fini(&pair->side_of_pid);
}
