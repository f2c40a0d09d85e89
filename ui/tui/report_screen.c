#include "ui/tui/report_screen.h"

#include "ui/screen/help.h"
#include "ui/tui/browser.h"
#include "ui/tui/browser_zoom.h"

enum {
	SHIFT_STEP = 16
};

struct report_screen {
	struct browser browser;
	struct browser_view view;
	uint32_t waiting_key;  // to be acted on once the wanted sheet is there; or 0
};

static const struct key_help keys[] = {
	{ "Enter +", "open or close the call chains by one level" },
	{ "e", "open or close all that is under the cursor" },
	{ "E C", "open or close every row" },
	{ "a", "annotate the function" },
	{ "b", "show its callers and callees" },
	{ "f", "show the flame graph" },
	{ "d t k", "zoom into the DSO, the thread or the kernel (k is not Up here), or out" },
	{ "Esc Left", "undo the last zoom, and then the filter" },
	{ "/", "show only the symbols that contain a text" },
	{ "L", "hide what is below a percentage" },
	{ "Tab S-Tab", "go to the next or the previous event" },
	{ "s", "change the sort keys" },
	{ "o c I", "switch the order of chains, children, or inlined calls" },
	{ "Right Left", "scroll sideways" },
	{ "V", "show names in full" },
	{ "m", "choose from a menu" },
	{ "i", "describe the recording" },
	{ "P", "print the rows to perf.hist.N" },
	{ 0 },
};

static const struct {
	uint32_t key;
	const char *text;
} menu[] = {
	{ 'a', "Annotate (a)" },
	{ 'b', "Callers and callees (b)" },
	{ 'f', "Flame graph (f)" },
	{ 'd', "Zoom into the DSO, or out (d)" },
	{ 't', "Zoom into the thread, or out (t)" },
	{ 'k', "Zoom into the kernel, or out (k)" },
};

static bool press(struct screen *screen, uint32_t key);

static void choose_from_menu(struct screen *screen, size_t item)
{
	press(screen, menu[item].key);
}

static void offer_menu(struct screen *screen)
{
	const char *items[ARRAY_LEN(menu)];

	for (size_t i = 0; i < ARRAY_LEN(menu); i++)
		items[i] = menu[i].text;
	screen_choose(screen, "This row", items, ARRAY_LEN(menu), 0, choose_from_menu);
}

static void set_filter(struct screen *screen, const char *text)
{
	struct browser *browser = (struct browser *)screen;

	browser_set_filter(browser, (struct row_filter){ browser_keep(browser, text),
							 browser->filter.percent_limit });
}

static void set_limit(struct screen *screen, const char *text)
{
	struct browser *browser = (struct browser *)screen;
	char *end;
	double limit = strtod(text, &end);

	if (end[strspn(end, "% ")] || !(limit >= 0 && limit <= 100))
		screen_say(screen, "'%s' is not a percentage from 0 to 100", text);
	else
		browser_set_filter(browser, (struct row_filter){ browser->filter.text, limit });
}

static void set_sort(struct screen *screen, const char *text)
{
	struct browser *browser = (struct browser *)screen;
	AUTO(text_fini) struct text list = { 0 };

	if (*text == '+') {
		sheet_add_keys(browser->outline.sheet, &list);
		text_add_char(&list, ',');
		text++;
	}
	text_add(&list, text);
	((struct report_screen *)screen)->view.shift = 0;
	browser->wanted.sort = browser_keep(browser, text_string(&list));
	browser_advance(browser);
}

static struct pane_target target_of(const struct browser *browser)
{
	const struct outline *outline = &browser->outline;
	const struct profile *profile = browser->source.profile;

	if (!outline->rows.count || !(outline->cursor.line || outline->sheet->has_functions))
		return (struct pane_target){ 0 };

	if (!outline->cursor.line &&
	    outline->sheet->layout.columns.items[outline->sheet->code_column].level >
		    hierarchy_level(outline->table, outline_row(outline, outline->cursor)))
		return (struct pane_target){ 0 };

	struct site site = outline_site(outline);
	const struct frame *frame = profile_frame(profile, site.frame);

	return (struct pane_target){ frame->dso, frame->function,
				     site_inlined_name(profile, site) };
}

static void open_pane(struct browser *browser, uint32_t key)
{
	struct screen *screen = &browser->screen;
	struct pane_target target = target_of(browser);

	if (key == 'f')
		panes_open_flame(browser_panes(browser), screen->app, browser->event, target);
	else if (!target.dso.n && !target.function.n)
		screen_say(screen,
			   browser->outline.sheet->has_functions
				   ? "no known function is under the cursor"
				   : "this needs a row of one function; sort by symbol (s)");
	else if (key == 'a')
		panes_open_annotation(browser_panes(browser), screen->app, browser->event, target);
	else
		panes_open_callers(browser_panes(browser), screen->app, browser->event, target);
}

static bool has_stacks(const struct browser *browser)
{
	const struct profile *profile = browser->source.profile;

	vector_each(event, &profile->events)
		if (event->has_stacks && !profile->counts_branches)
			return true;
	return false;
}

