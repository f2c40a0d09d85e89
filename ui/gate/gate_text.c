#include "ui/gate/gate_text.h"

#include "ui/gate/gate_words.h"

#define INDENT "             "

static void add_label(const struct voice *voice, const char *label)
{
	text_printf(voice->text, "  %-11s", label);
}

static void add_findings(const struct voice *voice, enum outcome outcome)
{
	vector_each(row, &voice->event->rows) {
		if (row->outcome != outcome)
			continue;
		add_label(voice, outcome == REGRESSED ? "REGRESSED" : "improved");
		say_name(voice, row->name);
		text_add(voice->text, "\n" INDENT);
		say_row(voice, row);
		text_add_char(voice->text, '\n');
		say_origin(voice, row, INDENT);
		text_add_char(voice->text, '\n');
	}
}

static void add_budgets(const struct voice *voice)
{
	vector_each(judged, &voice->event->budgets) {
		add_label(voice, judged->is_exceeded ? "EXCEEDED" : "in budget");
		voice->add_name(voice->text, judged->budget.glob);
		text_add(voice->text, "\n" INDENT);
		say_budget(voice, judged);
		text_add(voice->text, "\n\n");
	}
}

static void add_total(const struct voice *voice, const struct gate *gate)
{
	const struct judged_row *total = &voice->event->total;

	if (total->outcome == REGRESSED) {
		add_label(voice, "REGRESSED");
		text_add(voice->text, TOTAL_NAME "\n" INDENT);
		say_row(voice, total);
	} else {
		add_label(voice, TOTAL_NAME);
		say_row(voice, total);
		text_add(voice->text, ": ");
		say_total_outcome(voice, gate);
	}
	text_add(voice->text, "\n\n  ");
	say_machine(voice);
	text_add_char(voice->text, '\n');
}

static void add_detection(const struct voice *voice)
{
	struct yardsticks yardsticks = yardsticks_of(voice->event);

	if (yardsticks.count)
		text_printf(voice->text, "\n  " DETECTION_HEADING ":\n  %12s%12s%12s\n",
			    "these runs", "4x samples", "2x runs");
	for (size_t i = 0; i < yardsticks.count; i++) {
		struct yardstick one = yardsticks.items[i];

		text_printf(voice->text, "  %12s%12s%12s  %-8s",
			    growth_text(one.row->change.detectable).string,
			    growth_text(one.row->change.with_4x_samples).string,
			    growth_text(one.row->change.with_2x_runs).string, one.role);
		say_name(voice, one.row->name);
		text_add_char(voice->text, '\n');
	}
}

void gate_text_write(const struct gate *gate, UNUSED const struct diagnostics *diagnostics,
		     struct text *text)
{
	struct voice voice = { text, .add_name = text_add_visible };

	say_verdict(&voice, gate);
	vector_each(caveat, &gate->caveats) {
		text_add(text, "\n  ! ");
		say_caveat(&voice, caveat);
	}
	text_add_char(text, '\n');
	say_terms(&voice, gate);
	text_add_char(text, '\n');
	vector_each(event, &gate->events) {
		voice.event = event;
		text_add_char(text, '\n');
		say_event(&voice);
		text_add(text, "\n\n");
		add_findings(&voice, REGRESSED);
		add_budgets(&voice);
		add_findings(&voice, IMPROVED);
		add_total(&voice, gate);
		add_detection(&voice);
	}
}
