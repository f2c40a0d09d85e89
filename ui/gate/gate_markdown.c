#include "ui/gate/gate_output.h"

#include "ui/gate/gate_words.h"

/**
 * Only in a code span is a name safe from links, mentions and emoji, which escapes do not stop. So
 * nothing in the name may end the span, or, in a table, the cell.
 */
static void add_span(struct text *text, const char *name, bool is_in_table)
{
	AUTO(text_fini) struct text visible = { 0 };

	text_add_visible(&visible, *name ? name : " ");
	text_add_char(text, '`');
	for (const char *c = text_string(&visible); *c; c++) {
		if (*c == '`' || (is_in_table && starts_with(c, "\\|")))
			text_printf(text, "\\x%02x", *c);
		else if (*c == '|' && is_in_table)
			text_add(text, "\\|");
		else
			text_add_char(text, *c);
	}
	text_add_char(text, '`');
}

static void add_code(struct text *text, const char *name)
{
	add_span(text, name, false);
}

static void add_code_in_table(struct text *text, const char *name)
{
	add_span(text, name, true);
}

static void open_table_row(const struct gate_writer *writer, const char *label, const char *name)
{
	text_printf(writer->text, "| %s | ", label);
	say_name(&(struct gate_writer){ writer->text, .add_name = add_code_in_table }, name);
	text_add(writer->text, " | ");
}

static void add_table_row(const struct gate_writer *writer, const struct judged_row *row)
{
	static const char *const labels[] = {
		[UNCHANGED] = "", [REGRESSED] = "**regressed**", [IMPROVED] = "improved"
	};

	open_table_row(writer, labels[row->outcome], row->name);
	say_cost(writer, row->change.before);
	text_add(writer->text, " | ");
	say_cost(writer, row->change.after);
	text_add(writer->text, " | ");
	say_change(writer, &row->change);
	text_printf(writer->text, " | %.1f%% |\n", 100 * row->shares[CANDIDATE]);
}

static void add_table(const struct gate_writer *writer)
{
	text_add(writer->text, "| | Row | Before | After | Change (interval) | Share now |\n"
			       "|---|---|--:|--:|---|--:|\n");
	for (enum outcome outcome = REGRESSED; outcome <= IMPROVED; outcome++)
		vector_each(row, &writer->event->rows)
			if (row->outcome == outcome)
				add_table_row(writer, row);
	add_table_row(writer, &writer->event->total);
	text_add_char(writer->text, '\n');
}

static void add_origins(const struct gate_writer *writer, enum outcome outcome)
{
	vector_each(row, &writer->event->rows) {
		if (row->outcome != outcome || !(row->origin.path.count || row->origin.lines.count))
			continue;
		text_add(writer->text, "Where ");
		say_name(writer, row->name);
		text_add(writer->text, outcome == REGRESSED ? " grew:\n\n" : " shrank:\n\n");
		say_origin(writer, row, "- ");
		text_add_char(writer->text, '\n');
	}
}

static void add_budgets(const struct gate_writer *writer)
{
	vector_each(judged, &writer->event->budgets) {
		text_add(writer->text,
			 judged->is_exceeded ? "**Budget exceeded:** " : "In budget: ");
		add_code(writer->text, judged->budget.glob);
		text_add(writer->text, " takes ");
		say_budget(writer, judged);
		text_add(writer->text, ".\n\n");
	}
}

static void add_detection(const struct gate_writer *writer)
{
	struct detection_limits limits = detection_limits_of(writer->event);

	if (!limits.count)
		return;
	text_add(writer->text, DETECTION_HEADING
		 ":\n\n"
		 "| | Row | These runs | 4x samples | 2x runs |\n|---|---|--:|--:|--:|\n");
	for (size_t i = 0; i < limits.count; i++) {
		const struct judged_row *row = limits.items[i].row;

		open_table_row(writer, limits.items[i].role, row->name);
		text_printf(writer->text, "%s | %s | %s |\n",
			    growth_text(row->change.detectable).string,
			    growth_text(row->change.with_4x_samples).string,
			    growth_text(row->change.with_2x_runs).string);
	}
	text_add_char(writer->text, '\n');
}

static void add_event(const struct gate_writer *writer, const struct gate *gate)
{
	text_add(writer->text, "### ");
	say_event(writer);
	text_add(writer->text, "\n\n");
	add_table(writer);
	add_origins(writer, REGRESSED);
	add_budgets(writer);
	add_origins(writer, IMPROVED);
	text_add(writer->text, "The total: ");
	say_total_outcome(writer, gate);
	text_add(writer->text, ". ");
	say_machine(writer);
	text_add(writer->text, "\n\n");
	add_detection(writer);
}

void gate_markdown_write(const struct gate *gate, const struct diagnostics *diagnostics,
			 struct text *text)
{
	struct gate_writer writer = { text, .add_name = add_code };

	text_add(text, "## Performance gate: ");
	say_verdict(&writer, gate);
	text_add(text, "\n\n");
	vector_each(caveat, &gate->caveats) {
		text_add(text, "> **Caveat:** ");
		say_caveat(&writer, caveat);
		text_add(text, "\n\n");
	}
	vector_each(event, &gate->events) {
		writer.event = event;
		add_event(&writer, gate);
	}
	say_terms(&writer, gate);
	text_add(text, diagnostics->warnings.count ? "\n\n### Warnings\n\n" : "\n");
	vector_each(warning, &diagnostics->warnings) {
		text_add(text, "- ");
		add_code(text, warning->message);
		text_add_char(text, '\n');
	}
}
