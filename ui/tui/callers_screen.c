#include <inttypes.h>
#include <sys/param.h>

#include "ui/screen/scroll.h"
#include "ui/tui/pane.h"
#include "ui/write/short_name.h"

enum {
	PERCENT_WIDTH = 9,
	WIDEST_DSO = 24,
	NAME_ROWS = 2,
	// The title, the names of the columns, a label for each side, the function, and the name.
	FIXED_ROWS = 5 + NAME_ROWS,
};

struct call_line {
	const struct function_row *row;
	uint64_t period;  // of the calls between it and the function in the middle
};

struct visit {
	const struct function_row *function, *left_for;
	bool is_caller;
};

struct callers_screen {
	struct pane pane;
	struct pane_target target;
	const struct function_costs *costs;
	const struct function_row *function;  // NULL if it has no samples
	VECTOR(struct visit) history;

	size_t column;
	// The callers, the function and the callees. The heaviest lie next to the function.
	VECTOR(struct call_line) lines;
	size_t middle;
	int dso_width;
	struct scroll all, sides[CALL_DIRECTIONS];
};

static int compare_lines(const void *left, const void *right, void *direction)
{
	const struct call_line *a = left, *b = right;
	int order = COMPARE(b->period, a->period) ?: COMPARE(a->row, b->row);

	return *(const enum call_direction *)direction == CALLERS ? -order : order;
}

static void add_side(struct callers_screen *callers, enum call_direction direction)
{
	AUTO_VECTOR VECTOR(struct call_line) side = { 0 };

	vector_each(neighbour, &callers->function->neighbours[direction]) {
		struct weight weight = neighbour->weights[callers->column];

		if (weight.samples)
			vector_push(&side, (struct call_line){ neighbour->row, weight.period });
	}
	vector_sort(&side, compare_lines, &direction);
	vector_extend(&callers->lines, side.items, side.count);
	callers->sides[direction] = (struct scroll){ 0 };
}

static void centre_on(struct callers_screen *callers, const struct function_row *function)
{
	const struct u32_vector *events = &callers->costs->event_of_column;

	callers->function = function;
	callers->lines.count = callers->column = 0;
	while (callers->column < events->count &&
	       events->items[callers->column] != callers->pane.event)
		callers->column++;
	if (!function || callers->column == events->count)
		return;
	add_side(callers, CALLERS);
	callers->all.cursor = callers->middle = callers->lines.count;
	vector_push(&callers->lines, (struct call_line){ .row = function });
	add_side(callers, CALLEES);
	callers->dso_width = (int)strlen("Shared Object");
	vector_each(line, &callers->lines)
		callers->dso_width =
			MAX(callers->dso_width, canvas_columns(line->row->routine->dso));
}

static void work(struct pane *pane)
{
	struct callers_screen *callers = (struct callers_screen *)pane;
	uint32_t routine = panes_find_routine(pane->panes, callers->target);

	callers->costs = panes_costs(pane->panes);
	vector_each(row, &callers->costs->rows)
		if (row->routine - callers->costs->subject->routines.all.items == routine)
			callers->function = row;
}

static void show(struct pane *pane)
{
	struct callers_screen *callers = (struct callers_screen *)pane;

	centre_on(callers, callers->function);
}

static void go_back(struct callers_screen *callers)
{
	struct visit visit = vector_pop(&callers->history);

	centre_on(callers, visit.function);
	for (size_t i = 0; i < callers->lines.count; i++)
		if (callers->lines.items[i].row == visit.left_for &&
		    (i < callers->middle) == visit.is_caller)
			callers->all.cursor = i;
}

static bool press(struct screen *screen, uint32_t key)
{
	struct callers_screen *callers = (struct callers_screen *)screen;
	struct pane *pane = &callers->pane;

	if (pane->is_working)
		return pane_ignores(key);
	if (key == TUI_TAB) {
		if (pane_next_event(pane))
			centre_on(callers, callers->function);
		return true;
	}
	if (key == TUI_BACKSPACE || key == TUI_LEFT) {
		if (callers->history.count)
			go_back(callers);
		else
			screen_pop(screen);
		return true;
	}
	if (!callers->lines.count)
		return false;

	const struct function_row *row = callers->lines.items[callers->all.cursor].row;

	switch (key) {
	case TUI_ENTER:
	case TUI_RIGHT:
		if (row != callers->function) {
			vector_push(&callers->history,
				    (struct visit){ callers->function, row,
						    callers->all.cursor < callers->middle });
			centre_on(callers, row);
		}
		return true;
	case 'a':
	case 'f':
		(key == 'a' ? panes_open_annotation
			    : panes_open_flame)(pane->panes, screen->app, pane->event,
						panes_target_of(pane->panes, row->routine));
		return true;
	default:
		return scroll_press(&callers->all, callers->lines.count, key);
	}
}

static int draw_percent(const struct callers_screen *callers, struct canvas *canvas, int x, int y,
			uint64_t period)
{
	double percent = pane_percent(&callers->pane, period);

	return canvas_printf(canvas, x, y, style_of_heat(percent), "%*.2f%%", PERCENT_WIDTH - 1,
			     percent);
}

/** Draws the last two columns, from @x on. */
static void draw_names(const struct callers_screen *callers, struct canvas *canvas, int x, int y,
		       enum style style, const char *dso, const char *symbol)
{
	int width = MIN(callers->dso_width, MIN(canvas->width / 6, WIDEST_DSO));

