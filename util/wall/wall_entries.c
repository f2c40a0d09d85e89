#include "util/wall/wall_entries.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/aggregate/tally.h"

static const struct label wall_labels[WALL_LABELS] = {
	{ "time", LABEL_NUMBER },	   { STATE_LABEL, LABEL_STRING },
	{ CAUSE_LABEL, LABEL_STRING },	   { WAKER_LABEL, LABEL_STRING },
	{ WAKER_TID_LABEL, LABEL_NUMBER }, { WAKER_STACK_LABEL, LABEL_NUMBER },
	{ FUTEX_LABEL, LABEL_STRING },	   { PARALLELISM_LABEL, LABEL_NUMBER },
};

static const char *const sleep_names[CAUSES] = {
	[CAUSE_UNKNOWN] = "[sleeping]",
	[CAUSE_FUTEX] = "[sleeping on a futex]",
	[CAUSE_IO] = "[sleeping on I/O]",
	[CAUSE_TIMER] = "[sleeping on a timer]",
	[CAUSE_PIPE] = "[sleeping on a pipe]",
	[CAUSE_SOCKET] = "[sleeping on a socket]",
	[CAUSE_POLL] = "[sleeping in poll]",
	[CAUSE_CHILD] = "[sleeping on a child]",
	[CAUSE_SIGNAL] = "[sleeping on a signal]",
	[CAUSE_OTHER] = "[sleeping in the kernel]",
};

bool wall_entries_give(const struct request *request, const char *name)
{
	if (!request->wall)
		return !strcmp(name, PARALLELISM_LABEL);
	for (enum wall_label label = 0; label < WALL_PARALLELISM; label++)
		if (!strcmp(name, wall_labels[label].name))
			return true;
	return false;
}

void wall_entries_init(struct wall_entries *entries, struct profile *profile,
		       const struct request *request, const struct replay *replay,
		       const struct thread_states *states)
{
	*entries = (struct wall_entries){ profile, request, replay, .states = states };
	for (enum wall_label label = 0; label < WALL_LABELS; label++) {
		const char *name = wall_labels[label].name;

		entries->labels[label] =
			request_has_label(request, name) && wall_entries_give(request, name)
				? (ptrdiff_t)profile_add_label(profile, wall_labels[label])
				: -1;
	}
	vector_resize(&entries->values, profile->labels.count);
	timeline_writer_init(&entries->timeline, request->timeline,
			     timeline_new_seed(request->timeline), profile);
}

void wall_entries_fini(struct wall_entries *entries)
{
	timeline_writer_fini(&entries->timeline);
	vector_fini(&entries->values);
	u64_map_fini(&entries->frames);
	u64_map_fini(&entries->strings);
	vector_fini(&entries->thread_names);
}

static void load_labels(struct wall_entries *entries, labels_id labels)
{
	for (size_t i = 0; i < entries->values.count; i++)
		entries->values.items[i] = profile_label(entries->profile, labels, (ptrdiff_t)i);
}

void wall_entries_add(struct wall_entries *entries, struct entry entry)
{
	if (entries->timeline.timeline) {
		load_labels(entries, entry.labels);
		timeline_add(&entries->timeline, entries->profile,
			     hash_pair(entry.leaf.n, entry.stack.n), entries->values.items, &entry);
	}
	profile_add_entry(entries->profile, entry);
}

static bool wants(const struct wall_entries *entries, enum wall_label label)
{
	return entries->labels[label] >= 0;
}

static void set_label(struct wall_entries *entries, enum wall_label label, uint64_t value)
{
	if (wants(entries, label))
		entries->values.items[entries->labels[label]] = value;
}

labels_id wall_entry_label(struct wall_entries *entries, labels_id labels, enum wall_label label,
			   uint64_t value)
{
	if (!wants(entries, label))
		return labels;
	load_labels(entries, labels);
	set_label(entries, label, value);
	return profile_add_label_set(entries->profile, entries->values.items);
}

static void set_literal(struct wall_entries *entries, enum wall_label label, const char *literal)
{
	if (!wants(entries, label))
		return;

	uint64_t *known = u64_map_at(&entries->strings, (uintptr_t)literal);

	*known = *known ?: interner_add_string(&entries->profile->strings, literal) + 1;
	set_label(entries, label, *known - 1);
}

