#include "util/latency/pairing_gaps.h"

#include "util/replay/ordered_stream.h"

struct search {
	struct pairing_gaps *gaps;
	struct u64_map last_ns_of_cpu;
};

static bool note_losses(void *context, UNUSED unsigned worker, const struct batch *batch)
{
	struct search *search = context;

	for (size_t i = 0; i < batch->count; i++) {
		const struct record_head *head = &batch->items[i]->head;
		uint64_t *last_ns = u64_map_at(&search->last_ns_of_cpu, (uint32_t)head->cpu);

		if (head->type == PERF_RECORD_LOST)
			vector_push(&search->gaps->losses,
				    (struct loss){ head->cpu, *last_ns, head->moment.time_ns });
		*last_ns = head->moment.time_ns;
	}
	return true;
}

static int compare_losses(const void *left, const void *right, UNUSED void *context)
{
	const struct loss *a = left, *b = right;

	return COMPARE(a->cpu, b->cpu)
		       ?: COMPARE(a->after_ns, b->after_ns)
				  ?: COMPARE(a->reported_ns, b->reported_ns);
}

struct error *pairing_gaps_find(struct pairing_gaps *gaps, const struct replay *replay,
				const struct window *window)
{
	*gaps = (struct pairing_gaps){ .window = window };
	if (!replay->recording->lost_records)
		return NULL;

	struct search search = { .gaps = gaps };
	struct error *error =
		ordered_stream_run(replay, &(struct window){ 0 },
				   &(struct ordered_consumer){ RECORD_BIT(PERF_RECORD_SAMPLE) |
								       RECORD_BIT(PERF_RECORD_LOST),
							       &search, .finish = note_losses });

	u64_map_fini(&search.last_ns_of_cpu);
	vector_sort(&gaps->losses, compare_losses, NULL);
	return error;
}

void pairing_gaps_fini(struct pairing_gaps *gaps)
{
	vector_fini(&gaps->losses);
}

static int compare_with_loss(const void *wanted, const void *item)
{
	const struct loss *moment = wanted, *loss = item;

	return COMPARE(moment->cpu, loss->cpu)
		       ?: (moment->after_ns > loss->reported_ns) -
				  (moment->after_ns <= loss->after_ns);
}

bool pairing_gaps_is_losing(const struct pairing_gaps *gaps, int32_t cpu, uint64_t time_ns)
{
	return gaps->losses.count &&
	       bsearch(&(struct loss){ .cpu = cpu, .after_ns = time_ns }, gaps->losses.items,
		       gaps->losses.count, sizeof(struct loss), compare_with_loss);
}

bool pairing_gaps_window_skips(const struct pairing_gaps *gaps, uint64_t from_ns, uint64_t to_ns)
{
	vector_each(interval, &gaps->window->times_ns)
		if (interval->first <= from_ns && to_ns <= interval->last)
			return false;
	return gaps->window->times_ns.count;
}
