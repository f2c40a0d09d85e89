#include <inttypes.h>
#include <sys/param.h>

#include "ui/tui/code_view.h"
#include "ui/tui/pane.h"

enum {
	SHIFT_STEP = 16,
	MOST_HOT_LINES = 20
};

struct code_screen {
	struct pane pane;
	VECTOR(function_id) functions;	// that [ and ] go through; empty if a call was followed
	size_t position;
	const char *inlined;  // to start in; or NULL

	// The target of the call that was followed.
	dso_id dso;
	uint64_t offset;
	const char *label;

	const struct pane_code *code;  // NULL if the place has no symbol
	struct code_view view;	       // without rows if there is no code
	struct u64_vector jumped_from;
	char *wanted;  // or NULL
	VECTOR(const struct annotated_line *) menu;
};

static struct code_screen *push(struct panes *panes, struct app *app, uint32_t event);

static void work(struct pane *pane)
{
	struct code_screen *screen = (struct code_screen *)pane;
	const struct function *functions = pane->panes->input.profile->functions.items;

	if (screen->functions.count)
		screen->code = panes_code(pane->panes,
					  &functions[screen->functions.items[screen->position].n]);
	else
		screen->code =
			panes_code_at(pane->panes, screen->dso, screen->offset, screen->label);
}

static void show(struct pane *pane)
{
	struct code_screen *screen = (struct code_screen *)pane;
	const struct pane_code *code = screen->code;
	struct code_view *view = &screen->view;

	view->rows.count = screen->jumped_from.count = 0;
	if (!code || code->error || !code->annotation.instructions.count)
		return;
	view->annotation = &code->annotation;
	view->style.source_only = code->annotation.lines.count &&
				  (view->style.source_only || code->annotation.is_raw);
	code_view_list(view);
	if (screen->inlined)
		code_view_go_hottest(view, screen->inlined);
	if (screen->offset > code->function->start)
		code_view_go_address(view, code->annotation.instructions.items->address +
						   screen->offset - code->function->start);
	if (code->annotation.is_raw)
		screen_say(
			&pane->screen,
			"capstone cannot disassemble this architecture, so instructions are raw words");
}

static void load(struct code_screen *screen)
{
	pane_work(&screen->pane, "disassembling", work, show);
}

static void follow(struct code_screen *screen)
{
	const struct listing_row *row = code_view_row(&screen->view);
	const struct instruction *instruction = row->instruction;
	const struct function *function = screen->code->function;
	struct pane *pane = &screen->pane;

	if (row->kind != LISTING_INSTRUCTION || !instruction->branch || !instruction->target_name) {
		screen_say(&pane->screen, "This is no jump or call with a known target");
		return;
	}

	uint64_t at = instruction->target - screen->view.annotation->instructions.items->address;

	if (at < function->size) {
		vector_push(&screen->jumped_from, instruction->address);
		code_view_go_address(&screen->view, instruction->target);
		return;
	}

	struct code_screen *callee = push(pane->panes, pane->screen.app, pane->event);

	callee->view.style = screen->view.style;
	callee->label = instruction->target_name;
	callee->dso = function->dso;
	callee->offset = function->start + at;
	load(callee);
}

static void search(struct code_screen *screen, bool forwards)
{
	if (!screen->wanted)
		screen_say(&screen->pane.screen, "Search with / first");
	else if (!code_view_go_match(&screen->view, screen->wanted, forwards))
		screen_say(&screen->pane.screen, "Nothing matches '%s'", screen->wanted);
}

static void answer_search(struct screen *base, const char *text)
{
	struct code_screen *screen = (struct code_screen *)base;

	free(screen->wanted);
	screen->wanted = *text ? xstrdup(text) : NULL;
	if (screen->wanted)
		search(screen, true);
}

static void answer_line(struct screen *base, size_t item)
{
	struct code_screen *screen = (struct code_screen *)base;

	code_view_go_line(&screen->view, screen->menu.items[item]);
}

static int compare_lines(const void *left, const void *right, void *view)
{
	const struct annotated_line *a = *(const struct annotated_line *const *)left;
	const struct annotated_line *b = *(const struct annotated_line *const *)right;

	return COMPARE(code_view_total(view, b->weights).period, code_view_total(view, a->weights).period)
		?: strcmp(a->file, b->file) ?: COMPARE(a->line, b->line);
}

