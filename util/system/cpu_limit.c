#include "util/system/cpu_limit.h"

#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "util/base/macros.h"

static void on_expiry(UNUSED int number, siginfo_t *info, UNUSED void *context)
{
	if (info->si_code == SI_TIMER)
		siglongjmp(*(sigjmp_buf *)info->si_value.sival_ptr, 1);
}

static void listen_for_expiry(void)
{
	struct sigaction action = { .sa_sigaction = on_expiry,
				    .sa_flags = SA_SIGINFO | SA_NODEFER };
	sigset_t signals;

	sigaction(SIGVTALRM, &action, NULL);
	sigemptyset(&signals);
	sigaddset(&signals, SIGVTALRM);
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

bool cpu_limit_run(unsigned limit_ms, void (*run)(void *context), void *context)
{
	sigjmp_buf expired;
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SIGVTALRM,
				  .sigev_value.sival_ptr = &expired,
				  ._sigev_un._tid = gettid() };
	struct itimerspec limit = { .it_value.tv_nsec = limit_ms * 1000000L };
	timer_t timer;

	assert(limit_ms < 1000);
	listen_for_expiry();
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer))
		return false;
	if (sigsetjmp(expired, false)) {
		timer_delete(timer);
		return false;
	}
	timer_settime(timer, 0, &limit, NULL);
	run(context);
	// Stopped first, so that a last signal cannot have the timer deleted twice.
	timer_settime(timer, 0, &(struct itimerspec){ 0 }, NULL);
	timer_delete(timer);
	return true;
}
