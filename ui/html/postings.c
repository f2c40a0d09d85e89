#include "ui/html/postings.h"

#include "util/profile/wall_time.h"

// About one for each pixel of the heat map.
enum {
	MOST_SLICES = 1000
};

static uint64_t posting_hash(const struct posting *posting)
{
	return hash_pair((uint64_t)posting->node << 32 | posting->slice,
			 (uint64_t)posting->event << 32 | posting->strand);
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

/** The samples of a subject. Without a timeline, each entry is one that has no time. */
struct samples {
	const struct subject *subject;
	struct timeline_reader timeline;
	size_t next_entry;
};

static void samples_init(struct samples *samples, const struct subject *subject)
{
	*samples = (struct samples){ .subject = subject };
	if (subject->timeline.samples)
		subject_read_timeline(subject, &samples->timeline);
}

static void samples_fini(struct samples *samples)
{
	timeline_reader_fini(&samples->timeline);
}

static bool samples_next(struct samples *samples, struct timeline_sample *sample)
{
	const struct selection *selection = &samples->subject->selection;
	size_t entry = samples->next_entry++;

	if (samples->subject->timeline.samples)
		return timeline_next(&samples->timeline, sample);
	if (entry < selection->entries.count)
		*sample = (struct timeline_sample){ LABEL_ABSENT, entry,
						    selection->entries.items[entry].weight };
	return entry < selection->entries.count;
}

/** The last nanosecond of a stretch of wall time. Any other sample is an instant. */
static uint64_t end_of(const struct subject *subject, struct timeline_sample sample)
{
	uint32_t event = subject->selection.entries.items[sample.entry].event;

	if (!sample.weight.period || !is_wall_event(subject->profile.events.items[event].name))
		return sample.time_ns;
	return sample.time_ns + min_u64(sample.weight.period - 1, UINT64_MAX - sample.time_ns);
}

static void cut_slices(struct postings *postings, const struct subject *subject)
{
	AUTO(samples_fini) struct samples samples;
	uint64_t first = UINT64_MAX, last = 0;

	samples_init(&samples, subject);
	for (struct timeline_sample sample; samples_next(&samples, &sample);) {
		if (subject_is_baseline(subject,
					subject->selection.entries.items[sample.entry].event))
			continue;
		first = min_u64(first, sample.time_ns);
		last = max_u64(last, end_of(subject, sample));
	}
	if (last < SLICE_QUANTUM_NS || last == LABEL_ABSENT)
		return;
	postings->first_ns = first;
	postings->last_ns = last;
	postings->slice_ns = slice_width(last - first);
	postings->start_ns = first - first % postings->slice_ns;
	postings->slice_count = (last - postings->start_ns) / postings->slice_ns + 1;
}

static uint64_t label_of(const struct profile *profile, const struct entry *entry, const char *name,
			 enum label_type type)
{
	ptrdiff_t label = profile_find_label(profile, name);

	return label < 0 || profile->labels.items[label].type != type
		       ? LABEL_ABSENT
		       : profile_label(profile, entry->labels, label);
}

static void number_strands(struct postings *postings, const struct subject *subject,
			   uint32_t *strand_of_entry)
{
	const struct profile *profile = &subject->profile;

	vector_each(entry, &subject->selection.entries) {
		struct strand strand = {
			label_of(profile, entry, "tid", LABEL_NUMBER),
			label_of(profile, entry, "comm", LABEL_STRING),
			label_of(profile, entry, STATE_LABEL, LABEL_STRING),
			label_of(profile, entry, CAUSE_LABEL, LABEL_STRING),
			label_of(profile, entry, WAKER_LABEL, LABEL_STRING),
			label_of(profile, entry, WAKER_TID_LABEL, LABEL_NUMBER),
		};

		if (subject_is_baseline(subject, entry->event))
			strand.tid = LABEL_ABSENT;
		*strand_of_entry++ = interner_add(&postings->strands, &strand, sizeof(strand));
	}
	vector_resize(&postings->latest_ns, interner_count(&postings->strands));
}

/** Deals a stretch out to its slices. It counts as a sample in the last, where its waker acted. */
static void spread(struct posting_table *table, const struct postings *postings, struct posting key,
		   struct timeline_sample sample, uint64_t end_ns)
{
	uint64_t width = postings->slice_ns, from = sample.time_ns - postings->start_ns;
	uint32_t last = (end_ns - postings->start_ns) / width;

	for (key.slice = from / width; key.slice < last; key.slice++) {
		uint64_t part = (key.slice + 1) * width - from;

		posting_table_upsert(table, &key)->weight.period += part;
		sample.weight.period -= part;
		from += part;
	}
	weight_add(&posting_table_upsert(table, &key)->weight, sample.weight);
}

static int compare_postings(const void *left, const void *right, UNUSED void *context)
{
	const struct posting *a = left, *b = right;

	return COMPARE(a->node, b->node)
		       ?: COMPARE(a->slice, b->slice)
		       ?: COMPARE(a->event, b->event)
		       ?: COMPARE(a->strand, b->strand);
}

void postings_init(struct postings *postings, const struct subject *subject,
		   const uint32_t *node_of_entry)
{
	AUTO_FREE uint32_t *strand_of_entry =
		xcalloc(subject->selection.entries.count, sizeof(*strand_of_entry));
	AUTO(samples_fini) struct samples samples;
	struct posting_table table = { 0 };

	*postings = (struct postings){ 0 };
	cut_slices(postings, subject);
	number_strands(postings, subject, strand_of_entry);
	samples_init(&samples, subject);
	for (struct timeline_sample sample; samples_next(&samples, &sample);) {
		struct posting key = { node_of_entry[sample.entry],
				       .event =
					       subject->selection.entries.items[sample.entry].event,
				       .strand = strand_of_entry[sample.entry] };
		uint64_t *latest_ns = &postings->latest_ns.items[key.strand];

		if (!postings->slice_count || subject_is_baseline(subject, key.event)) {
			weight_add(&posting_table_upsert(&table, &key)->weight, sample.weight);
			continue;
		}
		*latest_ns = max_u64(*latest_ns, sample.time_ns - postings->start_ns);
		spread(&table, postings, key, sample, end_of(subject, sample));
	}
	table_index_fini(&table.index);
	vector_sort(&table, compare_postings, NULL);
	postings->all.items = table.items;
	postings->all.count = postings->all.capacity = table.count;
}

void postings_fini(struct postings *postings)
{
	vector_fini(&postings->all);
	interner_fini(&postings->strands);
	vector_fini(&postings->latest_ns);
}