	x = canvas_field(canvas, x + 2, y, width, style, dso) + 2;
	canvas_field(canvas, x, y, MAX(canvas->width - x, 0), style, symbol);
}

static void draw_line(const struct callers_screen *callers, struct canvas *canvas, int y, size_t i)
{
	const struct call_line *line = &callers->lines.items[i];
	const struct routine *routine = line->row->routine;
	const struct weight *costs = line->row->costs[callers->column].of;
	AUTO(text_fini) struct text scratch = { 0 };
	AUTO_FREE char *name = xasprintf("%s%s", short_name(routine->name, &scratch),
					 routine->is_inlined ? " (inlined)" : "");
	int x = i == callers->middle
			? canvas_printf(canvas, 0, y, STYLE_BOLD, "%-*s", PERCENT_WIDTH, "Function")
			: draw_percent(callers, canvas, 0, y, line->period);

	x = draw_percent(callers, canvas, x, y, costs[COST_INCLUSIVE].period);
	x = draw_percent(callers, canvas, x, y,
			 costs[routine->is_inlined ? COST_INNERMOST : COST_EXCLUSIVE].period);
	draw_names(callers, canvas, x, y, i == callers->middle ? STYLE_BOLD : STYLE_PLAIN,
		   routine->dso, name);
	if (i == callers->all.cursor)
		canvas_restyle(canvas, 0, y, canvas->width, STYLE_SELECTED);
}

/** A label, and @height of the @count lines from @first on. Returns the row after them. */
static int draw_side(struct callers_screen *callers, struct canvas *canvas, int y, int height,
		     size_t first, size_t count)
{
	enum call_direction direction = first ? CALLEES : CALLERS;
	struct scroll *scroll = &callers->sides[direction];
	size_t cursor = callers->all.cursor;

	scroll->cursor = cursor > first ? cursor - first : 0;
	scroll_fit(scroll, count, height);

	int x = canvas_printf(canvas, 0, y, STYLE_ACCENT, "%s: %zu",
			      direction == CALLERS ? "Callers" : "Callees", count);

	if ((size_t)height < count)
		x = canvas_printf(canvas, x, y, STYLE_ACCENT, ", of which %d shown", height);
	canvas_fill(canvas, x + 1, y, canvas->width, STYLE_DIM, U'─');
	for (int i = 0; i < height; i++)
		draw_line(callers, canvas, y + 1 + i, first + scroll->top + i);
	return y + 1 + height;
}

static void draw_lines(struct callers_screen *callers, struct canvas *canvas)
{
	size_t above = callers->middle, below = callers->lines.count - above - 1;
	size_t room = MAX(canvas->height - FIXED_ROWS, 2);
	// Each side may take the room that the other does not need.
	size_t top = min_u64(above, max_u64(room / 2, room - min_u64(below, room)));
	size_t bottom = min_u64(below, room - top);

	callers->all.height = (int)room / 2;
	canvas_fill(canvas, 0, 1, canvas->width, STYLE_HEADING, ' ');
	draw_names(callers, canvas,
		   canvas_text(canvas, 0, 1, STYLE_HEADING, "     Call Children     Self"), 1,
		   STYLE_HEADING, "Shared Object", "Symbol");

	int y = draw_side(callers, canvas, 2, (int)top, 0, above);

	draw_line(callers, canvas, y, above);
	draw_side(callers, canvas, y + 1, (int)bottom, above + 1, below);
	pane_draw_wrapped(canvas_rows(canvas, (int)room + FIXED_ROWS - NAME_ROWS, NAME_ROWS),
			  STYLE_BOLD, callers->lines.items[callers->all.cursor].row->routine->name);
}

static void draw(struct screen *screen, struct canvas *canvas)
{
	struct callers_screen *callers = (struct callers_screen *)screen;

	if (!callers->lines.count) {
		pane_draw_title(&callers->pane, canvas, "Callers and callees", "", "");
		if (!callers->pane.is_working)
			canvas_text(canvas, 0, 2, STYLE_WARNING,
				    "This is no function with samples.");
		return;
	}

	uint64_t samples = callers->function->costs[callers->column].of[COST_INCLUSIVE].samples;
	AUTO_FREE char *figures =
		xasprintf("%" PRIu64 " sample%s of ", samples, text_plural(samples));

	pane_draw_title(&callers->pane, canvas, "Callers and callees of ",
			callers->function->routine->name, figures);
	draw_lines(callers, canvas);
}

static void fini(struct screen *screen)
{
	struct callers_screen *callers = (struct callers_screen *)screen;

	vector_fini(&callers->history);
	vector_fini(&callers->lines);
	free(callers);
}

static const struct key_help keys[] = {
	{ "Enter Right", "go to this caller or callee" },
	{ "Backspace Left", "go back" },
	{ "a", "annotate" },
	{ "f", "find it in the flame graph" },
	{ "Tab", "show the next event" },
	{ 0 },
};

static const struct screen_type type = {
	.name = "Callers and callees",
	.hint = "Enter go to  Backspace back  a annotate  f flame graph",
	.keys = keys,
	.draw = draw,
	.press = press,
	.fini = fini,
};

void panes_open_callers(struct panes *panes, struct app *app, uint32_t event,
			struct pane_target target)
{
	struct callers_screen *callers = xmalloc(sizeof(*callers));

	*callers = (struct callers_screen){
		.pane = { .screen.type = &type, .panes = panes, .event = event }, .target = target
	};
	screen_push(app, &callers->pane.screen);
	pane_work(&callers->pane, "finding callers and callees", work, show);
}
