#include "ui/flamegraph/flamegraph.h"

#include <inttypes.h>
#include <math.h>

#include "ui/flamegraph/flamegraph_colour.h"
#include "ui/flamegraph/flamegraph_index.h"
#include "ui/flamegraph/flamegraph_words.h"
#include "ui/write/quantity.h"
#include "ui/write/short_name.h"
#include "ui/write/svg.h"
#include "util/base/embed.h"

EMBED(flamegraph_style, "ui/flamegraph/flamegraph.css");
EMBED(flamegraph_script, "ui/flamegraph/flamegraph.js");

// In pixels.
enum {
	ROW_HEIGHT = 16,
	BASELINE = 11,
	PADDING = 3,
	LANE_GAP = 12,
	BAR_HEIGHT = 30,  // for the script's controls
	AXIS_HEIGHT = 20,
	TICK_SPACING = 90,  // at least
};

struct picture {
	const struct flamegraph_options *options;
	struct flame_layout layout;
	struct text *svg;
	uint64_t change_scale;	// the points that get the deepest colour; 0 without a baseline
	double width;		// between the margins
	uint64_t bar_y, top, bottom;  // the last two enclose the boxes
	struct u64_vector lane_tops;
};

static double pixels(const struct picture *picture, uint64_t units)
{
	return (double)units / (double)picture->layout.span * picture->width;
}

/** Frames are too thin partly because they shrank, so their sum would always seem to have. */
static double shown_change(const struct flame_layout *layout, const struct flame_box *box)
{
	return box->name == layout->thin_name ? 0 : flame_change(layout, box);
}

/** The name, and then the change if there is one and room for it. */
static void draw_label(const struct picture *picture, const char *name, const char *change,
		       double x, double y, double room)
{
	AUTO(text_fini) struct text label = { 0 }, scratch = { 0 };

	name = short_name(name, &scratch);
	text_add_visible(&label, name);
	if (*change && (double)(label.count + 1 + strlen(change)) * SVG_COLUMN_WIDTH <= room) {
		text_printf(&label, " %s", change);
		name = text_string(&label);
	}
	svg_add_label(picture->svg, NULL, x, y, room, name);
}

static void draw_box(const struct picture *picture, const struct flame_box *box)
{
	const struct flame_layout *layout = &picture->layout;
	const struct flame_name *name = &layout->names.items[box->name];
	bool is_base = picture->change_scale && box->lane == FLAME_BASE_LANE;
	uint64_t row = picture->options->icicle || is_base
			       ? box->depth
			       : layout->lane_rows.items[box->lane] - 1 - box->depth;
	uint64_t y = picture->lane_tops.items[box->lane] + row * ROW_HEIGHT;
	double x = SVG_MARGIN + pixels(picture, box->start), width = pixels(picture, box->size);
	double gap = fmin(width / 4, 0.6);
	bool is_summary = name->kind >= FLAME_PAUSE;
	uint32_t colour = flame_colour(layout, box);
	AUTO(text_fini) struct text change = { 0 };

	text_printf(picture->svg, "<g data-box=\"%u %" PRIu64 " %" PRIu64 " %" PRIu64 "\"%s",
		    box->depth, box->start, box->size,
		    (is_base ? box->base_total : box->total).period,
		    is_summary ? " class=\"summary\"" : "");
	if (picture->change_scale) {
		colour = flame_change_colour(shown_change(layout, box) /
					     (double)picture->change_scale);
		if (colour != flame_change_colour(0))
			flame_add_change(&change, shown_change(layout, box));
		text_printf(picture->svg, " data-side=\"%u\" data-node=\"%u\" data-change=\"%s\"",
			    box->lane, box->node, text_string(&change));
	}
	text_add_char(picture->svg, '>');
	flame_add_tooltip(picture->svg, layout, box, picture->options->chart);
	text_printf(picture->svg,
		    "<rect x=\"%.2f\" y=\"%" PRIu64
		    "\" width=\"%.2f\" height=\"%d\" fill=\"#%06x\"/>",
		    x, y, width - gap, ROW_HEIGHT - 1, colour);
	draw_label(picture, name->text, text_string(&change), x + PADDING, (double)(y + BASELINE),
		   width - 2 * PADDING);
	text_add(picture->svg, "</g>\n");
}

