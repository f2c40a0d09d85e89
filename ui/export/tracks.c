#include "ui/export/tracks.h"

#include "util/base/radix_sort.h"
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
	request->checks_times = true;
}

static const char *name_or(const struct profile *profile, uint64_t label, const char *otherwise)
{
	return label == LABEL_ABSENT ? otherwise : interner_get(&profile->strings, label);
}

/** Returns the earliest time. */
static uint64_t deal_out(const struct subject *subject, struct track_table *table)
{
	const struct profile *profile = &subject->profile;
	ptrdiff_t positions[LABEL_COUNT];
	uint64_t start_ns = LABEL_ABSENT;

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
		struct track *track = track_table_upsert(table, &key);

		track->period += entry->weight.period;
		vector_push(&track->samples, (struct track_sample){ values[TIME], entry });
		start_ns = min_u64(start_ns, values[TIME]);
	}
	return start_ns;
}

/** Returns whether every sample had a time. Those that had none come last. */
static bool put_in_order(struct track *track, uint64_t start_ns)
{
	uint64_t next_ns = 0;
	bool is_timed = true;

	vector_radix_sort(&track->samples);
	vector_each(sample, &track->samples) {
		is_timed &= sample->time_ns != LABEL_ABSENT;
		sample->time_ns = is_timed ? sample->time_ns - start_ns : next_ns;
		next_ns = sample->time_ns + UNTIMED_GAP_NS;
	}
	return is_timed;
}

static int compare_tracks(const void *left, const void *right, UNUSED void *context)
{
	const struct track *a = left, *b = right;

	return COMPARE(a->event, b->event)
		       ?: COMPARE(a->pid, b->pid)
		       ?: COMPARE(a->tid, b->tid)
		       ?: strcmp(a->name, b->name);
}

void tracks_init(struct tracks *tracks, const struct subject *subject)
{
	AUTO(track_table_fini) struct track_table table = { 0 };
	uint64_t start_ns = deal_out(subject, &table);
	bool is_timed = true;

	*tracks = (struct tracks){ 0 };
	vector_extend(&tracks->all, table.items, table.count);
	if (!table.count)  // viewers take a file without any track for a broken one
		vector_push(&tracks->all, (struct track){ .pid = -1,
							  .tid = -1,
							  .name = subject->title,
							  .process_name = subject->title });
	vector_sort(&tracks->all, compare_tracks, NULL);
	vector_each(track, &tracks->all) {
		const struct track *heaviest = &tracks->all.items[tracks->heaviest];

		is_timed &= put_in_order(track, start_ns);
		if (track->event != heaviest->event)
			tracks->has_several_events = true;
		else if (track->period > heaviest->period)
			tracks->heaviest = track - tracks->all.items;
	}
	if (!is_timed)
		WARN(subject->diagnostics, "no-times", 1, .input = subject->title,
		     .cure = CURE_FOR_NO_TIMES);
}

void tracks_fini(struct tracks *tracks)
{
	vector_each(track, &tracks->all)
		vector_fini(&track->samples);
	vector_fini(&tracks->all);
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
