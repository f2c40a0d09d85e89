#include "ui/heatmap/heatmap.h"

#include <math.h>

#include "ui/write/quantity.h"
#include "ui/write/svg.h"
#include "util/base/embed.h"

EMBED(heatmap_style, "ui/heatmap/heatmap.css");

enum {
	SHADES = 8,  // as in heatmap.css
	PAGE_WIDTH = 1200,
	LEFT = 96,
	TOP = SVG_HEADING_HEIGHT + 14,
	WIDTH = PAGE_WIDTH - LEFT - 36,
	HEIGHT = 500,
	BOTTOM = TOP + HEIGHT,
	LEAST_OUTLINED_WIDTH = 16,  // of a cell
	TICK_LENGTH = 4,
	LEAST_TICK_GAP_ACROSS = 70,
	LEAST_TICK_GAP_UP = 40,
	LEGEND_TOP = BOTTOM + 58,
	LEGEND_STEP = 60,
	PAGE_HEIGHT = LEGEND_TOP + 40,
};

/** The least count of each shade, rising. There are fewer shades when there are fewer counts. */
struct scale {
	uint64_t least[SHADES], greatest;
	size_t shades;
};

static size_t cell_count(const struct heatmap *map)
{
	return map->across.cells * map->up.cells;
}

static struct scale choose_scale(const struct heatmap *map)
{
	struct scale scale = { 0 };

	for (size_t cell = 0; cell < cell_count(map); cell++)
		scale.greatest = max_u64(scale.greatest, map->counts[cell]);
	scale.shades = min_u64(SHADES, scale.greatest);
	for (size_t shade = 0; shade < scale.shades; shade++) {
		double share = (double)shade / (double)scale.shades, top = (double)scale.greatest;
		double least = map->has_log_colours ? pow(top, share) : 1 + top * share;

		scale.least[shade] =
			shade ? max_u64((uint64_t)least, scale.least[shade - 1] + 1) : 1;
	}
	return scale;
}

/** The few shades of a sparse map are spread out, and end on the strongest. */
static size_t colour_of_shade(const struct scale *scale, size_t shade)
{
	return (shade + 1) * SHADES / scale->shades - 1;
}

static size_t colour_of_count(const struct scale *scale, uint64_t count)
{
	size_t shade = scale->shades - 1;

	while (shade && count < scale->least[shade])
		shade--;
	return colour_of_shade(scale, shade);
}

/** Edges fall on whole pixels, so that no seam shows between cells. */
static int x_of(const struct heatmap *map, size_t column)
{
	return LEFT + (int)(column * WIDTH / map->across.cells);
}

static int y_of(const struct heatmap *map, size_t row)
{
	return BOTTOM - (int)(row * HEIGHT / map->up.cells);
}

/** Begins the element for the cells from @first to @last, which are of one column. */
static void open_rect(const struct heatmap *map, struct text *svg, size_t first, size_t last)
{
	size_t column = first / map->up.cells;
	int left = x_of(map, column), top = y_of(map, last % map->up.cells + 1);

	text_printf(svg, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"", left, top,
		    x_of(map, column + 1) - left, y_of(map, first % map->up.cells) - top);
}

static void draw_unrecorded(const struct heatmap *map, struct text *svg, size_t first, size_t count)
{
	if (!count)
		return;
	open_rect(map, svg, first, first + count - 1);
	text_add(svg, " class=\"paper\"/>\n");
}

static void draw_cells(const struct heatmap *map, const struct scale *scale, struct output *output)
{
	AUTO(text_fini) struct text tooltip = { 0 };
	struct text *svg = &output->text;

	text_printf(svg, "<g class=\"cells\" stroke-width=\"%d\">\n",
		    map->across.cells * LEAST_OUTLINED_WIDTH <= WIDTH);
	for (size_t cell = 0; cell < cell_count(map); cell++) {
		uint64_t count = map->counts[cell];

		if (!count)
			continue;
		tooltip.count = 0;
		map->describe(map->context, cell, &tooltip);
		open_rect(map, svg, cell, cell);
		text_printf(svg, " class=\"h%zu\"><title>", colour_of_count(scale, count));
		quantity_add_count(svg, count);
		text_printf(svg, " %s%s", map->counted, text_plural(count));
		for (char *rest = (char *)text_string(&tooltip), *line;
		     (line = strsep(&rest, "\n"));) {
			svg_add_text(svg, line);
			text_add(svg, rest ? "\n" : "</title></rect>\n");
		}
		output_drain(output);
	}
	text_add(svg, "</g>\n");
}

