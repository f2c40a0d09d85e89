/** `sched timehist` and `sched latency`, in perf's text and as tables. */
#pragma once

#include "ui/write/table.h"
#include "util/sched/delay_rows.h"

/** A thread's name as the text has it, kept since it is written for each of its events. */
struct thread_label {
	struct comm comm;
	int32_t pid, tid;
	const char *text;
	size_t size, columns;
};

/** Set all but the last three members, which start zeroed. */
struct timehist {
	struct output *output;
	enum table_format format;
	bool has_events, has_summary;
	bool shows_state, shows_next, shows_priority, shows_cpus;
	bool leaves_room_for_next;  // as perf does when it also shows wake-ups
	uint32_t cpu_count;

	struct table *table;
	VECTOR(struct thread_label) labels;
	struct interner label_texts;
};

// The second of each is the `observe` of struct sched_options. After an error there is no
// @schedule.
void timehist_text_begin(struct timehist *timehist);
bool timehist_text_add(void *timehist, const struct sched_event *event);
void timehist_text_end(struct timehist *timehist, const struct scheduling *schedule);

void timehist_table_begin(struct timehist *timehist);
bool timehist_table_add(void *timehist, const struct sched_event *event);
void timehist_table_end(struct timehist *timehist, const struct scheduling *schedule);

void delays_text_write(const struct delay_rows *rows, struct output *output);
void delays_table_write(const struct delay_rows *rows, enum table_format format,
			struct output *output);
