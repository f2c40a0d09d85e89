#include "ui/heatmap/latency_heatmap.h"

#include "ui/heatmap/heatmap.h"
#include "ui/write/quantity.h"
#include "ui/write/svg.h"

/** Round numbers that are nearly even on a log scale. The first row also takes all below it. */
static const uint64_t edges_of_decade[] = { 10, 12, 16, 20, 25, 32, 40, 50, 63, 80 };

enum {
	ROWS_PER_DECADE = ARRAY_LEN(edges_of_decade),
	ROWS = 15 * ROWS_PER_DECADE,  // up to four months; the last row takes all above
	COLUMNS = 200,		      // at most
};

struct latency_cell {
	uint64_t calls, slowest_ns;
	uint32_t slowest_callee;
};

/** The part of the map that is drawn: the whole decades that have calls. */
struct picture {
	const struct latency_heatmap *map;
	const struct pairing *pairing;
	size_t first_row, rows;
	uint64_t edges_ns[ROWS + 1];
};

static size_t row_of(uint64_t duration_ns)
{
	size_t row = 0, step = ROWS_PER_DECADE - 1;

	for (; duration_ns >= 100; duration_ns /= 10)
		row += ROWS_PER_DECADE;
	while (step && duration_ns < edges_of_decade[step])
		step--;
	return min_u64(row + step, ROWS - 1);
}

static uint64_t choose_column_ns(const struct pairing *pairing)
{
	uint64_t least_ns = (pairing->last_ns - pairing->first_ns) / COLUMNS + 1;

	return svg_tick_step((double)least_ns);
}

static size_t column_of(const struct pairing *pairing, uint64_t column_ns, uint64_t time_ns)
{
	uint64_t since_ns =
		min_u64(time_ns, pairing->last_ns) - min_u64(time_ns, pairing->first_ns);

	return min_u64(since_ns / column_ns, COLUMNS - 1);
}

void latency_heatmap_add(struct latency_heatmap *map, const struct pairing *pairing,
			 const struct paired_call *call)
{
	if (!map->cells) {
		map->cells = xcalloc((size_t)COLUMNS * ROWS, sizeof(*map->cells));
		map->column_ns = choose_column_ns(pairing);
	}

	uint64_t duration_ns = call->inclusive[0];
	struct latency_cell *cell =
		&map->cells[column_of(pairing, map->column_ns, call->end_ns) * ROWS +
			    row_of(duration_ns)];

	cell->calls++;
	if (duration_ns >= cell->slowest_ns) {
		cell->slowest_ns = duration_ns;
		cell->slowest_callee = call->callee;
	}
}

static void choose_rows(struct picture *picture)
{
	size_t lowest = ROWS - 1, highest = 0;
	uint64_t power = 1;

	for (size_t i = 0; picture->map->cells && i < (size_t)COLUMNS * ROWS; i++) {
		if (picture->map->cells[i].calls) {
			lowest = min_u64(lowest, i % ROWS);
			highest = max_u64(highest, i % ROWS);
		}
	}
	picture->first_row = min_u64(lowest, highest) / ROWS_PER_DECADE * ROWS_PER_DECADE;
	picture->rows = (highest / ROWS_PER_DECADE + 1) * ROWS_PER_DECADE - picture->first_row;
	for (size_t row = 0; row <= ROWS; row++) {
		if (row && row % ROWS_PER_DECADE == 0)
			power *= 10;
		picture->edges_ns[row] = edges_of_decade[row % ROWS_PER_DECADE] * power;
	}
}

static const struct latency_cell *cell_at(const struct picture *picture, size_t drawn)
{
	return &picture->map->cells[drawn / picture->rows * ROWS + picture->first_row +
				    drawn % picture->rows];
}

static void add_duration(struct text *text, const char *before, uint64_t duration_ns)
{
	text_add(text, before);
	quantity_add_duration(text, duration_ns, duration_ns);
}

static void describe(const void *context, size_t drawn, struct text *tooltip)
{
	const struct picture *picture = context;
	const struct latency_cell *cell = cell_at(picture, drawn);
	size_t row = picture->first_row + drawn % picture->rows;
	uint64_t column_ns = picture->map->column_ns;
	uint64_t from_ns = picture->pairing->first_ns + drawn / picture->rows * column_ns;

	add_duration(tooltip, " of ", row ? picture->edges_ns[row] : 0);
	add_duration(tooltip, " to ", max_u64(picture->edges_ns[row + 1], cell->slowest_ns));
	add_duration(tooltip, "\nslowest: ", cell->slowest_ns);
	text_add(tooltip, " in ");
	text_add_visible(tooltip, picture->pairing->callees.items[cell->slowest_callee].name);
	text_add(tooltip, "\nended from ");
	quantity_add_exact_seconds(tooltip, from_ns);
	text_add(tooltip, " to ");
	quantity_add_exact_seconds(tooltip, from_ns + column_ns - 1);
}

void latency_heatmap_write(const struct latency_heatmap *map, const struct pairing *pairing,
			   const char *title, struct output *output)
{
	struct picture picture = { .map = map, .pairing = pairing };
	uint64_t column_ns = choose_column_ns(pairing), calls = 0;
	size_t columns = column_of(pairing, column_ns, pairing->last_ns) + 1;

	choose_rows(&picture);

	AUTO_FREE uint64_t *counts = xcalloc(columns * picture.rows, sizeof(*counts));
	AUTO_FREE char *heading = xasprintf("Latency in %s", title);
	AUTO(text_fini) struct text subtitle = { 0 }, across = { 0 };

	for (size_t drawn = 0; map->cells && drawn < columns * picture.rows; drawn++) {
		counts[drawn] = cell_at(&picture, drawn)->calls;
		calls += counts[drawn];
	}
	quantity_add_count(&subtitle, calls);
	add_duration(&subtitle, calls == 1 ? " call; a column is " : " calls; a column is ",
		     column_ns);
	text_add(&across, "when the call ended, since ");
	quantity_add_seconds(&across, pairing->first_ns);

	const struct heatmap drawing = {
		.title = heading,
		.subtitle = text_string(&subtitle),
		.counted = "call",
		.across = { text_string(&across), .cells = columns, .cell_ns = column_ns },
		.up = { "latency (log scale)", .cells = picture.rows,
			.edges_ns = picture.edges_ns + picture.first_row,
			.cells_per_decade = ROWS_PER_DECADE },
		.counts = counts,
		.has_log_colours = true,
		.describe = describe,
		.context = &picture,
	};

	heatmap_write(&drawing, output);
}

void latency_heatmap_fini(struct latency_heatmap *map)
{
	free(map->cells);
	map->cells = NULL;
}