static void draw_line(struct text *svg, const char *class, int x, int y, int width, int height)
{
	text_printf(svg, "<line class=\"%s\" x1=\"%d\" y1=\"%d\" x2=\"%d\" y2=\"%d\"/>", class, x,
		    y, x + width, y + height);
}

/** @share is of the axis's length. */
static void draw_tick(struct text *svg, bool is_up, double share, uint64_t time_ns,
		      uint64_t scale_ns)
{
	int x = LEFT + (is_up ? 0 : (int)(share * WIDTH));
	int y = BOTTOM - (is_up ? (int)(share * HEIGHT) : 0);

	if (is_up) {
		draw_line(svg, "rule", x, y, WIDTH, 0);
		draw_line(svg, "tick", x, y, -TICK_LENGTH, 0);
	} else {
		draw_line(svg, "tick", x, y, 0, TICK_LENGTH);
	}
	text_printf(svg, "<text class=\"note %s\" x=\"%d\" y=\"%d\">", is_up ? "end" : "middle",
		    is_up ? x - 8 : x, is_up ? y + 4 : y + 17);
	quantity_add_duration(svg, time_ns, scale_ns);
	text_add(svg, "</text>\n");
}

static void draw_ticks(struct text *svg, const struct heatmap_axis *axis, bool is_up)
{
	double cells = (double)axis->cells;

	if (axis->edges_ns) {
		for (size_t edge = 0; edge <= axis->cells; edge += axis->cells_per_decade)
			draw_tick(svg, is_up, (double)edge / cells, axis->edges_ns[edge],
				  axis->edges_ns[edge]);
		return;
	}

	size_t step = svg_tick_step(is_up ? cells * LEAST_TICK_GAP_UP / HEIGHT
					  : cells * LEAST_TICK_GAP_ACROSS / WIDTH);

	for (size_t edge = 0; edge <= axis->cells; edge += step)
		draw_tick(svg, is_up, (double)edge / cells, edge * axis->cell_ns,
			  max_u64(axis->cells - 1, 1) * axis->cell_ns);
}

static void draw_axes(const struct heatmap *map, struct text *svg)
{
	draw_ticks(svg, &map->across, false);
	draw_ticks(svg, &map->up, true);
	draw_line(svg, "tick", LEFT, BOTTOM, WIDTH, 0);
	draw_line(svg, "tick", LEFT, TOP, 0, HEIGHT);
	svg_add_label(svg, "axis", LEFT + WIDTH / 2.0, BOTTOM + 38, WIDTH, map->across.title);
	text_add(svg, "<g transform=\"rotate(-90)\">");
	svg_add_label(svg, "axis", -(TOP + HEIGHT / 2.0), SVG_MARGIN + 12, HEIGHT, map->up.title);
	text_add(svg, "</g>\n");
}

static void draw_legend(const struct heatmap *map, const struct scale *scale, struct text *svg)
{
	text_printf(svg, "<g class=\"legend\">");
	for (size_t shade = 0; shade < scale->shades; shade++) {
		int x = LEFT + (int)shade * LEGEND_STEP;

		text_printf(svg,
			    "<rect class=\"h%zu\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"10\"/>"
			    "<text class=\"note\" x=\"%d\" y=\"%d\">",
			    colour_of_shade(scale, shade), x, LEGEND_TOP, LEGEND_STEP - 1, x,
			    LEGEND_TOP + 24);
		quantity_add_count(svg, scale->least[shade]);
		text_add(svg, "</text>\n");
	}
	text_printf(svg, "<text class=\"note\" x=\"%zu\" y=\"%d\">%ss in a cell, at most ",
		    LEFT + scale->shades * LEGEND_STEP + 10, LEGEND_TOP + 9, map->counted);
	quantity_add_count(svg, scale->greatest);
	text_add(svg, "; point at one for details</text></g>\n");
}

void heatmap_write(const struct heatmap *map, struct output *output)
{
	struct text *svg = &output->text;
	struct scale scale = choose_scale(map);

	svg_begin(svg, &(struct svg_page){ PAGE_WIDTH, PAGE_HEIGHT, map->title, map->subtitle,
					   heatmap_style });
	text_printf(svg, "<rect class=\"ground\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n",
		    LEFT, TOP, WIDTH, HEIGHT);
	draw_unrecorded(map, svg, 0, map->unrecorded_head);
	draw_unrecorded(map, svg, cell_count(map) - map->unrecorded_tail, map->unrecorded_tail);
	draw_axes(map, svg);
	if (scale.shades) {
		draw_cells(map, &scale, output);
		draw_legend(map, &scale, svg);
	}
	svg_end(svg, NULL);
}
