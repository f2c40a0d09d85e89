#include "util/sched/losses.h"

#include "util/base/radix_sort.h"
#include "util/latency/pairing_gaps.h"

struct error *losses_find(const struct replay *replay, struct intervals *losses)
{
	AUTO(pairing_gaps_fini) struct pairing_gaps gaps;
	AUTO_VECTOR struct intervals all = { 0 };
	struct error *error = pairing_gaps_find(&gaps, replay, NULL);

	vector_each(loss, &gaps.losses)
		vector_push(&all, (struct interval){ loss->after_ns, loss->reported_ns });
	vector_radix_sort(&all);
	vector_each(loss, &all) {
		if (losses->count && loss->first <= vector_last(losses).last)
			vector_last(losses).last = max_u64(vector_last(losses).last, loss->last);
		else
			vector_push(losses, *loss);
	}
	return error;
}

static int compare_with_loss(const void *wanted, const void *item)
{
	const struct interval *span = wanted, *loss = item;

	return (span->first >= loss->last) - (span->last <= loss->first);
}

bool losses_touch(const struct intervals *losses, uint64_t from_ns, uint64_t to_ns)
{
	return losses->count && bsearch(&(struct interval){ from_ns, to_ns }, losses->items,
					losses->count, sizeof(*losses->items), compare_with_loss);
}