static void offer_hot_lines(struct code_screen *screen)
{
	const struct code_view *view = &screen->view;
	struct weight whole = code_view_total(view, view->annotation->weights);
	char *items[MOST_HOT_LINES];

	screen->menu.count = 0;
	vector_each(line, &view->annotation->lines)
		if (code_view_total(view, (*line)->weights).samples)
			vector_push(&screen->menu, *line);
	vector_sort(&screen->menu, compare_lines, view);

	size_t count = min_u64(screen->menu.count, MOST_HOT_LINES);

	for (size_t i = 0; i < count; i++) {
		const struct annotated_line *line = screen->menu.items[i];
		struct text text = { 0 };

		text_printf(&text, "%6.2f%%  ",
			    flame_percent(code_view_total(view, line->weights).period, whole));
		listing_write_line(&text, &view->style, line);
		items[i] = text_release(&text);
	}
	if (count)
		screen_choose(&screen->pane.screen, "Hottest lines", (const char *const *)items,
			      count, 0, answer_line);
	else
		screen_say(&screen->pane.screen, "No source line has samples");
	while (count)
		free(items[--count]);
}

static void toggle_source(struct code_screen *screen, bool alone)
{
	struct code_view *view = &screen->view;

	if (!view->annotation->lines.count) {
		screen_say(&screen->pane.screen,
			   "This function has no line information; see 'perfsift info'");
		return;
	}
	view->style.hides_source = !alone && !view->style.hides_source;
	view->style.source_only = alone && !view->style.source_only;
	screen->jumped_from.count = 0;
	code_view_list(view);
}

static void cycle_numbers(struct annotation_style *style)
{
	bool was_percent = !style->shows_period && !style->shows_samples;

	style->shows_samples = style->shows_period;
	style->shows_period = was_percent;
}

static bool press_in_code(struct code_screen *screen, uint32_t key)
{
	struct code_view *view = &screen->view;
	struct screen *base = &screen->pane.screen;

	switch (key) {
	case 'H':
	case TUI_TAB:
	case TUI_BACK_TAB:
		if (!(key == 'H' ? code_view_go_hottest(view, NULL)
				 : code_view_go_hot(view, key == TUI_TAB)))
			screen_say(base, "This function has no samples");
		return true;
	case TUI_ENTER:
	case TUI_RIGHT:
		follow(screen);
		return true;
	case 's':
	case 'S':
		toggle_source(screen, key == 'S');
		return true;
	case 't':
		cycle_numbers(&view->style);
		return true;
	case 'l':
		offer_hot_lines(screen);
		return true;
	case 'e':
		pane_next_event(&screen->pane);
		view->event = screen->pane.event;
		return true;
	case '/':
		screen_ask(base, "Search", "", answer_search);
		return true;
	case 'n':
	case 'N':
		search(screen, key == 'n');
		return true;
	case '<':
	case '>':
		view->shift = MAX(view->shift + (key == '>' ? SHIFT_STEP : -SHIFT_STEP), 0);
		return true;
	default:
		return scroll_press(&view->scroll, view->rows.count, key);
	}
}

static bool press(struct screen *base, uint32_t key)
{
	struct code_screen *screen = (struct code_screen *)base;
	size_t count = screen->functions.count;

	if (screen->pane.is_working)
		return pane_ignores(key);
	if ((key == '[' || key == ']') && count > 1) {
		screen->position = (screen->position + (key == ']' ? 1 : count - 1)) % count;
		load(screen);
		return true;
	}
	if (key == TUI_BACKSPACE && screen->jumped_from.count)
		return code_view_go_address(&screen->view, vector_pop(&screen->jumped_from));
	if (key == TUI_BACKSPACE && !count) {
		screen_pop(base);
		return true;
	}
	return screen->view.rows.count && press_in_code(screen, key);
}