static bool refuse_without_stacks(struct browser *browser)
{
	if (has_stacks(browser))
		return false;
	screen_say(&browser->screen, "%s",
		   browser->source.profile->counts_branches
			   ? "branches have no call chains; start with --no-branch-stack"
			   : "there are no call chains; record with 'perf record -g'");
	return true;
}

static void fold(struct browser *browser, uint32_t key)
{
	struct outline *outline = &browser->outline;

	if (outline->rows.count && (key == 'E' || key == 'C') &&
	    (outline_has_chains(outline) || outline->table->nests.count))
		outline_fold_all(outline, key == 'E');
	else if (outline->rows.count &&
		 outline_mark(outline, outline_row(outline, outline->cursor)) != ' ')
		outline_toggle(outline, key == 'e');
	else if (outline->rows.count && key == TUI_ENTER)
		offer_menu(&browser->screen);
	else if (outline->rows.count && !refuse_without_stacks(browser))
		screen_say(&browser->screen, "call chains were turned off by -g none");
}

static void switch_setting(struct browser *browser, uint32_t key)
{
	struct sheet_settings *wanted = &browser->wanted;

	if (refuse_without_stacks(browser))
		return;
	if (key == 'o')
		wanted->order = wanted->order == ORDER_CALLER ? ORDER_CALLEE : ORDER_CALLER;
	else if (key == 'c')
		wanted->children = !wanted->children;
	else
		wanted->inlines = !wanted->inlines;
}

static void go_back(struct report_screen *own, uint32_t key)
{
	struct browser *browser = &own->browser;

	if (key == TUI_LEFT && own->view.shift)
		own->view.shift -= SHIFT_STEP;
	else if (!browser_zoom_out(browser) && browser->filter.text)
		set_filter(&browser->screen, "");
}

/** The keys that need a sheet with samples. */
static bool press_on_table(struct report_screen *own, uint32_t key)
{
	struct browser *browser = &own->browser;
	struct screen *screen = &browser->screen;

	switch (key) {
	case TUI_ENTER:
	case '+':
	case 'e':
	case 'E':
	case 'C':
		fold(browser, key);
		break;
	case 'a':
	case 'b':
	case 'f':
	case 'P':
		if (!browser_is_settled(browser))
			own->waiting_key = key;
		else if (key == 'P')
			browser_print(browser);
		else
			open_pane(browser, key);
		break;
	case 'd':
		browser_zoom_dso(browser);
		break;
	case 't':
		browser_zoom_task(browser);
		break;
	case 'k':
		browser_zoom_kernel(browser);
		break;
	case 'o':
	case 'c':
	case 'I':
		switch_setting(browser, key);
		break;
	case TUI_ESCAPE:
	case TUI_LEFT:
		go_back(own, key);
		break;
	case TUI_RIGHT:
		own->view.shift += own->view.overhang > 0 ? SHIFT_STEP : 0;
		break;
	case TUI_TAB:
	case TUI_BACK_TAB:
		if (browser->outline.sheet->report.tables.count == 1)
			screen_say(screen, "there is no other event");
		else
			browser_step_event(browser, key == TUI_TAB ? 1 : -1);
		break;
	case '/':
		screen_ask(screen, "Filter:", "", set_filter);
		break;
	case 'L':
		screen_ask(screen, "Percent limit:", "", set_limit);
		break;
	case 's':
		screen_ask(screen, "Sort by (such as pid,symbol or +srcline):", "", set_sort);
		break;
	case 'V':
		own->view = (struct browser_view){ .full_names = !own->view.full_names };
		break;
	case 'm':
		offer_menu(screen);
		break;
	default:
		return outline_move(&browser->outline, key);
	}
	return true;
}

static bool press(struct screen *screen, uint32_t key)
{
	struct report_screen *own = (struct report_screen *)screen;
	struct browser *browser = &own->browser;

	own->waiting_key = 0;
	if (key == 'i' && browser->source.header)
		help_show_text(screen, "Header", browser->source.header);
	else if (key == 'i')
		screen_say(screen, "a stored profile or a sum of inputs has no header");
	else if (!browser->outline.table || !press_on_table(own, key))
		return false;
	browser_advance(browser);
	return true;
}

static void press_waiting_key(struct browser *browser)
{
	uint32_t key = ((struct report_screen *)browser)->waiting_key;

	if (key)
		press(&browser->screen, key);
}

static void draw(struct screen *screen, struct canvas *canvas)
{
	struct report_screen *own = (struct report_screen *)screen;

	browser_view_draw(&own->view, &own->browser, canvas);
	// A taller window, or the answer to a prompt, can bring open rows into sight.
	browser_advance(&own->browser);
}

static void fini(struct screen *screen)
{
	browser_fini((struct browser *)screen);
	free(screen);
}

static const struct screen_type type = {
	.name = "Report",
	.hint = "Enter open  a annotate  b callers  f flame  / filter  s sort",
	.keys = keys,
	.draw = draw,
	.press = press,
	.fini = fini,
};

void report_screen_open(struct app *app, const struct report_source *source)
{
	struct report_screen *own = xcalloc(1, sizeof(*own));

	own->browser = (struct browser){ .screen.type = &type,
					 .source = *source,
					 .settled = press_waiting_key,
					 .filter.percent_limit = source->percent_limit };
	screen_push(app, &own->browser.screen);
	browser_advance(&own->browser);
}
