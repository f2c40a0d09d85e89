#include <inttypes.h>
#include <sys/param.h>

#include "ui/screen/scroll.h"
#include "ui/tui/flame_tree.h"
#include "ui/tui/pane.h"
#include "ui/write/short_name.h"

enum {
	STATUS_ROWS = 3
};

struct flame_screen {
	struct pane pane;
	struct flame_window window;  // its tree is NULL at first
	struct u32_vector earlier_zooms;
	uint32_t cursor;
	uint32_t trail;	 // where the cursor was before it went towards the root
	struct scroll rows;
	char *pattern;	// or NULL
	struct flame_search search;

	// For the job.
	enum chain_order order;
	struct pane_target target;
	bool has_target;
	const struct flame_tree *new_tree;
	uint32_t new_cursor;
	struct flame_search new_search;
};

static void work(struct pane *pane)
{
	struct flame_screen *flame = (struct flame_screen *)pane;
	const struct flame_tree *tree = panes_flame(pane->panes, pane->event, flame->order);
	uint32_t routine =
		flame->has_target ? panes_find_routine(pane->panes, flame->target) : NO_ROUTINE;
	AUTO_FREE bool *is_target = xcalloc(tree->layout.names.count, sizeof(*is_target));

	if (routine != NO_ROUTINE)
		is_target[routine] = true;
	flame->new_tree = tree;
	flame->new_cursor = flame_tree_next(tree, 0, is_target);
	if (flame->pattern)
		flame->new_search = flame_search_for(&tree->layout, flame->pattern);
}

static void take_search(struct flame_screen *flame)
{
	free(flame->search.is_match);
	flame->search = flame->new_search;
	flame->new_search = (struct flame_search){ 0 };
}

static void unzoom_fully(struct flame_screen *flame)
{
	flame->window.zoom = 0;
	flame->earlier_zooms.count = 0;
}

static void show(struct pane *pane)
{
	struct flame_screen *flame = (struct flame_screen *)pane;

	take_search(flame);
	if (flame->window.tree == flame->new_tree)
		return;
	flame->window.tree = flame->new_tree;
	flame->cursor = flame->trail = flame->new_cursor;
	flame->rows.top = 0;
	unzoom_fully(flame);
}

/** NULL for the root, a command, or the frames that are too thin. */
static const struct routine *routine_of(const struct flame_tree *tree, uint32_t frame)
{
	const struct routine_table *routines = &tree->layout.subject->routines.all;
	uint32_t name = flame_tree_box(tree, frame)->name;

	return name < routines->count ? &routines->items[name] : NULL;
}

/** Sets the target to the cursor's function, if it is on one. */
static bool aim(struct flame_screen *flame)
{
	const struct flame_tree *tree = flame->window.tree;
	const struct routine *routine = routine_of(tree, flame->cursor), *host = routine;

	flame->has_target = routine;
	if (!routine)
		return false;
	flame->target = panes_target_of(flame->pane.panes, routine);
	if (tree->order == ORDER_CALLEE)
		return true;
	for (uint32_t frame = flame->cursor; host && host->is_inlined; frame = tree->parent[frame])
		host = routine_of(tree, tree->parent[frame]);
	if (host)
		flame->target.function = panes_target_of(flame->pane.panes, host).function;
	return true;
}

static void lay_out(struct flame_screen *flame)
{
	pane_work(&flame->pane, "laying out the flame graph", work, show);
}

static void answer_search(struct screen *screen, const char *text)
{
	struct flame_screen *flame = (struct flame_screen *)screen;

	free(flame->pattern);
	flame->pattern = *text ? xstrdup(text) : NULL;
	take_search(flame);
	if (flame->pattern)
		pane_work(&flame->pane, "searching", work, show);
}

static void go_to_next_match(struct flame_screen *flame)
{
	const struct flame_tree *tree = flame->window.tree;
	const bool *is_match = flame->search.is_match;

	if (!is_match) {
		screen_say(&flame->pane.screen, "Search with / first");
		return;
	}

	uint32_t from = is_match[flame_tree_box(tree, flame->cursor)->name] ? flame->cursor : 0;
	uint32_t next = flame_tree_next(tree, from, is_match);

	if (!next) {
		screen_say(&flame->pane.screen, "No frame of the graph matches");
		return;
	}
	flame->cursor = flame->trail = next;
	if (!flame_tree_holds(tree, flame->window.zoom, next))
		unzoom_fully(flame);
}

static void climb(struct flame_screen *flame, bool upwards, int rows)
{
	const struct flame_tree *tree = flame->window.tree;

	if (!flame_tree_holds(tree, flame->cursor, flame->trail))
		flame->trail = flame->cursor;
	while (rows-- > 0)
		flame->cursor =
			upwards == (tree->order == ORDER_CALLER)
				? flame_window_child(&flame->window, flame->cursor, flame->trail)
				: tree->parent[flame->cursor];
	if (!flame_tree_holds(tree, flame->cursor, flame->trail))
		flame->trail = flame->cursor;
}

