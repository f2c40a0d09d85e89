#include "ui/html/postings.h"

// About one for each pixel of the heat map.
enum {
	MOST_SLICES = 1000
};

static uint64_t posting_hash(const struct posting *posting)
{
	return hash_pair((uint64_t)posting->node << 32 | posting->slice,
			 (uint64_t)posting->event << 32 | posting->thread);
}

static bool posting_equal(const struct posting *a, const struct posting *b)
{
	return !memcmp(a, b, offsetof(struct posting, weight));
}

DEFINE_TABLE(posting_table, struct posting, posting_hash, posting_equal);

/** The least of 1, 2, 5, 10, 20... quanta that needs no more than MOST_SLICES for @span_ns. */
static uint64_t slice_width(uint64_t span_ns)
{
	static const unsigned steps[] = { 1, 2, 5 };

	for (uint64_t decade = SLICE_QUANTUM_NS;; decade *= 10)
		for (size_t i = 0; i < ARRAY_LEN(steps); i++)
			if (span_ns / (decade * steps[i]) < MOST_SLICES)
				return decade * steps[i];
}

static void cut_slices(struct postings *postings, const struct subject *subject)
{
	AUTO(timeline_reader_fini) struct timeline_reader reader;
	uint64_t first = UINT64_MAX, last = 0;

	subject_read_timeline(subject, &reader);
	for (struct timeline_sample sample; timeline_next(&reader, &sample);) {
		if (subject_is_baseline(subject,
					subject->selection.entries.items[sample.entry].event))
			continue;
		first = min_u64(first, sample.time_ns);
		last = max_u64(last, sample.time_ns);
	}
	if (!last || last == LABEL_ABSENT)
		return;
	postings->slice_ns = slice_width(last - first);
	postings->start_ns = first - first % postings->slice_ns;
	postings->slice_count = (last - postings->start_ns) / postings->slice_ns + 1;
}

static void number_threads(struct postings *postings, const struct subject *subject,
			   uint32_t *thread_of_entry)
{
	const struct profile *profile = &subject->profile;
	ptrdiff_t tid = profile_find_label(profile, "tid");
	ptrdiff_t comm = profile_find_label(profile, "comm");

	vector_each(entry, &subject->selection.entries) {
		struct posting_thread thread = { profile_label(profile, entry->labels, tid),
						 profile_label(profile, entry->labels, comm) };

		if (subject_is_baseline(subject, entry->event))
			thread.tid = LABEL_ABSENT;
		*thread_of_entry++ = interner_add(&postings->threads, &thread, sizeof(thread));
	}
}

static int compare_postings(const void *left, const void *right, UNUSED void *context)
{
	const struct posting *a = left, *b = right;

	return COMPARE(a->node, b->node)
		       ?: COMPARE(a->slice, b->slice)
		       ?: COMPARE(a->event, b->event)
		       ?: COMPARE(a->thread, b->thread);
}

void postings_init(struct postings *postings, const struct subject *subject,
		   const uint32_t *node_of_entry)
{
	AUTO_FREE uint32_t *thread_of_entry =
		xcalloc(subject->selection.entries.count, sizeof(*thread_of_entry));
	AUTO(timeline_reader_fini) struct timeline_reader reader;
	struct posting_table table = { 0 };

	*postings = (struct postings){ 0 };
	cut_slices(postings, subject);
	number_threads(postings, subject, thread_of_entry);
	subject_read_timeline(subject, &reader);
	for (struct timeline_sample sample; timeline_next(&reader, &sample);) {
		struct posting key = { node_of_entry[sample.entry],
				       .event =
					       subject->selection.entries.items[sample.entry].event,
				       .thread = thread_of_entry[sample.entry] };

		if (postings->slice_count && !subject_is_baseline(subject, key.event))
			key.slice = (sample.time_ns - postings->start_ns) / postings->slice_ns;
		weight_add(&posting_table_upsert(&table, &key)->weight, sample.weight);
	}
	table_index_fini(&table.index);
	vector_sort(&table, compare_postings, NULL);
	postings->all.items = table.items;
	postings->all.count = postings->all.capacity = table.count;
}

void postings_fini(struct postings *postings)
{
	vector_fini(&postings->all);
	interner_fini(&postings->threads);
}
