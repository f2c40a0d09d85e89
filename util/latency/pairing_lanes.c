#include "util/latency/pairing_lanes.h"

// Exits may never come, so what waits for them is bounded.
enum {
	MOST_DEPTH = 1024,
	MOST_BUSY_LANES = 1 << 17,
	LEAST_SWEEP = 1024,
};

/** An open call has these, each with an amount for every clock. */
enum account {
	WHEN_OPENED,
	IN_CALLEES,
	IN_NAMESAKES,
	ACCOUNTS,
};

static size_t clock_count(const struct pairing_lanes *lanes)
{
	return 1 + lanes->pairing->counters.count;
}

/** @position counts from 1. */
static uint64_t *account_of(const struct pairing_lanes *lanes, const struct lane *lane,
			    size_t position, enum account account)
{
	return lane->costs.items + (1 + (position - 1) * ACCOUNTS + account) * clock_count(lanes);
}

static void credit(const struct pairing_lanes *lanes, struct lane *lane, size_t position,
		   enum account account, const uint64_t *amounts)
{
	for (size_t i = 0; position && i < clock_count(lanes); i++)
		account_of(lanes, lane, position, account)[i] += amounts[i];
}

static void pop(const struct pairing_lanes *lanes, struct lane *lane)
{
	struct open_call call = vector_pop(&lane->calls);

	*u64_map_at(&lane->innermost, call.callee) = call.namesake;
	lane->places.count = call.first_place;
	lane->costs.count -= ACCOUNTS * clock_count(lanes);
	lane->stale_calls = min_u64(lane->stale_calls, lane->calls.count);
}

void lane_drop(struct pairing_lanes *lanes, struct lane *lane, size_t kept)
{
	for (size_t top = lane->calls.count; top > kept; top--) {
		const struct open_call *call = &vector_last(&lane->calls);

		lanes->pairing->callees.items[call->callee].unpaired_entries += call->is_shown;
		// The calls that ended within it were within its callers too.
		credit(lanes, lane, top - 1, IN_CALLEES, account_of(lanes, lane, top, IN_CALLEES));
		credit(lanes, lane, call->namesake, IN_NAMESAKES,
		       account_of(lanes, lane, top, IN_NAMESAKES));
		pop(lanes, lane);
	}
}

static void lane_fini(struct pairing_lanes *lanes, struct lane *lane)
{
	lane_drop(lanes, lane, 0);
	vector_fini(&lane->calls);
	vector_fini(&lane->costs);
	vector_fini(&lane->places);
	u64_map_fini(&lane->innermost);
}

void pairing_lanes_fini(struct pairing_lanes *lanes)
{
	vector_each(lane, &lanes->table)
		lane_fini(lanes, lane);
	lane_table_fini(&lanes->table);
	u64_map_fini(&lanes->path_of_call);
}

/** Forgets the idle lanes, and the oldest of the busy ones if there are too many. */
static void sweep(struct pairing_lanes *lanes)
{
	struct lane_table kept = { 0 };
	size_t busy = 0;

	vector_each(lane, &lanes->table)
		busy += lane->calls.count > 0;
	vector_each(lane, &lanes->table)
		if (lane->calls.count && busy-- <= MOST_BUSY_LANES)
			lane_table_intern(&kept, lane);
		else
			lane_fini(lanes, lane);
	lane_table_fini(&lanes->table);
	lanes->table = kept;
	lanes->sweep_at = 2 * kept.count + LEAST_SWEEP;
}

struct lane *pairing_lanes_get(struct pairing_lanes *lanes, uint64_t id)
{
	struct lane key = { .id = id }, *lane = lane_table_find(&lanes->table, &key);

	if (lane)
		return lane;
	if (lanes->table.count >= lanes->sweep_at)
		sweep(lanes);
	vector_resize(&key.costs, clock_count(lanes));
	return lane_table_upsert(&lanes->table, &key);
}

size_t lane_find(const struct lane *lane, uint32_t callee)
{
	return u64_map_get(&lane->innermost, callee, 0);
}

static uint32_t path_of(struct pairing_lanes *lanes, uint32_t caller, uint32_t callee)
{
	uint64_t *path = u64_map_at(&lanes->path_of_call, (uint64_t)caller << 32 | callee);

	if (!*path) {
		*path = lanes->pairing->paths.count;
		vector_push(&lanes->pairing->paths, (struct call_path){ caller, callee });
	}
	return (uint32_t)*path;
}

void lane_open(struct pairing_lanes *lanes, struct lane *lane, uint32_t callee,
	       const struct pairing_step *step, const struct places *places)
{
	const struct record_head *head = &step->record->head;

	if (lane->calls.count == (lanes->most_depth ?: MOST_DEPTH))
		lane_drop(lanes, lane, 0);

	uint32_t caller = lane->calls.count ? vector_last(&lane->calls).path : 0;

	vector_push(&lane->calls,
		    (struct open_call){
			    .callee = callee,
			    .path = path_of(lanes, caller, callee),
			    .namesake = (uint32_t)lane_find(lane, callee),
			    .first_place = (uint32_t)lane->places.count,
			    .pid = head->pid,
			    .tid = head->tid,
			    .comm = step->comm,
			    .is_shown = step->is_shown,
			    .is_in_user_space = !lanes->pairing->callees.items[callee].is_syscall &&
						record_cpumode(head) == PERF_RECORD_MISC_USER,
		    });
	*u64_map_at(&lane->innermost, callee) = lane->calls.count;
	vector_extend(&lane->places, places->items + step->first_place, step->place_count);
	vector_resize(&lane->costs, lane->costs.count + ACCOUNTS * clock_count(lanes));
	credit(lanes, lane, lane->calls.count, WHEN_OPENED, lane_clocks(lane));
}

void lane_close(struct pairing_lanes *lanes, struct lane *lane)
{
	size_t top = lane->calls.count;
	const struct open_call *open = &vector_last(&lane->calls);
	// The accounts are of no more use, and become the results.
	uint64_t *inclusive = account_of(lanes, lane, top, WHEN_OPENED);
	uint64_t *exclusive = account_of(lanes, lane, top, IN_CALLEES);
	uint64_t *once = account_of(lanes, lane, top, IN_NAMESAKES);
	size_t stack_depth = lane->places.count - open->first_place;
	struct paired_call call = {
		.callee = open->callee,
		.path = open->path,
		.depth = (uint32_t)top - 1,
		.is_recursive = open->namesake,
		.pid = open->pid,
		.tid = open->tid,
		.comm = open->comm,
		.start_ns = inclusive[0],
		.end_ns = lane_clocks(lane)[0],
		.inclusive = inclusive,
		.exclusive = exclusive,
		.inclusive_once = once,
		.stack = stack_depth ? lane->places.items + open->first_place : NULL,
		.stack_depth = stack_depth,
	};

	for (size_t i = 0; i < clock_count(lanes); i++) {
		inclusive[i] = lane_clocks(lane)[i] - inclusive[i];
		exclusive[i] = inclusive[i] - exclusive[i];
		once[i] = inclusive[i] - once[i];
	}
	credit(lanes, lane, top - 1, IN_CALLEES, inclusive);
	credit(lanes, lane, open->namesake, IN_NAMESAKES, inclusive);
	if (open->is_shown) {
		lanes->paired++;
		lanes->consume(lanes->context, lanes->pairing, &call);
	}
	pop(lanes, lane);
}
