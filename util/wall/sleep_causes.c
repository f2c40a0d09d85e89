#include "util/wall/sleep_causes.h"

#include <fnmatch.h>

/** The patterns are fnmatch()'s, extended. Each row also has what wakes from such a sleep. */
static const struct {
	enum cause cause;
	const char *in_kernel;
	const char *in_library;	 // for when the kernel's symbols are missing
} signs[] = {
	{ CAUSE_FUTEX, "*futex*",
	  "@(*futex*|*lll_lock_wait*|*pthread_@(cond_*wait|mutex_*lock|*join)*|*sem_*wait*)" },
	{ CAUSE_IO,
	  "@(io_schedule*|*blk_mq_*|*submit_bio*|jbd2_*|*_fsync*|*_sync_file*|balance_dirty_pages*|"
	  "*folio_wait_*|wait_on_page_*|*_io_getevents|io_cqring_wait*|rpc_wait_bit*|"
	  "request_wait_answer|xlog_*|wb_wait_for_completion)",
	  "*@(fsync|fdatasync|msync|pread64|pwrite64)" },
	{ CAUSE_TIMER, "@(*nanosleep*|hrtimer_wakeup|timerfd_*|msleep*)", "*@(nanosleep|usleep)*" },
	{ CAUSE_PIPE, "@(?(anon_|fifo_)pipe_@(read|write|wait|release)*|fifo_open*)", "" },
	{ CAUSE_SOCKET,
	  "@(*(_)sock_@(recv|send|read|write|def)*|unix_@(stream|dgram|wait|accept|write)*|"
	  "sk_@(wait|stream)_*|inet_csk_accept*|__skb_wait_*|__sys_@(accept|connect)*|tcp_*)",
	  "?(__libc_|__GI_*|__)@(recv|recvfrom|recvmsg|send|sendto|sendmsg|accept|accept4|connect)" },
	{ CAUSE_POLL, "@(ep_poll|do_epoll_*wait*|do_sys_poll*|do_select*|core_sys_select*)",
	  "?(__libc_|__GI_*|__)@(epoll_?(p)wait*|?(p)poll|?(p)select)" },
	{ CAUSE_CHILD, "@(do_wait|kernel_wait*|wait_for_vfork_done|kernel_clone|do_notify_parent)",
	  "?(__libc_|__GI_*|__)@(wait4|waitpid|waitid|vfork)" },
	{ CAUSE_SIGNAL, "@(*sigsuspend*|*sigtimedwait*|*_sys_pause|signalfd_*|do_signal_stop)",
	  "*@(sigsuspend|sigtimedwait)" },
	{ ENDS_PROCESS, "zap_other_threads", "" },
};

/** A kernel function that is in no row gives CAUSE_OTHER, and any other frame CAUSE_UNKNOWN. */
static enum cause cause_of_frame(const struct sleep_causes *causes, const struct frame *frame)
{
	const struct dso *dso = frame_dso(causes->profile, frame)->origin;
	bool is_kernel = frame->cpumode == PERF_RECORD_MISC_KERNEL;
	struct symbol symbol;

	if (!dso || (!is_kernel && !glob_matches("lib[cp][.t-]*", dso->name) &&
		     !starts_with(dso->name, "ld-musl")))
		return CAUSE_UNKNOWN;
	if (!image_symbol(replay_image(causes->replay, dso), frame->offset, &symbol))
		return CAUSE_UNKNOWN;
	for (size_t i = 0; i < ARRAY_LEN(signs); i++)
		if (!fnmatch(is_kernel ? signs[i].in_kernel : signs[i].in_library, symbol.name,
			     FNM_EXTMATCH))
			return signs[i].cause;
	return is_kernel ? CAUSE_OTHER : CAUSE_UNKNOWN;
}

enum cause sleep_cause_of(struct sleep_causes *causes, stack_id stack)
{
	const struct profile *profile = causes->profile;
	enum cause found = CAUSE_UNKNOWN;

	vector_resize(&causes->of_frame, profile->frames.count);
	for (; stack.n; stack = profile_stack(profile, stack).caller) {
		frame_id id = profile_stack(profile, stack).frame;
		const struct frame *frame = profile_frame(profile, id);
		uint8_t *known = &causes->of_frame.items[id.n];

		if (found && frame->cpumode != PERF_RECORD_MISC_KERNEL)
			break;	// the kernel's word counts for more than a library's
		*known = *known ?: cause_of_frame(causes, frame) + 1;
		found = *known > 1 ? (enum cause)(*known - 1) : found;
		if (found && found != CAUSE_OTHER)
			break;
	}
	return found;
}
