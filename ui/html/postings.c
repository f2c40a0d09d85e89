#include "ui/html/postings.h"

#include "util/base/radix_sort.h"

// About one for each pixel of the heat map.
enum {
	MOST_SLICES = 1000
};

struct keyed_entry {
	uint64_t key;  // the node, then the slice
	uint32_t entry, thread;
};

/** The least of 1, 2, 5, 10, 20... quanta that needs no more than MOST_SLICES for @span_ns. */
static uint64_t slice_width(uint64_t span_ns)
{
	static const unsigned steps[] = { 1, 2, 5 };

	for (uint64_t decade = SLICE_QUANTUM_NS;; decade *= 10)
		for (size_t i = 0; i < ARRAY_LEN(steps); i++)
			if (span_ns / (decade * steps[i]) < MOST_SLICES)
				return decade * steps[i];
}

static void cut_slices(struct postings *postings, const struct subject *subject, ptrdiff_t time)
{
	uint64_t first = UINT64_MAX, last = 0;

	vector_each(entry, &subject->selection.entries) {
		if (subject_is_baseline(subject, entry->event))
			continue;

		uint64_t time_ns = profile_label(&subject->profile, entry->labels, time);

		first = min_u64(first, time_ns);
		last = max_u64(last, time_ns);
	}
	if (!last || last == LABEL_ABSENT)
		return;
	postings->slice_ns = slice_width(last - first);
	postings->start_ns = first - first % postings->slice_ns;
	postings->slice_count = (last - postings->start_ns) / postings->slice_ns + 1;
}

/** Postings come nearly sorted, so this finds most equal ones; any others only take room. */
static void post(struct postings *postings, struct posting posting)
{
	size_t key_size = offsetof(struct posting, weight);

	if (postings->all.count && !memcmp(&vector_last(&postings->all), &posting, key_size))
		weight_add(&vector_last(&postings->all).weight, posting.weight);
	else
		vector_push(&postings->all, posting);
}

void postings_init(struct postings *postings, const struct subject *subject,
		   const uint32_t *node_of_entry)
{
	const struct profile *profile = &subject->profile;
	ptrdiff_t time = profile_find_label(profile, "time");
	ptrdiff_t tid = profile_find_label(profile, "tid");
	ptrdiff_t comm = profile_find_label(profile, "comm");
	AUTO_VECTOR VECTOR(struct keyed_entry) order = { 0 };

	*postings = (struct postings){ 0 };
	cut_slices(postings, subject, time);
	vector_resize(&order, subject->selection.entries.count);
	for (size_t i = 0; i < order.count; i++) {
		labels_id labels = subject->selection.entries.items[i].labels;
		bool is_base =
			subject_is_baseline(subject, subject->selection.entries.items[i].event);
		struct posting_thread thread = { is_base ? LABEL_ABSENT
							 : profile_label(profile, labels, tid),
						 profile_label(profile, labels, comm) };

		order.items[i].key = (uint64_t)node_of_entry[i] * (MOST_SLICES + 1);
		if (postings->slice_count && !is_base)
			order.items[i].key +=
				(profile_label(profile, labels, time) - postings->start_ns) /
				postings->slice_ns;
		order.items[i].entry = i;
		order.items[i].thread = interner_add(&postings->threads, &thread, sizeof(thread));
	}
	vector_radix_sort(&order);
	vector_each(item, &order) {
		const struct entry *entry = &subject->selection.entries.items[item->entry];

		post(postings,
		     (struct posting){ item->key / (MOST_SLICES + 1), item->key % (MOST_SLICES + 1),
				       entry->event, item->thread, entry->weight });
	}
}

void postings_fini(struct postings *postings)
{
	vector_fini(&postings->all);
	interner_fini(&postings->threads);
}
