#include "util/system/shrink_guard.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "util/base/macros.h"

static atomic_bool was_needed;	// a signal handler takes no context

bool shrink_guard_mend(const siginfo_t *info)
{
	if (info->si_signo != SIGBUS || info->si_code != BUS_ADRERR)
		return false;

	size_t page_size = getauxval(AT_PAGESZ);
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;

	was_needed = true;
	return mmap(page, page_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
	       MAP_FAILED;
}

static void on_bus_error(int number, siginfo_t *info, UNUSED void *context)
{
	if (shrink_guard_mend(info))
		return;
	signal(number, SIG_DFL);
	raise(number);
}

void shrink_guard_init(void)
{
	struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };

	sigaction(SIGBUS, &action, NULL);
}

bool shrink_guard_was_needed(void)
{
	return was_needed;
}
