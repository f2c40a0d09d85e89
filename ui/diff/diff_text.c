#include "ui/diff/diff_output.h"

#include <inttypes.h>
#include <math.h>

#include "ui/write/colour.h"

/** In percentage points. As in a report, what is smaller is left plain. */
#define LEAST_COLOURED_CHANGE 0.5

enum content {
	SHARE,
	PERIOD,
	CHANGE,
	FORMULA,
};

struct meaning {
	enum content content;
	size_t run;
};

struct diff_printer {
	const struct report *report;
	const struct diff_options *options;
	const struct diff_style *style;
	const struct report_table *table;
	struct figures figures;
	VECTOR(struct meaning) meanings;  // for each figure
	struct arena arena;
};

static const struct figure change_figures[] = {
	[DIFF_DELTA_ABS] = { "Delta Abs", 7 },
	[DIFF_DELTA] = { "Delta", 7 },
	[DIFF_RATIO] = { "Ratio", 14 },
	[DIFF_WEIGHTED] = { "Weighted diff", 14 },
};

static void add_change(const struct diff_options *options, struct share old, struct share new,
		       struct text *text)
{
	long double change = diff_change(options, old, new);

	if (isnan(change))
		text_add(text, new.period ? "N/A" : "");
	else if (options->method == DIFF_RATIO)
		text_printf(text, "%.6Lf", change);
	else if (options->method == DIFF_WEIGHTED)
		text_printf(text, "%.0Lf", change);
	else
		text_printf(text, "%+.2Lf%%", change);
}

static void add_formula(const struct diff_options *options, struct share old, struct share new,
			struct text *text)
{
	if (options->method == DIFF_RATIO)
		text_printf(text, "%" PRIu64 " / %" PRIu64, new.period, old.period);
	else if (options->method == DIFF_WEIGHTED)
		text_printf(text, "(%" PRIu64 " * %" PRIu64 ") - (%" PRIu64 " * %" PRIu64 ")",
			    new.period, options->new_weight, old.period, options->old_weight);
	else
		text_printf(text,
			    "(%" PRIu64 " * 100 / %" PRIu64 ") - (%" PRIu64 " * 100 / %" PRIu64 ")",
			    new.period, new.total, old.period, old.total);
}

/** Red for what grew and green for what shrank, if the row's share moved enough to matter. */
static const char *colour_of(const struct diff_options *options, struct share old, struct share new)
{
	long double delta = diff_change(&(struct diff_options){ .method = DIFF_DELTA }, old, new);
	long double change = diff_change(options, old, new) - (options->method == DIFF_RATIO);

	if (!(fabsl(delta) > LEAST_COLOURED_CHANGE) || change == 0)
		return NULL;
	return change < 0 ? COLOUR_GREEN : COLOUR_RED;
}

static const char *add_figure(const void *context, uint32_t row, size_t figure, struct text *text)
{
	const struct diff_printer *printer = context;
	struct meaning meaning = printer->meanings.items[figure];
	struct share old = diff_share(printer->report, printer->table, row, 0);
	struct share new = diff_share(printer->report, printer->table, row, meaning.run);

	switch (meaning.content) {
	case SHARE:
		if (!old.period)
			break;
		colour_add_percent(text, old.period, old.total, 0, false);
		if (printer->style->report.separator)  // perf then leaves out the percent sign
			text->count--;
		break;
	case PERIOD:
		if (old.period || new.period || !meaning.run)
			text_add_decimal(text, new.period, 0, ' ');
		break;
	case CHANGE:
		add_change(printer->options, old, new, text);
		return colour_of(printer->options, old, new);
	case FORMULA:
		if (old.period || new.period)
			add_formula(printer->options, old, new, text);
		break;
	}
	return NULL;
}

static void add_column(struct diff_printer *printer, size_t run_count, struct meaning meaning,
		       struct figure figure)
{
	if (run_count > 2)
		figure.title = arena_printf(&printer->arena, "%s/%zu", figure.title, meaning.run);
	vector_push(&printer->figures.columns, figure);
	vector_push(&printer->meanings, meaning);
}

static void add_columns(struct diff_printer *printer, size_t runs)
{
	for (size_t run = 0; run < runs; run++) {
		if (!run)
			add_column(printer, runs, (struct meaning){ SHARE, run },
				   (struct figure){ "Baseline", 7 });
		else
			add_column(printer, runs, (struct meaning){ CHANGE, run },
				   change_figures[printer->options->method]);
		if (run && printer->style->shows_formulas)
			add_column(printer, runs, (struct meaning){ FORMULA, run },
				   (struct figure){ "Formula", 70 });
		if (printer->style->shows_periods)
			add_column(printer, runs, (struct meaning){ PERIOD, run },
				   (struct figure){ run ? "Period" : "Base period", 14 });
	}
}

static void add_heading(const struct diff_printer *printer, const struct comparison *comparison,
			struct text *text)
{
	text_add(text, printer->table == printer->report->tables.items ? "" : "\n");
	text_add(text, "# Event '");
	text_add_visible(text, comparison->profile.events.items[printer->table->first_event].name);
	text_add(text, "'\n#\n");
	if (comparison->runs.count == 2 && !printer->style->lists_files)
		return;
	text_add(text, "# Data files:\n");
	for (size_t run = 0; run < comparison->runs.count; run++) {
		text_printf(text, "#  [%zu] ", run);
		text_add_visible(text, comparison->runs.items[run].name);
		text_add(text, run ? " \n" : " (Baseline)\n");
	}
	text_add(text, "#\n");
}

void diff_text_write(const struct comparison *comparison, const struct report *report,
		     const struct diff_options *options, const struct diff_style *style,
		     struct output *output)
{
	struct diff_printer printer = { report, options, style,
					.figures = { .add = add_figure, .context = &printer } };

	add_columns(&printer, comparison->runs.count);
	vector_each(table, &report->tables) {
		printer.table = table;
		if (!style->report.quiet)
			add_heading(&printer, comparison, &output->text);
		report_text_write_table(report, table, &style->report, &printer.figures, output);
	}
	vector_fini(&printer.figures.columns);
	vector_fini(&printer.meanings);
	arena_fini(&printer.arena);
}
