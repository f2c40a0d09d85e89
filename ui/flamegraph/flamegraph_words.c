#include "ui/flamegraph/flamegraph_words.h"

#include <math.h>

#include "ui/flamegraph/flamegraph_colour.h"
#include "ui/write/quantity.h"
#include "ui/write/svg.h"

static void add_samples(struct text *text, uint64_t count)
{
	quantity_add_count(text, count);
	text_printf(text, " sample%s", text_plural(count));
}

void flame_add_time_range(struct text *text, uint64_t start_ns, uint64_t size_ns)
{
	quantity_add_seconds(text, start_ns);
	text_add(text, " to ");
	quantity_add_seconds(text, start_ns + size_ns);
	text_add(text, " (");
	quantity_add_duration(text, size_ns, size_ns);
	text_add_char(text, ')');
}

void flame_add_samples_shown(struct text *text, const struct subject *subject, uint32_t event)
{
	uint64_t shown = subject->selection.shown.items[event].samples;
	uint64_t all = subject->selection.totals.items[event].samples;

	if (shown != all) {
		quantity_add_count(text, shown);
		text_add(text, " of ");
	}
	add_samples(text, all);
}

void flame_add_change(struct text *text, double points)
{
	if (fabs(points) < 0.005)
		text_add(text, "0.00");
	else
		text_printf(text, "%+.2f", points);
}

static void add_cost(struct text *svg, struct weight total, uint64_t self_period,
		     struct weight whole, const char *separator)
{
	text_printf(svg, "%.2f%%", flame_percent(total.period, whole));
	if (self_period)
		text_printf(svg, ", self %.2f%%", flame_percent(self_period, whole));
	text_add(svg, separator);
	add_samples(svg, total.samples);
}

static void add_comparison(struct text *svg, const struct flame_layout *layout,
			   const struct flame_box *box)
{
	text_add(svg, "before ");
	add_cost(svg, box->base_total, box->base_self_period, layout->base_whole, ", ");
	text_add(svg, "\nafter  ");
	add_cost(svg, box->total, box->self_period, layout->whole, ", ");
	text_add(svg, "\nchange ");
	flame_add_change(svg, flame_change(layout, box));
	text_add(svg, " points");
	if (box->self_period || box->base_self_period) {
		text_add(svg, ", self ");
		flame_add_change(svg,
				 flame_percent(box->self_period, layout->whole) -
					 flame_percent(box->base_self_period, layout->base_whole));
	}
	text_add(svg, !box->total.samples ? " (gone)" : !box->base_total.samples ? " (new)" : "");
}

void flame_add_tooltip(struct text *svg, const struct flame_layout *layout,
		       const struct flame_box *box, bool is_chart)
{
	const struct flame_name *name = &layout->names.items[box->name];

	text_add(svg, "<title>");
	svg_add_text(svg, name->text);
	if (name->dso) {
		text_add_char(svg, '\n');
		svg_add_text(svg, name->dso);
		if (name->kind != FLAME_USER)
			text_printf(svg, " (%s)", flame_kind_name(name->kind));
	}
	text_add_char(svg, '\n');
	if (name->kind == FLAME_PAUSE) {
		text_add(svg,
			 "The thread may have waited for a CPU, or slept; --wall tells which.");
	} else if (layout->subject->base_title) {
		add_comparison(svg, layout, box);
	} else {
		add_cost(svg, box->total, box->self_period, layout->whole, "\n");
		text_add(svg, ", period ");
		quantity_add_count(svg, box->total.period);
	}
	if (is_chart) {
		text_add_char(svg, '\n');
		flame_add_time_range(svg, layout->origin_ns + box->start, box->size);
	}
	text_add(svg, "</title>");
}
