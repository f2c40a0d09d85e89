#include "util/latency/traced_calls.h"

enum {
	MOST_DEPTH = 1 << 20  // more than a stack of the usual 8 MiB can hold
};

struct worker {
	struct sample_view *view;
	// The number of an entry is its frame in the view's namer.
	VECTOR(struct pairing_step) steps;
	struct u32_vector callees;  // by frame, plus 1; or 0
	GAP_BETWEEN_WORKERS;
};

struct tracer {
	struct pairing_lanes *lanes;
	const struct answer *answer;
	struct worker *workers;
	struct u64_map callee_of_function;
	struct interner names;
};

static const struct event *find_branches(const struct recording *recording)
{
	vector_each(event, &recording->events)
		if (event->made == MADE_BRANCHES && event->sample_records)
			return event;
	return NULL;
}

bool recording_has_traced_calls(const struct recording *recording)
{
	return find_branches(recording);
}

/** Tracing that goes on where it stopped enters nothing, even at a function's first instruction. */
static bool is_entry(uint16_t flags)
{
	return flags & TRACED_ENTERS && !(flags & TRACED_BEGIN && flags & TRACED_LEAVES);
}

/** The filter tests the function that is entered, and not the place of the call. */
static void describe_entry(const struct tracer *tracer, struct sample_view *view,
			   struct pairing_step *step)
{
	struct sample entry = step->record->sample;

	entry.ip = entry.addr;
	entry.head.misc = entry.ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	step->is_shown = sample_view_take(view, &entry) &&
			 window_holds(&tracer->answer->window, &entry.head);
	step->comm = view->task->name;
	step->number = (int32_t)frame_namer_add(
		&view->namer, (struct call){ entry.ip, .cpumode = entry.head.misc });
}

static void describe_batch(void *context, unsigned worker_number, const struct batch *batch)
{
	const struct tracer *tracer = context;
	const struct event *events = tracer->answer->replay.recording->events.items;
	struct worker *worker = &tracer->workers[worker_number];

	worker->steps.count = 0;
	for (size_t i = 0; i < batch->count; i++) {
		const union record *record = batch->items[i];
		bool is_sample = record->head.type == PERF_RECORD_SAMPLE;
		struct pairing_step step = { record,
					     .lane = (uint32_t)(is_sample ? record->head.tid
									  : record->sideband.tid) };

		if (is_sample && events[record->head.event].made != MADE_BRANCHES)
			continue;
		if (is_sample && is_entry(record->sample.traced.flags))
			describe_entry(tracer, worker->view, &step);
		vector_push(&worker->steps, step);
	}
}

/** A function whose name is taken gets that of its source file or its DSO as well. */
static const char *name_callee(struct tracer *tracer, const struct named_frame *frame)
{
	struct arena *arena = &tracer->lanes->pairing->arena;
	const char *dso = frame->place.dso ? frame->place.dso->name : "[unknown]";
	const char *name = frame->symbol.name
				   ? arena_strdup(arena, frame->symbol.name)
				   : arena_printf(arena, "%s+%#llx", dso,
						  (unsigned long long)frame->place.offset);
	size_t known = interner_count(&tracer->names);

	return interner_add_string(&tracer->names, name) == known
		       ? name
		       : arena_printf(arena, "%s (%s)", name, frame->symbol.unit ?: dso);
}

static uint32_t callee_of(struct tracer *tracer, struct worker *worker, uint32_t frame_number)
{
	struct pairing *pairing = tracer->lanes->pairing;

	vector_resize(&worker->callees, max_u64(worker->callees.count, frame_number + 1));
	if (worker->callees.items[frame_number])
		return worker->callees.items[frame_number] - 1;

	const struct named_frame *frame = &worker->view->namer.frames.items[frame_number];
	const struct symbol *symbol = &frame->symbol;
	uint64_t function = symbol->name ? hash_pair(hash_string(symbol->linkage ?: symbol->name),
						     hash_string(symbol->unit ?: ""))
					 : frame->place.offset;
	uint64_t *callee = u64_map_at(&tracer->callee_of_function,
				      hash_pair(function, (uintptr_t)frame->place.dso));

	if (!*callee) {
		vector_push(&pairing->callees,
			    (struct callee){ .name = name_callee(tracer, frame) });
		*callee = pairing->callees.count;
	}
	worker->callees.items[frame_number] = (uint32_t)*callee;
	return (uint32_t)*callee - 1;
}

static void close_call(const struct tracer *tracer, struct lane *lane)
{
	uint64_t now_ns = lane_clocks(lane)[0];

	vector_last(&lane->calls).is_shown &=
		intervals_touch(&tracer->answer->window.times_ns, now_ns, now_ns);
	lane_close(tracer->lanes, lane);
}

