#include "ui/annotate/annotation_output.h"

#include <inttypes.h>

#include "ui/write/colour.h"

enum {
	HOT_LINES = 5,
	MAX_WHOLE_LINES = 5000,	 // a bundle or an amalgamation would bury the function
};

struct printer {
	const struct annotation *annotation;
	const struct annotation_style *style;
	struct output *output;
	struct text *text;
};

static void end_line(const struct printer *printer)
{
	while (printer->text->count && vector_last(printer->text) == ' ')
		printer->text->count--;
	text_add_char(printer->text, '\n');
	output_drain(printer->output);
}

static void add_cells(const struct printer *printer, const struct weight *weights)
{
	for (size_t i = 0; i < listing_column_count(printer->annotation); i++)
		listing_write_cell(printer->text, printer->annotation, printer->style, weights, i);
	text_add(printer->text, ": ");
}

static void write_line(const struct printer *printer, const struct annotated_line *line)
{
	add_cells(printer, line->weights);
	listing_write_line(printer->text, printer->style, line);
	end_line(printer);
}

static void write_hottest(const struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	size_t most = printer->style->names_lines ? SIZE_MAX : HOT_LINES;

	if (annotation->hot_lines.count)
		text_add(printer->text, "\n# Hottest lines\n");
	for (size_t i = 0; i < annotation->hot_lines.count && i < most; i++)
		write_line(printer, annotation->hot_lines.items[i]);
	if (annotation->calling_lines.count)
		text_add(printer->text, "\n# Costliest calls\n");
	for (size_t i = 0; i < annotation->calling_lines.count && i < most; i++)
		write_line(printer, annotation->calling_lines.items[i]);
}

static void write_heading(const struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	const struct hot_functions *hot = annotation->hot;
	struct text *text = printer->text;

	text_add(text, "# ");
	text_add_visible(text, annotation->function->name);
	text_add(text, " in ");
	text_add_visible(text, annotation_dso(annotation)->path);
	end_line(printer);
	for (size_t i = 0; i < listing_column_count(annotation) && !printer->style->quiet; i++) {
		struct weight weight = annotation->weights[i];
		size_t event = i % hot->events.count;

		text_add(text, "# ");
		if (listing_column_count(annotation) > 1)
			text_printf(text, "Column %zu: ", i + 1);
		text_printf(text, "%" PRIu64 " sample%s, ", weight.samples,
			    text_plural(weight.samples));
		colour_add_percent(text, weight.period, hot_event_total(hot, event).period, 0,
				   false);
		text_add(text, " of ");
		text_add_visible(text, hot_event_name(hot, event));
		if (annotation->has_calls)
			text_add(text, i == event ? ", in its own code" : ", with what it calls");
		end_line(printer);
	}
}

/** Leaves @listing empty. */
static void write_rows(const struct printer *printer, struct listing *listing)
{
	if (listing->count > printer->style->most_rows)
		listing_fold(listing, printer->annotation);
	vector_each(row, listing) {
		if (row->kind == LISTING_FILE)
			text_add(printer->text, "\n# ");
		else
			add_cells(printer, row->weights);
		listing_write_lanes(printer->text, printer->annotation, row);
		listing_write_words(printer->text, printer->annotation, printer->style, row);
		end_line(printer);
	}
	vector_fini(listing);
}

void annotation_text_write(const struct annotation *annotation,
			   const struct annotation_style *style, struct output *output)
{
	struct printer printer = { annotation, style, output, &output->text };
	struct listing listing = { 0 };

	write_heading(&printer);
	if (!style->quiet)
		write_hottest(&printer);
	if (style->source_only && annotation->lines.count &&
	    annotation->lines.items[0]->source->lines.count <= MAX_WHOLE_LINES)
		listing_add_whole_source(&listing, annotation);
	else if (style->source_only || (annotation->is_raw && !style->hides_source))
		listing_add_source(&listing, annotation);
	write_rows(&printer, &listing);
	if (!style->source_only) {
		text_add(printer.text, style->quiet ? "" : "\n# Instructions\n");
		listing_add_instructions(&listing, annotation, !style->hides_source);
		write_rows(&printer, &listing);
	}
	end_line(&printer);
}
