#include "util/latency/latency_slowest.h"

#include "util/replay/stack_walk.h"

static int compare_calls(const void *left, const void *right, UNUSED void *context)
{
	const struct slow_call *a = left, *b = right;

	return COMPARE(b->inclusive_ns, a->inclusive_ns) ?: COMPARE(a->serial, b->serial);
}

static void keep_longest(struct slowest *slowest, uint64_t count)
{
	vector_sort(&slowest->calls, compare_calls, NULL);
	while (slowest->calls.count > count) {
		struct slow_call *dropped = &vector_pop(&slowest->calls);

		slowest->least_ns = dropped->inclusive_ns + 1;
		free(dropped->comm);
		vector_fini(&dropped->stack);
	}
}

void slowest_offer(struct slowest *slowest, const struct paired_call *call)
{
	if (!slowest->limit || call->inclusive[0] < slowest->least_ns)
		return;

	struct slow_call kept = {
		.start_ns = call->start_ns,
		.inclusive_ns = call->inclusive[0],
		.exclusive_ns = call->exclusive[0],
		.serial = slowest->offered++,
		.path = call->path,
		.pid = call->pid,
		.tid = call->tid,
		.comm = call->comm ? xstrdup(call->comm) : NULL,
	};

	for (size_t i = 0; i < call->stack_depth; i++)
		vector_push(&kept.stack, (struct slow_frame){ .place = call->stack[i] });
	vector_push(&slowest->calls, kept);
	if (slowest->calls.count / 2 >= slowest->limit)
		keep_longest(slowest, slowest->limit);
}

static const char *symbol_at(const struct replay *replay, struct place place)
{
	struct symbol symbol;

	if (!place.dso && place.offset == GAP_CALL.address - 1)
		return GAP_NAME;
	return place.dso && image_symbol(replay_image(replay, place.dso), place.offset, &symbol)
		       ? symbol.name
		       : NULL;
}

void slowest_finish(struct slowest *slowest, const struct replay *replay)
{
	size_t frames = 0, unnamed = 0;

	keep_longest(slowest, slowest->limit);
	vector_each(call, &slowest->calls) {
		frames += call->stack.count;
		vector_each(frame, &call->stack) {
			frame->symbol = symbol_at(replay, frame->place);
			unnamed += !frame->symbol;
		}
	}
	if (unnamed)
		WARN(replay->diagnostics, "unnamed-frames", (double)unnamed / (double)frames,
		     .count = unnamed, .total = frames);
}

void slowest_fini(struct slowest *slowest)
{
	keep_longest(slowest, 0);
	vector_fini(&slowest->calls);
}
