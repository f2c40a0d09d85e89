/** The phrases of the gate's verdict, which its text, Markdown and JUnit have in common. */
#pragma once

#include "util/gate/gate.h"

struct gate_writer {
	struct text *text;
	/** Adds what came from the input, in a form that is safe in this format. */
	void (*add_name)(struct text *text, const char *name);
	const struct judged_event *event;  // that is being told of
};

/** A name of code, shortened if it is long. */
void say_name(const struct gate_writer *writer, const char *name);

/** One line: "FAIL: 2 regressions", why there is no verdict, or what a pass could not judge. */
void say_verdict(const struct gate_writer *writer, const struct gate *gate);
RETURNS_MEMORY char *caveat_sentence(const struct caveat *caveat);
void say_caveat(const struct gate_writer *writer, const struct caveat *caveat);
/** The numbers of runs, and what it takes to fail. */
void say_terms(const struct gate_writer *writer, const struct gate *gate);

/** The event's name and its numbers of samples. */
void say_event(const struct gate_writer *writer);
/** "281.4 ms". Only times are given a unit. */
void say_cost(const struct gate_writer *writer, double periods);
/** "+10.3% (+6.1% to +14.5%)", or "new". */
void say_change(const struct gate_writer *writer, const struct change *change);
/** Costs, change and share. */
void say_row(const struct gate_writer *writer, const struct judged_row *row);
/** What became of the total or of a timing: "within noise". */
void say_outcome(const struct gate_writer *writer, const struct gate *gate,
		 const struct judged_row *row);
void say_machine(const struct gate_writer *writer, const struct gate *gate);
/** All but its glob. */
void say_budget(const struct gate_writer *writer, const struct judged_budget *judged);

/** A line for each thing that is known of where the change comes from, each after @indent. */
void say_origin(const struct gate_writer *writer, const struct judged_row *row, const char *indent);

/** Rows that span what the runs can detect. */
struct detection_limits {
	struct detection_limit {
		const char *role;
		const struct judged_row *row;
	} items[4 + TIMINGS];
	size_t count;
};

struct detection_limits detection_limits_of(const struct judged_event *event);

/** "+6.2%", or "none" for a growth that is not finite. */
struct growth_text {
	char string[32];
};

struct growth_text growth_text(double growth);

#define DETECTION_HEADING "Growth that would stand out from the noise four times in five"