static void close_from(const struct tracer *tracer, struct lane *lane, uint32_t depth)
{
	while (lane->calls.count && vector_last(&lane->calls).frame_depth >= depth)
		close_call(tracer, lane);
}

static void take_branch(struct tracer *tracer, struct worker *worker, struct lane *lane,
			const struct pairing_step *step)
{
	const struct sample *sample = &step->record->sample;
	uint16_t flags = sample->traced.flags;
	uint32_t depth = sample->traced.depth;
	bool has_frame = flags & TRACED_NESTS;

	lane_clocks(lane)[0] = max_u64(lane_clocks(lane)[0], sample->head.time_ns);
	lane->is_in_kernel = sample->addr >> 63 || (flags & TRACED_END && flags & TRACED_SYSCALL);
	if (flags & TRACED_LEAVES)
		close_from(tracer, lane, depth--);

	const struct open_call *top = lane->calls.count ? &vector_last(&lane->calls) : NULL;
	bool is_tail_call = is_entry(flags) && !(flags & (TRACED_NESTS | TRACED_BEGIN));
	// A signal's handler, and others that were never called, return to no frame.
	bool returns_outside = flags & TRACED_RETURN && !(flags & TRACED_LEAVES);

	if (top && top->frame_depth == depth &&
	    (is_tail_call || (returns_outside && !top->has_frame))) {
		has_frame = top->has_frame;
		close_call(tracer, lane);
	}
	if (!is_entry(flags))
		return;
	lane_open(tracer->lanes, lane, callee_of(tracer, worker, step->number), step,
		  &(struct places){ 0 });
	vector_last(&lane->calls).frame_depth = depth;
	vector_last(&lane->calls).has_frame = has_frame;
}

/** A thread ends within a system call. If it was last seen elsewhere, the trace ended first. */
static void end_thread(const struct tracer *tracer, struct lane *lane)
{
	if (lane->is_in_kernel)
		close_from(tracer, lane, 0);
	lane_drop(tracer->lanes, lane, 0);
}

static bool pair_batch(void *context, unsigned worker_number, UNUSED const struct batch *batch)
{
	struct tracer *tracer = context;
	struct worker *worker = &tracer->workers[worker_number];

	vector_each(step, &worker->steps) {
		const struct record_head *head = &step->record->head;
		struct lane *lane = pairing_lanes_get(tracer->lanes, step->lane);

		if (head->type == PERF_RECORD_SAMPLE)
			take_branch(tracer, worker, lane, step);
		else if (head->type == RECORD_AUXTRACE_ERROR)
			lane_drop(tracer->lanes, lane, 0);
		else if (head->type == PERF_RECORD_FORK || head->misc & PERF_RECORD_MISC_COMM_EXEC)
			end_thread(tracer, lane);
	}
	return true;
}

struct error *traced_calls_pair(struct pairing_lanes *lanes, const struct answer *answer)
{
	const struct replay *replay = &answer->replay;
	struct sample_view *views = sample_views_new(replay, &answer->query->filter, answer->events,
						     (struct sample_needs){ .symbols = true });
	AUTO_FREE struct worker *workers = xcalloc(replay->jobs, sizeof(*workers));
	struct tracer tracer = { lanes, answer, .workers = workers };
	struct ordered_consumer consumer = {
		.wanted = RECORD_BIT(PERF_RECORD_SAMPLE) | RECORD_BIT(PERF_RECORD_FORK) |
			  RECORD_BIT(PERF_RECORD_COMM) | RECORDS_OF_TRACE_ERRORS,
		.context = &tracer,
		.prepare = describe_batch,
		.finish = pair_batch,
	};

	if (!(find_branches(replay->recording)->attr.sample_type & PERF_SAMPLE_TIME))
		WARN(replay->diagnostics, "no-times/trace", 1, .input = replay->recording->path);
	lanes->most_depth = MOST_DEPTH;
	for (unsigned i = 0; i < replay->jobs; i++)
		workers[i].view = &views[i];

	struct error *error = ordered_stream_run(replay, &(struct window){ 0 }, &consumer);

	// The trace goes on past the record of an exit, and one without times comes after them all.
	vector_each(record, &replay->recording->sideband) {
		if (error || record->head.type != PERF_RECORD_EXIT)
			continue;
		end_thread(&tracer, pairing_lanes_get(lanes, (uint32_t)record->tid));
	}
	for (unsigned i = 0; i < replay->jobs; i++) {
		vector_fini(&workers[i].steps);
		vector_fini(&workers[i].callees);
	}
	sample_views_free(views);
	u64_map_fini(&tracer.callee_of_function);
	interner_fini(&tracer.names);
	return error;
}
