#include "util/profile/timeline.h"

enum {
	MOST_PENDING = 1024
};

void timeline_init(struct timeline *timeline)
{
	timeline->samples = spool_new(sizeof(struct keyed_sample));
}

void timeline_fini(struct timeline *timeline)
{
	spool_free(timeline->samples);
	timeline->samples = NULL;
}

uint64_t timeline_new_seed(struct timeline *timeline)
{
	return timeline ? hash_u64(++timeline->passes) : 0;
}

void timeline_writer_init(struct timeline_writer *writer, struct timeline *timeline, uint64_t seed,
			  const struct profile *profile)
{
	ptrdiff_t label = profile_find_label(profile, "time");

	*writer = (struct timeline_writer){ label < 0 ? NULL : timeline, label, .seed = seed };
}

static void flush(struct timeline_writer *writer)
{
	if (writer->pending.count)
		spool_add(writer->timeline->samples, writer->pending.items, writer->pending.count);
	writer->pending.count = 0;
}

void timeline_writer_fini(struct timeline_writer *writer)
{
	flush(writer);
	vector_fini(&writer->pending);
}

/** Each worker numbers strings and frames in its own way, so a hash is of what they stand for. */
static uint64_t hash_value(const struct profile *profile, enum label_type type, uint64_t value)
{
	if (type == LABEL_NUMBER || value == LABEL_ABSENT)
		return value;
	if (type == LABEL_STRING)
		return hash_string(interner_get(&profile->strings, value));

	const struct frame *frame = &profile->frames.items[value];

	return hash_pair(frame->offset, hash_string(frame_dso(profile, frame)->path));
}

void timeline_add(struct timeline_writer *writer, struct profile *profile, uint64_t code,
		  uint64_t *values, struct entry *entry)
{
	uint64_t time_ns = values[writer->label];
	uint64_t key = hash_pair(hash_pair(writer->seed, code),
				 (uint64_t)entry->event << 1 | entry->is_partial);

	for (size_t i = 0; i < profile->labels.count; i++)
		if (i != writer->label)
			key = hash_pair(
				key, hash_value(profile, profile->labels.items[i].type, values[i]));
	key -= key == LABEL_ABSENT;
	if (time_ns != LABEL_ABSENT) {
		values[writer->label] = key;
		vector_push(&writer->pending, (struct keyed_sample){ key, time_ns, entry->weight });
	}
	entry->labels = profile_add_label_set(profile, values);
	values[writer->label] = time_ns;
	if (writer->pending.count == MOST_PENDING)
		flush(writer);
}

void timeline_reader_init(struct timeline_reader *reader, const struct timeline *timeline,
			  const struct profile *profile, const struct entry *entries, size_t count)
{
	ptrdiff_t label = profile_find_label(profile, "time");

	*reader = (struct timeline_reader){ .spool = { timeline->samples,
						       .end = spool_count(timeline->samples) } };
	for (size_t i = count; i-- > 0;) {
		uint64_t key = profile_label(profile, entries[i].labels, label);

		if (key == LABEL_ABSENT)
			vector_push(&reader->untimed,
				    (struct timeline_sample){ LABEL_ABSENT, i, entries[i].weight });
		else
			*u64_map_at(&reader->entry_of_key, key) = i;
	}
}

void timeline_reader_fini(struct timeline_reader *reader)
{
	spool_reader_fini(&reader->spool);
	u64_map_fini(&reader->entry_of_key);
	vector_fini(&reader->untimed);
}

bool timeline_next(struct timeline_reader *reader, struct timeline_sample *sample)
{
	for (const struct keyed_sample *next; (next = spool_next(&reader->spool));) {
		uint64_t entry = u64_map_get(&reader->entry_of_key, next->key, UINT64_MAX);

		*sample = (struct timeline_sample){ next->time_ns, entry, next->weight };
		if (entry != UINT64_MAX)
			return true;
	}
	if (!reader->untimed.count)
		return false;
	*sample = vector_pop(&reader->untimed);
	return true;
}
