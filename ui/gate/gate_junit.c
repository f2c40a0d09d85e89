#include "ui/gate/gate_output.h"

#include "ui/gate/gate_words.h"
#include "ui/write/svg.h"

static void open_suite(struct text *text, const char *name, size_t tests, size_t failures,
		       size_t errors, size_t skipped)
{
	text_add(text, "  <testsuite name=\"");
	svg_add_text(text, name);
	text_printf(text, "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
		    tests, failures, errors, skipped);
}

static void open_case(const struct gate_writer *writer, const char *prefix, const char *name)
{
	text_add(writer->text, "    <testcase classname=\"perfsift.");
	svg_add_text(writer->text, writer->event ? writer->event->name : "caveats");
	text_printf(writer->text, "\" name=\"%s", prefix);
	svg_add_text(writer->text, name);
	text_add(writer->text, "\">");
}

static void add_row(const struct gate_writer *writer, const struct gate *gate,
		    const struct judged_row *row)
{
	const char *element = row->outcome == REGRESSED ? "failure" : "system-out";

	open_case(writer, "", row->name);
	if (!row->change.is_tested) {
		text_add(writer->text, "<skipped message=\"");
		say_outcome(writer, gate, row);
		text_add(writer->text, "\"/>");
	}
	text_printf(writer->text, "<%s", element);
	if (row->outcome == REGRESSED) {
		text_add(writer->text, " type=\"regression\" message=\"");
		say_change(writer, &row->change);
		text_add_char(writer->text, '"');
	}
	text_add(writer->text, row->outcome == IMPROVED ? ">improved: " : ">");
	say_row(writer, row);
	text_add_char(writer->text, '\n');
	if (row->outcome != UNCHANGED)
		say_origin(writer, row, "");
	if (row->change.is_tested)
		text_printf(writer->text,
			    "detectable growth: %s; with 4x samples %s; with 2x runs %s\n",
			    growth_text(row->change.detectable).string,
			    growth_text(row->change.with_4x_samples).string,
			    growth_text(row->change.with_2x_runs).string);
	text_printf(writer->text, "</%s></testcase>\n", element);
}

static void add_budget(const struct gate_writer *writer, const struct judged_budget *judged)
{
	open_case(writer, "budget ", judged->budget.glob);
	text_add(writer->text, judged->is_exceeded
				       ? "<failure type=\"budget\" message=\"exceeded\">"
				       : "<system-out>");
	say_budget(writer, judged);
	text_printf(writer->text, "</%s></testcase>\n",
		    judged->is_exceeded ? "failure" : "system-out");
}

static void add_event(const struct gate_writer *writer, const struct gate *gate)
{
	const struct judged_event *event = writer->event;
	size_t failures = event->total.outcome == REGRESSED;

	vector_each(row, &event->rows)
		failures += row->outcome == REGRESSED;
	vector_each(row, &event->timings)
		failures += row->outcome == REGRESSED;
	vector_each(judged, &event->budgets)
		failures += judged->is_exceeded;
	open_suite(writer->text, event->name,
		   event->rows.count + 1 + event->timings.count + event->budgets.count, failures, 0,
		   !event->total.change.is_tested);
	vector_each(row, &event->rows)
		add_row(writer, gate, row);
	add_row(writer, gate, &event->total);
	vector_each(row, &event->timings)
		add_row(writer, gate, row);
	vector_each(judged, &event->budgets)
		add_budget(writer, judged);
	text_add(writer->text, "    <system-out>");
	say_terms(writer, gate);
	text_add_char(writer->text, ' ');
	say_machine(writer, gate);
	text_add(writer->text, "</system-out>\n  </testsuite>\n");
}

/** As cases, which every viewer shows: an error for want of a verdict, and the others skipped. */
static void add_caveats(const struct gate_writer *writer, const struct gate *gate)
{
	const struct caveat *obstacle = gate_obstacle(gate);
	size_t count = gate->caveats.count + gate->blind_spots.count, errors = obstacle != NULL;

	open_suite(writer->text, "caveats", count, 0, errors, count - errors);
	vector_each(caveat, &gate->caveats) {
		AUTO_FREE char *sentence = caveat_sentence(caveat);

		open_case(writer, "", sentence);
		text_add(writer->text, caveat == obstacle
					       ? "<error message=\"no verdict\"/></testcase>\n"
					       : "<skipped/></testcase>\n");
	}
	vector_each(spot, &gate->blind_spots) {
		open_case(writer, "not judged: ", *spot);
		text_add(writer->text, "<skipped/></testcase>\n");
	}
	text_add(writer->text, "  </testsuite>\n");
}

void gate_junit_write(const struct gate *gate, UNUSED const struct diagnostics *diagnostics,
		      struct text *text)
{
	struct gate_writer writer = { text, .add_name = svg_add_text };

	text_printf(text,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<testsuites name=\"perfsift gate\" failures=\"%zu\" errors=\"%d\">\n",
		    gate->regressions + gate->exceeded_budgets, gate_obstacle(gate) != NULL);
	if (gate->caveats.count || gate->blind_spots.count)
		add_caveats(&writer, gate);
	vector_each(event, &gate->events) {
		writer.event = event;
		add_event(&writer, gate);
	}
	text_add(text, "</testsuites>\n");
}
