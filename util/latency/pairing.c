#include "util/latency/pairing.h"

#include <inttypes.h>

#include "util/latency/pairing_counters.h"
#include "util/latency/pairing_gaps.h"
#include "util/latency/traced_calls.h"

enum {
	MOST_USER_RETURNS = 64,	 // that Linux waits for in one thread
	FORGOTTEN_NUMBER = -1,	 // in the exit of a system call that replaced the registers
};

struct pairer {
	struct pairing *pairing;
	const struct pairing_options *options;
	const struct answer *answer;
	struct window window;  // without the CPUs, since a call may end on another
	struct pairing_sources sources;
	struct step_decoder *decoders;
	struct pairing_gaps gaps;
	struct pairing_counters counters;
	struct pairing_lanes lanes;
	uint64_t lost;	// records, so far
	bool went_too_deep, is_traced;
};

static struct callee *callee_at(const struct pairer *pairer, uint32_t callee)
{
	return &pairer->pairing->callees.items[callee];
}

/** The position, from 1, of the lane's system call; or 0. Only kernel calls lie within one. */
static size_t find_syscall(const struct pairer *pairer, const struct lane *lane)
{
	for (size_t position = lane->calls.count; position; position--) {
		const struct open_call *call = &lane->calls.items[position - 1];

		if (callee_at(pairer, call->callee)->is_syscall)
			return position;
		if (call->is_in_user_space)
			break;
	}
	return 0;
}

/** Whether an exit that is numbered for another system call, or for none, ends that of @open. */
static bool ends_by_other_number(const char *open, const char *exit, int32_t number)
{
	if (number == FORGOTTEN_NUMBER)
		return ends_with(open, "sigreturn") || starts_with(open, "execve");
	return !strcmp(open, "execveat") && !strcmp(exit, "execve");
}

static uint32_t callee_of(struct pairer *pairer, const struct lane *lane,
			  const struct pairing_step *step)
{
	if (!step->source->number)
		return step->source->callee;

	uint32_t callee =
		pairing_sources_numbered(&pairer->sources, step->number, step->is_32_bit_task);

	if (step->source->role == CALL_ENTRY)
		return callee;

	size_t position = find_syscall(pairer, lane);

	if (position) {
		uint32_t open = lane->calls.items[position - 1].callee;

		if (open == callee ||
		    ends_by_other_number(callee_at(pairer, open)->name,
					 callee_at(pairer, callee)->name, step->number))
			return open;
	}
	return step->number == FORGOTTEN_NUMBER
		       ? pairing_sources_syscall(&pairer->sources, "rt_sigreturn")
		       : callee;
}

/** Whether events of the lane may be missing since its last, so no open call can be trusted. */
static bool follows_gap(const struct pairer *pairer, const struct lane *lane,
			const struct pairing_step *step)
{
	const struct record_head *head = &step->record->head;
	// To mistake one system call for the next takes the loss of both an exit and an entry.
	uint64_t harmless = step->source->role == CALL_EXIT && lane->calls.count == 1 &&
			    find_syscall(pairer, lane);

	return pairer->lost - lane->lost > harmless ||
	       (head->cpu != lane->cpu &&
		pairing_gaps_is_losing(&pairer->gaps, lane->cpu, head->time_ns)) ||
	       pairing_gaps_window_skips(&pairer->gaps, lane_clocks(lane)[0], head->time_ns);
}

/** A thread that is in user space, or at the edge of another system call, has left the last. */
static void leave_syscall(struct pairer *pairer, struct lane *lane, const struct pairing_step *step,
			  uint32_t callee)
{
	size_t position = find_syscall(pairer, lane);

	if (!position)
		return;
	if (callee_at(pairer, callee)->is_syscall
		    ? step->source->role == CALL_ENTRY ||
			      lane->calls.items[position - 1].callee != callee
		    : record_cpumode(&step->record->head) == PERF_RECORD_MISC_USER)
		lane_drop(&pairer->lanes, lane, position - 1);
}

static void take_entry(struct pairer *pairer, struct lane *lane, const struct pairing_step *step,
		       uint32_t callee, const struct places *places)
{
	if (pairer->options->key)
		lane_drop(&pairer->lanes, lane, 0);
	if (step->source->has_partner)
		lane_open(&pairer->lanes, lane, callee, step, places);
	else
		callee_at(pairer, callee)->unpaired_entries += step->is_shown;
}

/**
 * An exit beyond the depth to which Linux reports returns is either that of a namesake within it,
 * or comes after a longjmp left the calls below. So none of the open calls can be timed.
 */