static void draw_boxes(const struct picture *picture, struct output *output)
{
	text_printf(picture->svg,
		    "<g id=\"frames\" data-left=\"%d\" data-width=\"%.0f\" data-span=\"%" PRIu64
		    "\" data-total=\"%" PRIu64 "\" data-column=\"%g\" "
		    "data-padding=\"%d\" data-baseline=\"%d\" data-bar=\"%" PRIu64
		    "\" data-top=\"%" PRIu64 "\"",
		    SVG_MARGIN, picture->width, picture->layout.span, picture->layout.whole.period,
		    SVG_COLUMN_WIDTH, PADDING, BASELINE, picture->bar_y, picture->top);
	if (picture->change_scale)
		text_printf(picture->svg, " data-before=\"%" PRIu64 "\"",
			    picture->layout.base_whole.period);
	text_add(picture->svg, ">\n");
	vector_each(box, &picture->layout.boxes) {
		draw_box(picture, box);
		output_drain(output);
	}
	text_add(picture->svg, "</g>\n");
}

static void draw_axis(const struct picture *picture)
{
	AUTO(text_fini) struct text label = { 0 };
	uint64_t span = picture->layout.span, top = picture->top - AXIS_HEIGHT;
	uint64_t step = svg_tick_step((double)span * TICK_SPACING / picture->width);

	text_printf(picture->svg,
		    "<g id=\"axis\" data-top=\"%" PRIu64 "\" data-bottom=\"%" PRIu64
		    "\" data-baseline=\"%" PRIu64 "\" data-spacing=\"%d\">\n",
		    top, picture->bottom, top + BASELINE, TICK_SPACING);
	for (uint64_t tick = 0; tick <= span / step; tick++) {
		double offset = pixels(picture, tick * step), x = SVG_MARGIN + offset;

		text_printf(picture->svg,
			    "<line x1=\"%.1f\" x2=\"%.1f\" y1=\"%" PRIu64 "\" y2=\"%" PRIu64 "\"/>",
			    x, x, top, picture->bottom);
		label.count = 0;
		quantity_add_duration(&label, tick * step, span);
		svg_add_label(picture->svg, "note", x + PADDING, (double)(top + BASELINE),
			      picture->width - offset, text_string(&label));
	}
	text_add(picture->svg, "</g>\n");
}

static void draw_scale(const struct picture *picture, double x, double y)
{
	static const struct {
		double fraction;
		const char *before, *after;
	} marks[] = {
		{ -1, "shrank: ", "" },
		{ -0.25, "", "" },
		{ 0, "", "" },
		{ 0.25, "+", "" },
		{ 1, "grew: +", " percentage points" },
	};

	for (size_t i = 0; i < ARRAY_LEN(marks); i++) {
		AUTO_FREE char *meaning = xasprintf(
			"%s%g%s", marks[i].before,
			marks[i].fraction * (double)picture->change_scale, marks[i].after);

		x = svg_add_swatch(picture->svg, x, y, flame_change_colour(marks[i].fraction),
				   meaning);
	}
}

static void draw_legend(const struct picture *picture)
{
	const struct flame_layout *layout = &picture->layout;
	bool is_drawn[FLAME_KINDS] = { 0 };
	double x = SVG_MARGIN, y = SVG_HEADING_HEIGHT + ROW_HEIGHT;

	vector_each(box, &layout->boxes)
		is_drawn[layout->names.items[box->name].kind] = true;
	text_add(picture->svg, "<g id=\"legend\">");
	for (enum flame_kind kind = 0; kind < FLAME_ROOT; kind++)
		if (is_drawn[kind] && !picture->change_scale)
			x = svg_add_swatch(picture->svg, x, y, flame_kind_colour(kind),
					   flame_kind_name(kind));
	if (!layout->boxes.count)
		svg_add_label(picture->svg, "note", x, y, picture->width, "Nothing to draw.");
	else if (picture->change_scale)
		draw_scale(picture, x, y);
	text_add(picture->svg, "</g>\n");
}

