#include "ui/gate/gate_output.h"

#include "ui/gate/gate_words.h"

#define INDENT "             "

static void add_label(const struct gate_writer *writer, const char *label)
{
	text_printf(writer->text, "  %-10s ", label);
}

static void add_findings(const struct gate_writer *writer, enum outcome outcome)
{
	vector_each(row, &writer->event->rows) {
		if (row->outcome != outcome)
			continue;
		add_label(writer, outcome == REGRESSED ? "REGRESSED" : "improved");
		say_name(writer, row->name);
		text_add(writer->text, "\n" INDENT);
		say_row(writer, row);
		text_add_char(writer->text, '\n');
		say_origin(writer, row, INDENT);
		text_add_char(writer->text, '\n');
	}
}

static void add_budgets(const struct gate_writer *writer)
{
	vector_each(judged, &writer->event->budgets) {
		add_label(writer, judged->is_exceeded ? "EXCEEDED" : "in budget");
		writer->add_name(writer->text, judged->budget.glob);
		text_add(writer->text, "\n" INDENT);
		say_budget(writer, judged);
		text_add(writer->text, "\n\n");
	}
}

static void add_whole(const struct gate_writer *writer, const struct gate *gate,
		      const struct judged_row *row)
{
	if (row->outcome == REGRESSED) {
		add_label(writer, "REGRESSED");
		text_printf(writer->text, "%s\n" INDENT, row->name);
		say_row(writer, row);
	} else {
		add_label(writer, row->name);
		say_row(writer, row);
		text_add(writer->text, ": ");
		say_outcome(writer, gate, row);
	}
	text_add_char(writer->text, '\n');
}

static void add_total(const struct gate_writer *writer, const struct gate *gate)
{
	add_whole(writer, gate, &writer->event->total);
	vector_each(row, &writer->event->timings)
		add_whole(writer, gate, row);
	text_add(writer->text, "\n  ");
	say_machine(writer, gate);
	text_add_char(writer->text, '\n');
}

static void add_detection(const struct gate_writer *writer)
{
	struct detection_limits limits = detection_limits_of(writer->event);

	if (limits.count)
		text_printf(writer->text, "\n  " DETECTION_HEADING ":\n  %12s%12s%12s\n",
			    "these runs", "4x samples", "2x runs");
	for (size_t i = 0; i < limits.count; i++) {
		struct detection_limit one = limits.items[i];

		text_printf(writer->text, "  %12s%12s%12s  %-8s",
			    growth_text(one.row->change.detectable).string,
			    growth_text(one.row->change.with_4x_samples).string,
			    growth_text(one.row->change.with_2x_runs).string, one.role);
		say_name(writer, one.row->name);
		text_add_char(writer->text, '\n');
	}
}

void gate_text_write(const struct gate *gate, UNUSED const struct diagnostics *diagnostics,
		     struct text *text)
{
	struct gate_writer writer = { text, .add_name = text_add_visible };
	const struct caveat *obstacle = gate_obstacle(gate);

	say_verdict(&writer, gate);
	vector_each(caveat, &gate->caveats) {
		if (caveat == obstacle)
			continue;
		text_add(text, "\n  ! ");
		say_caveat(&writer, caveat);
	}
	text_add_char(text, '\n');
	if (!gate->events.count)
		return;
	say_terms(&writer, gate);
	text_add_char(text, '\n');
	vector_each(event, &gate->events) {
		writer.event = event;
		text_add_char(text, '\n');
		say_event(&writer);
		text_add(text, "\n\n");
		add_findings(&writer, REGRESSED);
		add_budgets(&writer);
		add_findings(&writer, IMPROVED);
		add_total(&writer, gate);
		add_detection(&writer);
	}
}