static void draw_title(const struct code_screen *screen, struct canvas *canvas)
{
	const struct code_view *view = &screen->view;
	AUTO(text_fini) struct text what = { 0 };
	AUTO(text_fini) struct text figures = { 0 };

	text_add(&what, "Annotation ");
	if (screen->functions.count > 1)
		text_printf(&what, "%zu/%zu ", screen->position + 1, screen->functions.count);
	if (screen->code)
		text_add(&what, "of ");
	if (view->rows.count) {
		struct weight weight = code_view_weight(view, view->annotation->weights);
		struct weight total = code_view_total(view, view->annotation->weights);

		if (total.samples > weight.samples)
			text_printf(&figures, "children %.2f%%, self ",
				    pane_percent(&screen->pane, total.period));
		else
			text_printf(&figures, "%" PRIu64 " sample%s, ", weight.samples,
				    text_plural(weight.samples));
		text_printf(&figures, "%.2f%% of ", pane_percent(&screen->pane, weight.period));
	}
	pane_draw_title(&screen->pane, canvas, text_string(&what),
			screen->code ? screen->code->function->name : "", text_string(&figures));
}

static void draw_failure(const struct code_screen *screen, struct canvas *canvas)
{
	const struct pane_code *code = screen->code;
	AUTO_FREE char *message = xasprintf(
		"Cannot annotate: %s.%s",
		screen->label && !code ? "the target is no function of this binary"
		: !code ? "this is in no known function; 'perfsift info' shows which binaries and symbols are missing"
		: code->error ? code->error->message
			      : "the function has no code",
		screen->functions.count > 1 ? " Press ] for the next function." : "");

	pane_draw_wrapped(canvas_rows(canvas, 2, MAX(canvas->height - 2, 0)), STYLE_WARNING,
			  message);
}

static void draw(struct screen *base, struct canvas *canvas)
{
	struct code_screen *screen = (struct code_screen *)base;

	if (screen->pane.is_working) {
		pane_draw_title(&screen->pane, canvas, "Annotation", "", "");
		return;
	}
	draw_title(screen, canvas);
	if (screen->view.rows.count)
		code_view_draw(&screen->view, canvas_rows(canvas, 1, MAX(canvas->height - 1, 0)),
			       screen->wanted);
	else
		draw_failure(screen, canvas);
}

static void fini(struct screen *base)
{
	struct code_screen *screen = (struct code_screen *)base;

	vector_fini(&screen->functions);
	vector_fini(&screen->view.rows);
	vector_fini(&screen->jumped_from);
	vector_fini(&screen->menu);
	free(screen->wanted);
	free(screen);
}

static const struct key_help keys[] = {
	{ "H", "go to the hottest instruction" },
	{ "Tab Shift-Tab", "go to the next cooler or hotter one" },
	{ "l", "choose among the hottest lines" },
	{ "Enter Right", "follow a jump or a call" },
	{ "Backspace", "go back to it" },
	{ "s", "hide or show the source" },
	{ "S", "show the source alone, or the instructions again" },
	{ "t", "show percentages, periods or samples" },
	{ "e", "go by the next event" },
	{ "/ n N", "search; go to the next or the previous match" },
	{ "< >", "scroll sideways" },
	{ "] [", "in perfsift annotate, the next or previous function" },
	{ 0 },
};

static const struct screen_type type = {
	.name = "Annotation",
	.hint = "Tab next hot  Enter follow  s source  S source alone  / search",
	.keys = keys,
	.draw = draw,
	.press = press,
	.fini = fini,
};

static struct code_screen *push(struct panes *panes, struct app *app, uint32_t event)
{
	struct code_screen *screen = xmalloc(sizeof(*screen));

	*screen = (struct code_screen){
		.pane = { .screen.type = &type, .panes = panes, .event = event },
		.view = { .style = panes->input.style, .event = event }
	};
	screen->view.style.colour = false;
	screen_push(app, &screen->pane.screen);
	return screen;
}

void panes_open_annotation(struct panes *panes, struct app *app, uint32_t event,
			   struct pane_target target)
{
	struct code_screen *screen = push(panes, app, event);

	if (!target.function.n)
		return;
	screen->inlined = target.inlined;
	vector_push(&screen->functions, target.function);
	load(screen);
}

void panes_open_annotations(struct panes *panes, struct app *app, const struct hot_functions *hot,
			    uint64_t limit)
{
	struct code_screen *screen = push(panes, app, hot->events.items[0]);

	for (size_t i = 0; i < hot->all.count && i < limit; i++)
		vector_push(&screen->functions, (function_id){ hot->all.items[i].function -
							       hot->profile->functions.items });
	load(screen);
}