static void draw_heading(const struct picture *picture)
{
	AUTO(text_fini) struct text subtitle = { 0 };
	const struct flamegraph_options *options = picture->options;
	const struct flame_layout *layout = &picture->layout;
	const struct subject *subject = layout->subject;

	if (subject->base_title || subject_shows_event(subject, layout->event)) {
		flame_add_samples_shown(&subtitle, subject, layout->event);
		text_printf(&subtitle, " of %s", subject->profile.events.items[layout->event].name);
		if (subject->base_title) {
			text_add(&subtitle, " above; below, ");
			flame_add_samples_shown(&subtitle, subject,
						subject_base_event(layout->event));
			text_printf(&subtitle, " of the baseline, %s", subject->base_title);
		}
		if (options->reverse)
			text_add(&subtitle, ", reversed: each function carries its callers");
		if (options->chart) {
			text_add(&subtitle, ", in time order from ");
			flame_add_time_range(&subtitle, layout->origin_ns, layout->span);
		}
	}
	svg_begin(picture->svg, &(struct svg_page){ .width = options->width,
						    .height = picture->bottom + SVG_MARGIN,
						    .title = options->title ?: subject->title,
						    .subtitle = text_string(&subtitle),
						    .style = flamegraph_style });
}

static void place_lanes(struct picture *picture)
{
	picture->bar_y = SVG_HEADING_HEIGHT + BAR_HEIGHT;
	picture->top = picture->bar_y + BAR_HEIGHT + (picture->options->chart ? AXIS_HEIGHT : 0);
	picture->bottom = picture->top;
	vector_each(rows, &picture->layout.lane_rows) {
		picture->bottom += picture->lane_tops.count && *rows ? LANE_GAP : 0;
		vector_push(&picture->lane_tops, picture->bottom);
		picture->bottom += (uint64_t)*rows * ROW_HEIGHT;
	}
}

/** A round number that covers every change. Its least value keeps sampling noise pale. */
static uint64_t change_scale(const struct flame_layout *layout)
{
	double greatest = 5;

	vector_each(box, &layout->boxes)
		greatest = fmax(greatest, fabs(shown_change(layout, box)));
	return svg_tick_step(fmin(greatest - 0.005, 100));  // as it is printed
}

static void picture_fini(struct picture *picture)
{
	flame_layout_fini(&picture->layout);
	vector_fini(&picture->lane_tops);
}

void flamegraph_request(const struct flamegraph_options *options, struct request *request)
{
	request_label(request, "comm");
	if (options->chart) {
		request_label(request, "tid");
		request_label(request, "time");
		request->time_quantum_ns = 1;
		request->checks_times = true;
	}
}

struct error *flamegraph_write(const struct flamegraph_options *options,
			       const struct subject *subject, struct output *output)
{
	AUTO(picture_fini)
	struct picture picture = {
		.options = options,
		.svg = &output->text,
		.width = (double)options->width - 2 * SVG_MARGIN,
	};
	uint32_t event = subject_only_event(subject);
	struct error *error = NULL;

	flame_layout_init(&picture.layout, subject, event, options->min_width / picture.width);
	if (options->chart)
		error = flame_layout_chart(&picture.layout);
	else
		flame_layout_graph(&picture.layout, options->reverse ? ORDER_CALLEE : ORDER_CALLER);
	if (error)
		return error;
	if (subject->base_title)
		picture.change_scale = change_scale(&picture.layout);
	place_lanes(&picture);
	draw_heading(&picture);
	draw_legend(&picture);
	if (options->chart && picture.layout.span)
		draw_axis(&picture);
	draw_boxes(&picture, output);
	if (picture.layout.is_pruned)
		flame_add_index(picture.svg, &picture.layout, options->chart);

	AUTO_FREE char *script = xasprintf("%s%s", names_script, flamegraph_script);

	svg_end(picture.svg, script);
	return NULL;
}

static const struct flamegraph_options defaults = FLAMEGRAPH_DEFAULTS;

void flamegraph_export_request(struct request *request)
{
	flamegraph_request(&defaults, request);
}

struct error *flamegraph_export(const struct subject *subject, struct output *output)
{
	return flamegraph_write(&defaults, subject, output);
}