static size_t find_within_reach(struct pairer *pairer, struct lane *lane, size_t position)
{
	size_t within = position;

	while (within > MOST_USER_RETURNS)
		within = lane->calls.items[within - 1].namesake;
	if (!within || within == position)
		return position;
	pairer->went_too_deep = true;
	vector_each(call, &lane->calls) {
		callee_at(pairer, call->callee)->unpaired_entries += call->is_shown;
		call->is_shown = false;
	}
	return within;
}

static void take_exit(struct pairer *pairer, struct lane *lane, const struct pairing_step *step,
		      uint32_t callee)
{
	size_t position = lane_find(lane, callee);

	if (!position) {
		callee_at(pairer, callee)->unpaired_exits += step->is_shown;
		return;
	}
	if (!pairer->options->start && lane->calls.items[position - 1].is_in_user_space)
		position = find_within_reach(pairer, lane, position);
	lane_drop(&pairer->lanes, lane, position);
	lane_close(&pairer->lanes, lane);
}

static void take_sample(struct pairer *pairer, const struct pairing_step *step,
			const struct places *places)
{
	const struct record_head *head = &step->record->head;
	struct lane *lane = pairing_lanes_get(&pairer->lanes, step->lane);

	if (step->source->role == CALL_COUNTER) {
		lane_clocks(lane)[1 + step->source->counter] += pairing_counters_take(
			&pairer->counters, &step->record->sample, step->source->counter);
		return;
	}
	if (!window_holds(&pairer->window, head))
		return;
	if (lane->calls.count == lane->stale_calls || follows_gap(pairer, lane, step))
		lane_drop(&pairer->lanes, lane, 0);
	lane_clocks(lane)[0] = max_u64(lane_clocks(lane)[0], head->time_ns);
	lane->cpu = head->cpu;
	lane->lost = pairer->lost;

	uint32_t callee = callee_of(pairer, lane, step);

	leave_syscall(pairer, lane, step, callee);
	if (lane->calls.count == lane->stale_calls)
		lane_drop(&pairer->lanes, lane, 0);
	if (step->source->role == CALL_ENTRY)
		take_entry(pairer, lane, step, callee, places);
	else
		take_exit(pairer, lane, step, callee);
}

/** The old program's calls will never return, but the kernel's, which lie within them, will. */
static void note_exec(struct lane *lane)
{
	lane->stale_calls = lane->calls.count;
	while (lane->stale_calls && !lane->calls.items[lane->stale_calls - 1].is_in_user_space)
		lane->stale_calls--;
}

static void take_sideband(struct pairer *pairer, const struct pairing_step *step)
{
	const struct sideband *record = &step->record->sideband;

	if (record->head.type == PERF_RECORD_LOST) {
		pairer->lost += record->lost;
		return;
	}
	if (pairer->options->key)
		return;
	if (record->head.type == PERF_RECORD_FORK && pairer->pairing->counters.count)
		pairing_counters_note_birth(&pairer->counters, record->tid);

	struct lane *lane = pairing_lanes_get(&pairer->lanes, step->lane);

	if (record->head.type != PERF_RECORD_COMM)
		lane_drop(&pairer->lanes, lane, 0);
	else if (record->head.misc & PERF_RECORD_MISC_COMM_EXEC)
		note_exec(lane);
}

static void decode_batch(void *context, unsigned worker, const struct batch *batch)
{
	const struct pairer *pairer = context;

	step_decoder_run(&pairer->decoders[worker], batch);
}

static bool pair_batch(void *context, unsigned worker, UNUSED const struct batch *batch)
{
	struct pairer *pairer = context;
	const struct step_decoder *decoder = &pairer->decoders[worker];

	vector_each(step, &decoder->steps)
		if (step->source)
			take_sample(pairer, step, &decoder->places);
		else
			take_sideband(pairer, step);
	return true;
}

static void find_span(struct pairing *pairing, const struct recording *recording,
		      const struct window *window)
{
	uint64_t first = window->times_ns.count ? UINT64_MAX : 0, last = ~first;

	vector_each(interval, &window->times_ns) {
		first = min_u64(first, interval->first);
		last = max_u64(last, interval->last);
	}
	pairing->first_ns = max_u64(first, recording->first_sample_ns);
	pairing->last_ns = max_u64(pairing->first_ns, min_u64(last, recording->last_sample_ns));
}

