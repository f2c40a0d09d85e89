#include "ui/gate/gate_markdown.h"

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

static void open_table_row(const struct voice *voice, const char *label, const char *name)
{
	text_printf(voice->text, "| %s | ", label);
	say_name(&(struct voice){ voice->text, .add_name = add_code_in_table }, name);
	text_add(voice->text, " | ");
}

static void add_table_row(const struct voice *voice, const struct judged_row *row)
{
	static const char *const labels[] = {
		[UNCHANGED] = "", [REGRESSED] = "**regressed**", [IMPROVED] = "improved"
	};

	open_table_row(voice, labels[row->outcome], row->name);
	say_cost(voice, row->change.before);
	text_add(voice->text, " | ");
	say_cost(voice, row->change.after);
	text_add(voice->text, " | ");
	say_change(voice, &row->change);
	text_printf(voice->text, " | %.1f%% |\n", 100 * row->shares[CANDIDATE]);
}

static void add_table(const struct voice *voice)
{
	text_add(voice->text, "| | Row | Before | After | Change (interval) | Share now |\n"
			      "|---|---|--:|--:|---|--:|\n");
	for (enum outcome outcome = REGRESSED; outcome <= IMPROVED; outcome++)
		vector_each(row, &voice->event->rows)
			if (row->outcome == outcome)
				add_table_row(voice, row);
	add_table_row(voice, &voice->event->total);
	text_add_char(voice->text, '\n');
}

static void add_origins(const struct voice *voice, enum outcome outcome)
{
	vector_each(row, &voice->event->rows) {
		if (row->outcome != outcome || !(row->origin.path.count || row->origin.lines.count))
			continue;
		text_add(voice->text, "Where ");
		say_name(voice, row->name);
		text_add(voice->text, outcome == REGRESSED ? " grew:\n\n" : " shrank:\n\n");
		say_origin(voice, row, "- ");
		text_add_char(voice->text, '\n');
	}
}

static void add_budgets(const struct voice *voice)
{
	vector_each(judged, &voice->event->budgets) {
		text_add(voice->text,
			 judged->is_exceeded ? "**Budget exceeded:** " : "In budget: ");
		add_code(voice->text, judged->budget.glob);
		text_add(voice->text, " takes ");
		say_budget(voice, judged);
		text_add(voice->text, ".\n\n");
	}
}

static void add_detection(const struct voice *voice)
{
	struct yardsticks yardsticks = yardsticks_of(voice->event);

	if (!yardsticks.count)
		return;
	text_add(voice->text, DETECTION_HEADING
		 ":\n\n"
		 "| | Row | These runs | 4x samples | 2x runs |\n|---|---|--:|--:|--:|\n");
	for (size_t i = 0; i < yardsticks.count; i++) {
		const struct judged_row *row = yardsticks.items[i].row;

		open_table_row(voice, yardsticks.items[i].role, row->name);
		text_printf(voice->text, "%s | %s | %s |\n",
			    growth_text(row->change.detectable).string,
			    growth_text(row->change.with_4x_samples).string,
			    growth_text(row->change.with_2x_runs).string);
	}
	text_add_char(voice->text, '\n');
}

static void add_event(const struct voice *voice, const struct gate *gate)
{
	text_add(voice->text, "### ");
	say_event(voice);
	text_add(voice->text, "\n\n");
	add_table(voice);
	add_origins(voice, REGRESSED);
	add_budgets(voice);
	add_origins(voice, IMPROVED);
	text_add(voice->text, "The total: ");
	say_total_outcome(voice, gate);
	text_add(voice->text, ". ");
	say_machine(voice);
	text_add(voice->text, "\n\n");
	add_detection(voice);
}

void gate_markdown_write(const struct gate *gate, const struct diagnostics *diagnostics,
			 struct text *text)
{
	struct voice voice = { text, .add_name = add_code };

	text_add(text, "## Performance gate: ");
	say_verdict(&voice, gate);
	text_add(text, "\n\n");
	vector_each(caveat, &gate->caveats) {
		text_add(text, "> **Caveat:** ");
		say_caveat(&voice, caveat);
		text_add(text, "\n\n");
	}
	vector_each(event, &gate->events) {
		voice.event = event;
		add_event(&voice, gate);
	}
	say_terms(&voice, gate);
	text_add(text, diagnostics->warnings.count ? "\n\n### Warnings\n\n" : "\n");
	vector_each(warning, &diagnostics->warnings) {
		text_add(text, "- ");
		add_code(text, warning->message);
		text_add_char(text, '\n');
	}
}