static void zoom_in(struct flame_screen *flame)
{
	struct u32_vector *earlier = &flame->earlier_zooms;
	uint32_t depth = flame_tree_box(flame->window.tree, flame->cursor)->depth;

	// Only the zooms beneath the new one are kept, so going back always widens the view.
	vector_push(earlier, flame->window.zoom);
	while (earlier->count && vector_last(earlier) >= flame->cursor)
		earlier->count--;
	flame->window.zoom = flame->cursor;
	flame->rows.top = depth ? depth - 1 : 0;
}

static bool move(struct flame_screen *flame, uint32_t key)
{
	switch (key) {
	case TUI_UP:
	case 'k':
	case TUI_DOWN:
	case 'j':
		climb(flame, key == TUI_UP || key == 'k', 1);
		return true;
	case TUI_PAGE_UP:
	case TUI_PAGE_DOWN:
	case ' ':
		climb(flame, key == TUI_PAGE_UP, flame->rows.height);
		return true;
	case TUI_LEFT:
	case TUI_RIGHT:
		flame->cursor =
			flame_window_beside(&flame->window, flame->cursor, key == TUI_RIGHT);
		return true;
	case TUI_HOME:
		flame->cursor = 0;
		return true;
	case TUI_END:
		climb(flame, flame->window.tree->order == ORDER_CALLER,
		      (int)flame->window.tree->layout.lane_rows.items[0]);
		return true;
	case TUI_ENTER:
		zoom_in(flame);
		return true;
	case TUI_BACKSPACE:
		flame->window.zoom =
			flame->earlier_zooms.count ? vector_pop(&flame->earlier_zooms) : 0;
		flame->rows.top = 0;
		return true;
	default:
		return false;
	}
}

static bool press(struct screen *screen, uint32_t key)
{
	struct flame_screen *flame = (struct flame_screen *)screen;
	struct pane *pane = &flame->pane;

	bool is_empty = !flame->window.tree || !flame->window.tree->layout.boxes.count;

	if (pane->is_working)
		return (!is_empty && move(flame, key)) || pane_ignores(key);

	if (is_empty && key != TUI_TAB)
		return false;
	switch (key) {
	case 'i':
		aim(flame);
		flame->order = flame->order == ORDER_CALLER ? ORDER_CALLEE : ORDER_CALLER;
		lay_out(flame);
		return true;
	case TUI_TAB:
		flame->has_target = !is_empty && aim(flame);
		if (pane_next_event(pane))
			lay_out(flame);
		return true;
	case 'a':
	case 'b':
		if (!aim(flame))
			screen_say(screen, "This frame is not a function");
		else
			(key == 'a' ? panes_open_annotation : panes_open_callers)(
				pane->panes, screen->app, pane->event, flame->target);
		return true;
	case '/':
		screen_ask(screen, "Search", "", answer_search);
		return true;
	case 'n':
		go_to_next_match(flame);
		return true;
	case TUI_ESCAPE:
		if (flame->pattern)
			answer_search(screen, "");
		else if (flame->window.zoom)
			unzoom_fully(flame);
		else
			return false;
		return true;
	default:
		return move(flame, key);
	}
}

static enum style style_of(const struct flame_name *name)
{
	switch (name->kind) {
	case FLAME_KERNEL:
		return STYLE_FLAME_KERNEL;
	case FLAME_INLINED:
	case FLAME_KERNEL_INLINED:
		return STYLE_FLAME_INLINED;
	case FLAME_THIN:
		return STYLE_DIM;
	default:
		return style_of_flame(hash_string(name->text));
	}
}

/** A box begins with a mark, which tells without colour where it is and what state it is in. */
static void draw_frame(const struct flame_screen *flame, struct canvas *canvas, uint32_t frame)
{
	const struct flame_tree *tree = flame->window.tree;
	const struct flame_box *box = flame_tree_box(tree, frame);
	const struct flame_name *name = &tree->layout.names.items[box->name];
	struct flame_span span = flame_window_span(&flame->window, frame);
	bool is_match = flame->search.is_match && flame->search.is_match[box->name];
	bool is_cursor = frame == flame->cursor;
	enum style style = is_cursor					? STYLE_SELECTED
			   : is_match					? STYLE_MATCH
			   : span.is_thin || frame < flame->window.zoom ? STYLE_DIM
									: style_of(name);
	int row = (int)box->depth - (int)flame->rows.top;
	int y = tree->order == ORDER_CALLER ? canvas->height - 1 - row : row;
	AUTO(text_fini) struct text label = { 0 };

	if (!span.width && !is_cursor && !is_match)
		return;
	canvas_text(canvas, span.x, y, style,
		    is_cursor	   ? "►"
		    : is_match	   ? "*"
		    : span.is_thin ? ":"
				   : "[");
	if (span.width < 2)
		return;
	canvas_field(canvas, span.x + 1, y, span.width - 2, style,
		     span.width > 3 ? short_name(name->text, &label) : "");
	canvas_text(canvas, span.x + span.width - 1, y, style, "]");
}