static void explain_unpaired(const struct pairer *pairer, struct text *text)
{
	if (pairer->is_traced) {
		text_add(text,
			 "that happens at the end of the trace, and where some of it was lost");
		return;
	}
	vector_each(source, &pairer->sources.events)
		if ((source->role == CALL_ENTRY || source->role == CALL_EXIT) &&
		    !source->has_partner) {
			text_printf(text, "%s was recorded without its %s; give perf record both",
				    source->name, source->role == CALL_ENTRY ? "exit" : "entry");
			return;
		}
	if (pairer->lost)
		text_add(
			text,
			"events were lost, and no call is paired across a loss; record with a larger -m");
	else if (pairer->options->key)
		text_add(
			text,
			"that happens at the edges of the recording, and when a key is used again before its end");
	else
		text_add(
			text,
			"that happens at the edges of the recording, and with exit, exec, fork, longjmp and exceptions");
}

static void warn_of_unpaired(const struct pairer *pairer, struct diagnostics *diagnostics)
{
	AUTO(text_fini) struct text cause = { 0 };
	uint64_t entries = 0, exits = 0;

	vector_each(callee, &pairer->pairing->callees) {
		entries += callee->unpaired_entries;
		exits += callee->unpaired_exits;
	}
	if (!entries && !exits) {
		if (!pairer->lanes.paired)
			WARN(diagnostics, "nothing-selected/calls", 1);
		return;
	}
	if (pairer->went_too_deep)
		WARN(diagnostics, "calls-too-deep", 1, .count = MOST_USER_RETURNS);
	explain_unpaired(pairer, &cause);
	WARN(diagnostics, "unpaired-events",
	     (double)(entries + exits) / (double)(entries + exits + 2 * pairer->lanes.paired),
	     .count = entries, .total = exits, .detail = text_string(&cause));
}

static struct error *pair_all(struct pairer *pairer, const struct replay *replay)
{
	const struct window everything = { 0 };
	struct ordered_consumer consumer = { RECORD_BIT(PERF_RECORD_SAMPLE) |
						     RECORD_BIT(PERF_RECORD_LOST) |
						     RECORD_BIT(PERF_RECORD_FORK) |
						     RECORD_BIT(PERF_RECORD_EXIT) |
						     RECORD_BIT(PERF_RECORD_COMM),
					     pairer, decode_batch, .finish = pair_batch };

	pairer->decoders = step_decoders_new(pairer->answer, &pairer->sources, pairer->options);
	pairing_counters_init(&pairer->counters, replay->recording);

	// Counters come as gains, so where they stand is known only by reading from the start.
	struct error *error = ordered_stream_run(
		replay, pairer->pairing->counters.count ? &everything : &pairer->window, &consumer);

	pairing_lanes_fini(&pairer->lanes);
	pairing_counters_fini(&pairer->counters);
	step_decoders_free(pairer->decoders);
	if (!error)
		warn_of_unpaired(pairer, replay->diagnostics);
	return error;
}

static struct error *pair_traced(struct pairer *pairer, const struct replay *replay)
{
	pairer->is_traced = true;
	pairer->pairing->callees.count = pairer->pairing->counters.count = 0;

	struct error *error = traced_calls_pair(&pairer->lanes, pairer->answer);

	pairing_lanes_fini(&pairer->lanes);
	if (!error)
		warn_of_unpaired(pairer, replay->diagnostics);
	return error;
}

struct error *pairing_run(struct pairing *pairing, const struct answer *answer,
			  const struct pairing_options *options, pairing_consumer *consume,
			  void *context)
{
	const struct replay *replay = &answer->replay;
	struct pairer pairer = { pairing, options, answer, answer->window,
				 .lanes = { pairing, consume, .context = context } };

	pairer.window.cpus.count = 0;  // a call may end on another CPU
	*pairing = (struct pairing){ 0 };
	vector_push(&pairing->paths, (struct call_path){ 0 });
	find_span(pairing, replay->recording, &pairer.window);

	struct error *error =
		pairing_sources_find(&pairer.sources, pairing, replay->recording, options);

	if ((error || options->prefers_trace) && recording_has_traced_calls(replay->recording)) {
		error_free(error);
		error = pair_traced(&pairer, replay);
	} else {
		error = error ?: pairing_gaps_find(&pairer.gaps, replay, &pairer.window) ?: pair_all(&pairer, replay);
	}
	pairing_gaps_fini(&pairer.gaps);
	pairing_sources_fini(&pairer.sources);
	return error;
}

void pairing_fini(struct pairing *pairing)
{
	vector_fini(&pairing->callees);
	vector_fini(&pairing->paths);
	vector_fini(&pairing->counters);
	arena_fini(&pairing->arena);
}
