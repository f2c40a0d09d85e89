#include "ui/heatmap/subsecond_heatmap.h"

#include "ui/heatmap/heatmap.h"
#include "ui/write/quantity.h"
#include "ui/write/svg.h"

enum {
	ROWS = 50,
	LEAST_COLUMNS = 3,	  // of those that are chosen
	USUAL_COLUMNS = 240,	  // at most, likewise
	GREATEST_COLUMNS = 1000,  // a pixel for each
	LEAST_COLUMN_NS = 1000,
};

/** How time is cut. Cells and columns begin at multiples of their lengths. */
struct subsecond_grid {
	const struct intervals *times_ns;  // those of --time
	struct interval span_ns;	   // of the samples, within them
	uint64_t column_ns, cell_ns;
};

static uint64_t choose_column_ns(uint64_t length_ns)
{
	uint64_t column_ns =
		NS_PER_SECOND * svg_tick_step((double)length_ns / NS_PER_SECOND / USUAL_COLUMNS);

	while (length_ns / column_ns < LEAST_COLUMNS && column_ns > LEAST_COLUMN_NS)
		column_ns /= 10;
	return column_ns;
}

static size_t column_count(const struct subsecond_grid *grid)
{
	return grid->span_ns.last / grid->column_ns - grid->span_ns.first / grid->column_ns + 1;
}

static uint64_t origin_ns(const struct subsecond_grid *grid)
{
	return grid->span_ns.first - grid->span_ns.first % grid->column_ns;
}

static size_t cell_of(const struct subsecond_grid *grid, uint64_t time_ns)
{
	return (time_ns - origin_ns(grid)) / grid->cell_ns;
}

/** It is empty if its first is above its last. */
static struct interval overlap(struct interval a, struct interval b)
{
	return (struct interval){ max_u64(a.first, b.first), min_u64(a.last, b.last) };
}

static struct interval choose_span(struct interval whole, const struct intervals *times)
{

	struct interval span = { UINT64_MAX, 0 };

	vector_each(range, times) {
		struct interval part = overlap(*range, whole);

		if (part.first <= part.last)
			span = (struct interval){ min_u64(span.first, part.first),
						  max_u64(span.last, part.last) };
	}
	return span.first <= span.last ? span : whole;
}

static struct error *grid_init(struct subsecond_grid *grid, struct interval whole,
			       const struct intervals *times_ns, uint64_t column_ns)
{
	grid->times_ns = times_ns;
	grid->span_ns = choose_span(whole, times_ns);
	grid->column_ns = column_ns ?: choose_column_ns(grid->span_ns.last - grid->span_ns.first);
	grid->cell_ns = grid->column_ns / ROWS;
	if (grid->column_ns % LEAST_COLUMN_NS)
		return error_new("--column: give a whole number of microseconds");
	if (column_count(grid) > GREATEST_COLUMNS)
		return error_new("--column: that makes %zu columns, and %d fit; give a longer one, "
				 "or choose a part with --time",
				 column_count(grid), GREATEST_COLUMNS);
	return NULL;
}

struct error *subsecond_heatmap_request(const struct answer *answer, uint64_t column_ns,
					struct request *request)
{
	struct subsecond_grid grid;
	struct error *error =
		grid_init(&grid, answer->traits.span_ns, &answer->window.times_ns, column_ns);

	request_label(request, "time");
	request->keeps_timeline = true;
	request->ignores_code =
		!filter_tests_code(&answer->query->filter) && !answer->query->filter.on_calls;
	request->checks_times = answer->only;
	request->time_quantum_ns = grid.cell_ns;
	// More inputs can only lengthen the span, and then the cells are multiples of these.
	if (!answer->replay.recording && !column_ns)
		request->time_quantum_ns = answer->query->filter.times
						   ? 1
						   : min_u64(grid.cell_ns, NS_PER_SECOND / ROWS);
	return error;
}

/** For inputs whose times are known only now that they have been read. */
static struct error *find_span(const struct answer *answer, struct interval *span)
{
	const struct profile *profile = answer->profile;
	AUTO(timeline_reader_fini) struct timeline_reader reader;

	if (!span->last || answer->query->filter.times)
		*span = (struct interval){ UINT64_MAX, 0 };
	timeline_reader_init(&reader, &answer->subject.timeline, profile, profile->entries.items,
			     profile->entries.count);
	for (struct timeline_sample sample; timeline_next(&reader, &sample);)
		if (sample.time_ns != LABEL_ABSENT)
			*span = (struct interval){ min_u64(span->first, sample.time_ns),
						   max_u64(span->last, sample.time_ns) };
	if (span->first <= span->last)
		return NULL;
	*span = (struct interval){ 0 };
	return profile->entries.count
		       ? error_new("the samples of %s have no time; " CURE_FOR_NO_TIMES,
				   answer->subject.title)
		       : NULL;
}