static void draw_graph(struct flame_screen *flame, struct canvas canvas)
{
	const struct flame_tree *tree = flame->window.tree;
	uint32_t zoom = flame->window.zoom;

	flame->window.width = canvas.width;
	flame->rows.cursor = flame_tree_box(tree, flame->cursor)->depth;
	scroll_fit(&flame->rows, tree->layout.lane_rows.items[0], canvas.height);
	for (uint32_t frame = zoom; frame; frame = tree->parent[frame])
		draw_frame(flame, &canvas, tree->parent[frame]);
	for (uint32_t frame = zoom; frame < tree->end[zoom];) {
		bool is_last =
			flame_window_span(&flame->window, frame).is_thin ||
			flame_tree_box(tree, frame)->depth + 1 >= flame->rows.top + canvas.height;

		draw_frame(flame, &canvas, frame);
		frame = is_last && !(flame_tree_holds(tree, frame, flame->cursor) &&
				     frame != flame->cursor)
				? tree->end[frame]
				: frame + 1;
	}
	draw_frame(flame, &canvas, flame->cursor);
}

static void draw_status(const struct flame_screen *flame, struct canvas canvas)
{
	const struct flame_tree *tree = flame->window.tree;
	const struct flame_box *box = flame_tree_box(tree, flame->cursor);
	const struct flame_name *name = &tree->layout.names.items[box->name];
	const struct routine *routine = routine_of(tree, flame->cursor);
	AUTO(text_fini) struct text text = { 0 };

	text_printf(&text, "%.2f%%, %" PRIu64 " sample%s",
		    flame_percent(box->total.period, tree->layout.whole), box->total.samples,
		    text_plural(box->total.samples));
	if (tree->order == ORDER_CALLER)
		text_printf(&text, ", self %.2f%%",
			    flame_percent(box->self_period, tree->layout.whole));
	text_printf(&text, ", depth %" PRIu32 " of %" PRIu32, box->depth,
		    tree->layout.lane_rows.items[0] - 1);
	if (routine)
		text_printf(&text, ", %sin %s", routine->is_inlined ? "inlined " : "",
			    routine->dso);
	canvas_field(&canvas, 0, 0, canvas.width, STYLE_HEADING, text_string(&text));
	pane_draw_wrapped(canvas_rows(&canvas, 1, STATUS_ROWS - 1), STYLE_BOLD, name->text);
}

static void draw(struct screen *screen, struct canvas *canvas)
{
	struct flame_screen *flame = (struct flame_screen *)screen;
	const struct flame_tree *tree = flame->window.tree;
	AUTO(text_fini) struct text title = { 0 };
	int height = MAX(canvas->height - 1 - STATUS_ROWS, 1);

	text_add(&title,
		 tree && tree->order == ORDER_CALLEE ? "Inverted flame graph" : "Flame graph");
	if (flame->window.zoom)
		text_add(&title, ", zoomed");
	if (flame->search.is_match)
		text_printf(&title, ": %.2f%% matches '%s'", flame->search.percent, flame->pattern);
	pane_draw_title(&flame->pane, canvas, text_string(&title), "", "");
	if (tree && !tree->layout.boxes.count) {
		canvas_text(canvas, 0, 2, STYLE_WARNING, "There are no samples to draw.");
	} else if (tree) {
		draw_graph(flame, canvas_rows(canvas, 1, height));
		draw_status(flame, canvas_rows(canvas, 1 + height, STATUS_ROWS));
	}
}

static void fini(struct screen *screen)
{
	struct flame_screen *flame = (struct flame_screen *)screen;

	vector_fini(&flame->earlier_zooms);
	free(flame->pattern);
	free(flame->search.is_match);
	free(flame->new_search.is_match);
	free(flame);
}

static const struct key_help keys[] = {
	{ "Left Right", "go to the next frame in the row" },
	{ "Enter", "zoom into the frame" },
	{ "Backspace", "zoom out" },
	{ "/", "mark frames by text or regular expression" },
	{ "n", "go to the next marked frame, the widest first" },
	{ "Esc", "clear the marks, or else the zoom" },
	{ "i", "invert: start from the sampled functions" },
	{ "a", "annotate" },
	{ "b", "show callers and callees" },
	{ "Tab", "show the next event" },
	{ 0 },
};

static const struct screen_type type = {
	.name = "Flame graph",
	.hint = "Enter zoom  Backspace out  / search  i invert  a annotate",
	.keys = keys,
	.draw = draw,
	.press = press,
	.fini = fini,
};

void panes_open_flame(struct panes *panes, struct app *app, uint32_t event,
		      struct pane_target target)
{
	struct flame_screen *flame = xmalloc(sizeof(*flame));

	*flame = (struct flame_screen){
		.pane = { .screen.type = &type, .panes = panes, .event = event },
		.order = ORDER_CALLER,
		.target = target,
		.has_target = target.function.n || target.dso.n,
	};
	screen_push(app, &flame->pane.screen);
	lay_out(flame);
}
