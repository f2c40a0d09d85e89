#include "ui/export/tracks.h"

#include "util/base/text.h"

enum {
	UNTIMED_GAP_NS = 1000000
};

enum track_label {
	TIME,
	PID,
	TID,
	THREAD_NAME,
	PROCESS_NAME,
	COMM,  // stands in for the two names in a stored profile that lacks them
	LABEL_COUNT
};

static const char *const label_names[LABEL_COUNT] = { "time",	     "pid",	     "tid",
						      "thread_name", "process_name", "comm" };

void tracks_request(struct request *request)
{
	for (enum track_label label = TIME; label < LABEL_COUNT; label++)
		request_label(request, label_names[label]);
	request->time_quantum_ns = 1;
	request->checks_times = request->keeps_timeline = true;
}

static const char *name_or(const struct profile *profile, uint64_t label, const char *otherwise)
{
	return label == LABEL_ABSENT ? otherwise : interner_get(&profile->strings, label);
}

static void deal_out(const struct subject *subject, struct track_table *table,
		     struct u32_vector *track_of_entry)
{
	const struct profile *profile = &subject->profile;
	ptrdiff_t positions[LABEL_COUNT];

	for (enum track_label label = TIME; label < LABEL_COUNT; label++)
		positions[label] = profile_find_label(profile, label_names[label]);
	vector_each(entry, &subject->selection.entries) {
		uint64_t values[LABEL_COUNT];

		for (enum track_label label = TIME; label < LABEL_COUNT; label++)
			values[label] = profile_label(profile, entry->labels, positions[label]);

		const char *name = name_or(profile, values[THREAD_NAME],
					   name_or(profile, values[COMM], subject->title));
		struct track key = { .event = entry->event,
				     .pid = (int32_t)values[PID],
				     .tid = (int32_t)values[TID],
				     .name = name,
				     .process_name = name_or(profile, values[PROCESS_NAME], name) };
		uint32_t position = track_table_intern(table, &key);

		table->items[position].period += entry->weight.period;
		vector_push(track_of_entry, position);
	}
}

static int compare_tracks(const void *left, const void *right, UNUSED void *context)
{
	const struct track *a = left, *b = right;

	return COMPARE(a->event, b->event)
		       ?: COMPARE(a->pid, b->pid)
		       ?: COMPARE(a->tid, b->tid)
		       ?: strcmp(a->name, b->name);
}

/** Samples without a time come last in their track. */
static int compare_samples(const void *left, const void *right, UNUSED void *context)
{
	const struct track_sample *a = left, *b = right;

	return COMPARE(a->track, b->track)
		       ?: COMPARE(a->time_ns, b->time_ns)
		       ?: COMPARE(a->entry, b->entry)
		       ?: COMPARE(a->period, b->period);
}

static bool is_of_path(const struct subject *subject)
{
	return !strcmp(vector_last(&subject->profile.events).name, PATH_EVENT);
}

/** Fills in the tracks' ranges too. */
static void gather_samples(struct tracks *tracks, const struct subject *subject,
			   const struct u32_vector *track_of_entry)
{
	AUTO(timeline_reader_fini) struct timeline_reader reader;
	uint64_t count = 0;

	subject_read_timeline(subject, &reader);
	if (reader.untimed.count)
		WARN(subject->diagnostics, "no-times", 1, .input = subject->title,
		     .cure = is_of_path(subject) ? "the critical path has none; --wall does"
						 : CURE_FOR_NO_TIMES);
	for (struct timeline_sample next; timeline_next(&reader, &next);) {
		struct track_sample sample = { next.time_ns, next.weight.period, next.entry,
					       track_of_entry->items[next.entry] };

		spool_add(tracks->samples, &sample, 1);
		tracks->all.items[sample.track].sample_count++;
		tracks->start_ns = min_u64(tracks->start_ns, sample.time_ns);
	}
	spool_sort(tracks->samples, compare_samples, NULL);
	vector_each(track, &tracks->all) {
		track->first_sample = count;
		count += track->sample_count;
	}
}

void tracks_init(struct tracks *tracks, const struct subject *subject)
{
	AUTO(track_table_fini) struct track_table table = { 0 };
	AUTO_VECTOR struct u32_vector track_of_entry = { 0 };

	*tracks = (struct tracks){ .samples = spool_new(sizeof(struct track_sample)),
				   .start_ns = LABEL_ABSENT };
	deal_out(subject, &table, &track_of_entry);
	vector_extend(&tracks->all, table.items, table.count);
	if (!table.count)  // viewers take a file without any track for a broken one
		vector_push(&tracks->all, (struct track){ .pid = -1,
							  .tid = -1,
							  .name = subject->title,
							  .process_name = subject->title });
	gather_samples(tracks, subject, &track_of_entry);
	vector_sort(&tracks->all, compare_tracks, NULL);
	vector_each(track, &tracks->all) {
		const struct track *heaviest = &tracks->all.items[tracks->heaviest];

		if (track->event != heaviest->event)
			tracks->has_several_events = true;
		else if (track->period > heaviest->period)
			tracks->heaviest = track - tracks->all.items;
	}
}

struct error *tracks_finish(struct tracks *tracks, const struct subject *subject)
{
	struct error *error =
		spool_check(subject->timeline.samples) ?: spool_check(tracks->samples);

	spool_free(tracks->samples);
	vector_fini(&tracks->all);
	return error;
}

struct track_reader track_reader_of(const struct tracks *tracks, const struct track *track)
{
	return (struct track_reader){ { tracks->samples, track->first_sample,
					.end = track->first_sample + track->sample_count },
				      .start_ns = tracks->start_ns };
}

bool track_next(struct track_reader *reader, struct track_sample *sample)
{
	const struct track_sample *next = spool_next(&reader->spool);

	if (!next)
		return false;
	*sample = *next;
	sample->time_ns = next->time_ns == LABEL_ABSENT ? reader->untimed_ns
							: next->time_ns - reader->start_ns;
	reader->untimed_ns = sample->time_ns + UNTIMED_GAP_NS;
	return true;
}

void track_reader_fini(struct track_reader *reader)
{
	spool_reader_fini(&reader->spool);
}

const char *track_event_name(const struct track *track, const struct profile *profile)
{
	return profile->events.count ? profile->events.items[track->event].name : "no event";
}

bool track_is_of_clock(const struct track *track, const struct profile *profile)
{
	const char *name = track_event_name(track, profile);

	return starts_with(name, "cpu-clock") || starts_with(name, "task-clock");
}
