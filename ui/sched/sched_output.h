/** `sched timehist` and `sched latency`, in perf's text and as tables. */
#pragma once

#include "ui/write/table.h"
#include "util/sched/delay_rows.h"

/** A thread's name as the text has it, kept since it is written for each of its events. */
struct thread_label {
	struct comm comm;
	int32_t pid, tid;
	const char *text;  // padded to the width of its column
	size_t size, padded_size, columns;
};

/** Set the members before the table, and zero the rest. */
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
	char digits[1000][4],
		blanked_digits[1000][4];  // "007 " and "  7.", which each line needs many of
	uint64_t second;
	char second_text[16];  // which begins the lines of that second
	size_t second_size;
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