static frame_id marker(struct wall_entries *entries, const char *literal)
{
	uint64_t *known = u64_map_at(&entries->frames, (uintptr_t)literal);

	*known = *known ?: marker_frame(entries->profile, literal).n;
	return (frame_id){ (uint32_t)*known };
}

static void add_marker(struct wall_entries *entries, struct entry *entry, const char *literal)
{
	entry->leaf = marker(entries, literal);
	if (entries->request->stacks)
		entry->stack = profile_add_call(entries->profile, entry->stack, entry->leaf);
}

static uint64_t name_of_waker(struct wall_entries *entries, const struct waker *waker)
{
	const struct followed_thread *thread = &entries->states->threads.items[waker->thread];

	vector_resize(&entries->thread_names, entries->states->threads.count);

	uint32_t *known = &entries->thread_names.items[waker->thread];

	if (!*known) {
		struct task_name_buffer buffer;
		struct task task = machine_task(entries->replay->machine, thread->pid, thread->tid,
						(struct moment){ waker->time_ns, UINT64_MAX });

		*known = interner_add_string(&entries->profile->strings,
					     task_name(task.last_name, thread->tid, &buffer)) +
			 1;
	}
	return *known - 1;
}

static void label_sleep(struct wall_entries *entries, const struct wall_stretch *sleep)
{
	const struct waker *waker = &sleep->waker;
	char address[32];

	if (sleep->futex && wants(entries, WALL_FUTEX)) {
		snprintf(address, sizeof(address), "%#" PRIx64, sleep->futex);
		set_label(entries, WALL_FUTEX,
			  interner_add_string(&entries->profile->strings, address));
	}
	if (waker->kind == WAKER_UNKNOWN || waker->kind == WAKER_INTERRUPT) {
		set_literal(entries, WALL_WAKER,
			    waker->kind == WAKER_UNKNOWN ? UNKNOWN_WAKER : INTERRUPT_WAKER);
		return;
	}
	if (wants(entries, WALL_WAKER))
		set_label(entries, WALL_WAKER, name_of_waker(entries, waker));
	set_label(entries, WALL_WAKER_TID,
		  (uint32_t)entries->states->threads.items[waker->thread].tid);
	if (wants(entries, WALL_WAKER_STACK))
		set_label(entries, WALL_WAKER_STACK,
			  waker->kind == WAKER_EXIT
				  ? profile_add_call(entries->profile, (stack_id){ 0 },
						     marker(entries, EXIT_NAME))
					    .n
				  : waker->stack.n);
}

/** The frame that stands for a stack that the recording lacks. */
static const char *name_of_place(const struct wall_entries *entries,
				 const struct wall_stretch *stretch)
{
	switch (stretch->cause) {
	case CAUSE_NEW:
		return "[new thread]";
	case CAUSE_START:
		return "[off the CPU at the start]";
	case CAUSE_LOST:
		return "[lost switches]";
	case CAUSE_THROUGHOUT:	// only a clock would have shown it, had it run all the time
		return entries->states->events->clock ? BLOCKED_NAME : "[never switched]";
	default:
		return stretch->state == STATE_RUNNING ? "[not sampled]" : NO_STACK_NAME;
	}
}

struct entry wall_entry_of(struct wall_entries *entries, const struct wall_stretch *stretch)
{
	struct entry entry = stretch->place;

	entry.event = 0;
	entry.weight = (struct weight){ 0 };
	if (!entry.leaf.n)
		add_marker(entries, &entry, name_of_place(entries, stretch));
	if (stretch->state == STATE_WAITING)
		add_marker(entries, &entry, WAITING_NAME);
	if (stretch->state == STATE_SLEEPING && entries->request->wall != WALL_OFF_CPU)
		add_marker(entries, &entry, sleep_names[stretch->cause]);
	load_labels(entries, entry.labels);
	set_literal(entries, WALL_STATE, wall_state_name(stretch->state));
	if (stretch->state != STATE_RUNNING)
		set_literal(entries, WALL_CAUSE, cause_name(stretch->cause));
	if (stretch->state == STATE_SLEEPING)
		label_sleep(entries, stretch);
	entry.labels = profile_add_label_set(entries->profile, entries->values.items);
	return entry;
}
