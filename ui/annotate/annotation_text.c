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
	for (size_t i = 0; i < printer->annotation->hot->events.count; i++)
		listing_write_cell(printer->text, printer->annotation, printer->style, weights, i);
	text_add(printer->text, ": ");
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
	for (size_t i = 0; i < hot->events.count; i++) {
		struct weight weight = annotation->weights[i];

		text_add(text, "# ");
		if (hot->events.count > 1)
			text_printf(text, "Column %zu: ", i + 1);
		text_printf(text, "%" PRIu64 " sample%s, ", weight.samples,
			    weight.samples == 1 ? "" : "s");
		colour_add_percent(text, weight.period, hot_event_total(hot, i).period, 0, false);
		text_add(text, " of ");
		text_add_visible(text, hot_event_name(hot, i));
		end_line(printer);
	}
	if (annotation->hot_lines.count)
		text_add(text, "\n# Hottest lines\n");
	for (size_t i = 0; i < annotation->hot_lines.count && i < HOT_LINES; i++) {
		add_cells(printer, annotation->hot_lines.items[i]->weights);
		listing_write_line(text, annotation->hot_lines.items[i]);
		end_line(printer);
	}
}

/** Leaves @listing empty. */
static void write_rows(const struct printer *printer, struct listing *listing)
{
	vector_each(row, listing) {
		if (row->kind == LISTING_FILE)
			text_add(printer->text, "\n# ");
		else
			add_cells(printer, row->weights);
		listing_write_lanes(printer->text, printer->annotation, row);
		listing_write_words(printer->text, printer->style, row);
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
	if (style->source_only && annotation->lines.count &&
	    annotation->lines.items[0]->source->lines.count <= MAX_WHOLE_LINES)
		listing_add_whole_source(&listing, annotation);
	else if (style->source_only || annotation->is_raw)
		listing_add_source(&listing, annotation);
	write_rows(&printer, &listing);
	if (!style->source_only) {
		text_add(printer.text, "\n# Instructions\n");
		listing_add_instructions(&listing, annotation, true);
		write_rows(&printer, &listing);
	}
	end_line(&printer);
}
