#include "ui/gate/gate_output.h"

#include "ui/gate/gate_words.h"

enum {
	MOST_BYTES = 60000,  // GitHub refuses a comment of over 65,536 characters
	MOST_ITEMS = 40,     // of a list, which is halved until the whole fits
	MOST_NAME_BYTES = 500,
};

/** A list that shows its first items, and counts the rest. */
struct list {
	size_t room, left_out;
};

static bool list_takes(struct list *list)
{
	list->left_out += !list->room;
	return list->room && list->room--;
}

static void list_end(const struct list *list, struct text *text, const char *noun)
{
	if (list->left_out)
		text_printf(text, "Left out: %zu more %s%s, which the other formats have.\n\n",
			    list->left_out, noun, text_plural(list->left_out));
}

/**
 * Only in a code span is a name safe from links, mentions and emoji, which escapes do not stop. So
 * nothing in the name may end the span, or, in a table, the cell.
 */
static void add_span(struct text *text, const char *name, bool is_in_table)
{
	AUTO(text_fini) struct text visible = { 0 };

	text_add_visible(&visible, *name ? name : " ");
	if (visible.count > MOST_NAME_BYTES) {
		// Back to the start of a character.
		for (visible.count = MOST_NAME_BYTES;
		     (visible.items[visible.count] & 0xc0) == 0x80;)
			visible.count--;
		text_add(&visible, "…");
	}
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

static void add_table(const struct gate_writer *writer, size_t most)
{
	struct list list = { .room = most };

	text_add(writer->text, "| | Row | Before | After | Change (interval) | Share now |\n"
			       "|---|---|--:|--:|---|--:|\n");
	for (enum outcome outcome = REGRESSED; outcome <= IMPROVED; outcome++)
		vector_each(row, &writer->event->rows)
			if (row->outcome == outcome && list_takes(&list))
				add_table_row(writer, row);
	add_table_row(writer, &writer->event->total);
	vector_each(row, &writer->event->timings)
		add_table_row(writer, row);
	text_add_char(writer->text, '\n');
	list_end(&list, writer->text, "changed row");
}

static void add_origins(const struct gate_writer *writer, enum outcome outcome, size_t most)
{
	struct list list = { .room = most / 4 };

	vector_each(row, &writer->event->rows) {
		if (row->outcome != outcome ||
		    !(row->origin.path.count || row->origin.lines.count) || !list_takes(&list))
			continue;
		text_add(writer->text, "Where ");
		say_name(writer, row->name);
		text_add(writer->text, outcome == REGRESSED ? " grew:\n\n" : " shrank:\n\n");
		say_origin(writer, row, "- ");
		text_add_char(writer->text, '\n');
	}
}

static void add_budget(const struct gate_writer *writer, const struct judged_budget *judged)
{
	text_add(writer->text, judged->is_exceeded ? "**Budget exceeded:** " : "In budget: ");
	add_code(writer->text, judged->budget.glob);
	text_add(writer->text, " takes ");
	say_budget(writer, judged);
	text_add(writer->text, ".\n\n");
}

static void add_budgets(const struct gate_writer *writer, size_t most)
{
	struct list list = { .room = most };

	for (int is_exceeded = 1; is_exceeded >= 0; is_exceeded--)
		vector_each(judged, &writer->event->budgets)
			if (judged->is_exceeded == is_exceeded && list_takes(&list))
				add_budget(writer, judged);
	list_end(&list, writer->text, "budget");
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

static void add_event(const struct gate_writer *writer, const struct gate *gate, size_t most)
{
	text_add(writer->text, "### ");
	say_event(writer);
	text_add(writer->text, "\n\n");
	add_table(writer, most);
	add_origins(writer, REGRESSED, most);
	add_budgets(writer, most);
	add_origins(writer, IMPROVED, most);
	text_add(writer->text, "The total: ");
	say_outcome(writer, gate, &writer->event->total);
	text_add(writer->text, ". ");
	say_machine(writer, gate);
	text_add(writer->text, "\n\n");
	add_detection(writer);
}

static bool has_failure(const struct judged_event *event)
{
	bool found = event->total.outcome == REGRESSED;

	vector_each(row, &event->rows)
		found |= row->outcome == REGRESSED;
	vector_each(judged, &event->budgets)
		found |= judged->is_exceeded;
	return found;
}

static void add_events(struct gate_writer writer, const struct gate *gate, size_t most)
{
	struct list list = { .room = most };

	for (int fails = 1; fails >= 0; fails--) {
		vector_each(event, &gate->events) {
			writer.event = event;
			if (has_failure(event) == fails && list_takes(&list))
				add_event(&writer, gate, most);
		}
	}
	list_end(&list, writer.text, "event");
	if (gate->events.count) {
		say_terms(&writer, gate);
		text_add(writer.text, "\n\n");
	}
}

static void add_document(const struct gate *gate, const struct diagnostics *diagnostics,
			 struct text *text, size_t most)
{
	struct gate_writer writer = { text, .add_name = add_code };
	const struct caveat *obstacle = gate_obstacle(gate);
	struct list caveats = { .room = most }, warnings = { .room = most };

	text_add(text, "## Performance gate: ");
	say_verdict(&writer, gate);
	text_add(text, "\n\n");
	vector_each(caveat, &gate->caveats) {
		if (caveat == obstacle || !list_takes(&caveats))
			continue;
		text_add(text, "> **Caveat:** ");
		say_caveat(&writer, caveat);
		text_add(text, "\n\n");
	}
	list_end(&caveats, text, "caveat");
	add_events(writer, gate, most);
	text_add(text, diagnostics->warnings.count ? "### Warnings\n\n" : "");
	vector_each(warning, &diagnostics->warnings) {
		if (!list_takes(&warnings))
			continue;
		text_add(text, "- ");
		add_code(text, warning->message);
		text_add_char(text, '\n');
	}
	if (warnings.left_out)
		text_printf(text, "- and %zu more\n", warnings.left_out);
}

void gate_markdown_write(const struct gate *gate, const struct diagnostics *diagnostics,
			 struct text *text)
{
	size_t start = text->count, most = MOST_ITEMS;

	do {
		text->count = start;
		add_document(gate, diagnostics, text, most);
		most /= 2;
	} while (text->count - start > MOST_BYTES && most);
}