/** Returns how many samples it counted. */
static uint64_t count_samples(const struct subsecond_grid *grid, const struct subject *subject,
			      uint32_t event, uint64_t *counts)
{
	AUTO(timeline_reader_fini) struct timeline_reader reader;
	uint64_t total = 0;

	subject_read_timeline(subject, &reader);
	for (struct timeline_sample sample; timeline_next(&reader, &sample);) {
		if (subject->selection.entries.items[sample.entry].event != event ||
		    sample.time_ns < origin_ns(grid) || sample.time_ns > grid->span_ns.last)
			continue;
		counts[cell_of(grid, sample.time_ns)] += sample.weight.samples;
		total += sample.weight.samples;
	}
	return total;
}

static void add_range(struct text *text, struct interval range)
{
	quantity_add_exact_seconds(text, range.first);
	text_add_char(text, ',');
	quantity_add_exact_seconds(text, range.last);
}

/** The cell's range is cut to those of --time, so that it holds only what was counted. */
static void describe(const void *context, size_t cell, struct text *tooltip)
{
	const struct subsecond_grid *grid = context;
	uint64_t first_ns = origin_ns(grid) + cell * grid->cell_ns;
	struct interval whole = { first_ns, first_ns + grid->cell_ns - 1 };
	AUTO_VECTOR struct intervals parts = { 0 };

	vector_each(range, grid->times_ns)
		if (range->first <= whole.last && whole.first <= range->last)
			vector_push(&parts, overlap(*range, whole));
	if (!parts.count)
		vector_push(&parts, whole);

	const char *quote = parts.count > 1 ? "'" : "";

	text_printf(tooltip, "\n--time %s", quote);
	vector_each(part, &parts) {
		add_range(tooltip, *part);
		text_add(tooltip, part == &vector_last(&parts) ? quote : " ");
	}
}

static void add_subtitle(struct text *text, const struct subsecond_grid *grid,
			 const struct profile *profile, uint32_t event, uint64_t samples)
{
	quantity_add_count(text, samples);
	text_printf(text, " sample%s", text_plural(samples));
	if (event < profile->events.count)
		text_printf(text, " of %s", profile->events.items[event].name);
	text_add(text, "; time runs up each column of ");
	quantity_add_duration(text, grid->column_ns, grid->column_ns);
	text_add(text, ", in cells of ");
	quantity_add_duration(text, grid->cell_ns, grid->cell_ns);
}

static void draw(const struct subsecond_grid *grid, const struct subject *subject,
		 struct output *output)
{
	size_t columns = column_count(grid);
	uint32_t event = subject_only_event(subject);
	AUTO_FREE uint64_t *counts = xcalloc(columns * ROWS, sizeof(*counts));
	AUTO_FREE char *heading = xasprintf("Samples in %s", subject->title);
	AUTO(text_fini) struct text subtitle = { 0 }, across = { 0 };

	add_subtitle(&subtitle, grid, &subject->profile, event,
		     count_samples(grid, subject, event, counts));
	text_add(&across, "time since ");
	quantity_add_seconds(&across, origin_ns(grid));

	const struct heatmap drawing = {
		.title = heading,
		.subtitle = text_string(&subtitle),
		.counted = "sample",
		.across = { .title = text_string(&across),
			    .cells = columns,
			    .cell_ns = grid->column_ns },
		.up = { .title = grid->column_ns == NS_PER_SECOND ? "offset within the second"
								  : "offset within the column",
			.cells = ROWS,
			.cell_ns = grid->cell_ns },
		.counts = counts,
		.unrecorded_head = cell_of(grid, grid->span_ns.first),
		.unrecorded_tail = columns * ROWS - 1 - cell_of(grid, grid->span_ns.last),
		.describe = describe,
		.context = grid,
	};

	heatmap_write(&drawing, output);
}

struct error *subsecond_heatmap_write(const struct answer *answer, uint64_t column_ns,
				      struct output *output)
{
	struct interval span = answer->traits.span_ns;
	struct intervals times = answer->window.times_ns;
	struct error *error = answer->replay.recording ? NULL : find_span(answer, &span);
	struct subsecond_grid grid;

	if (answer->query->filter.times && !times.count)
		times = (struct intervals){ &span, 1, 1 };
	error = error ?: grid_init(&grid, span, &times, column_ns);
	if (!error)
		draw(&grid, &answer->subject, output);
	return error ?: spool_check(answer->subject.timeline.samples);
}
