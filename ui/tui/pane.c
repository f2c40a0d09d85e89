#include "ui/tui/pane.h"

#include <sys/param.h>

#include "ui/write/short_name.h"

static void run(void *context)
{
	struct pane *pane = context;

	pane->work(pane);
}

static void done(void *context, bool is_wanted)
{
	struct pane *pane = context;

	pane->is_working = false;
	if (is_wanted)
		pane->show(pane);
}

void pane_work(struct pane *pane, const char *label, void (*work)(struct pane *pane),
	       void (*show)(struct pane *pane))
{
	pane->is_working = true;
	pane->work = work;
	pane->show = show;
	screen_start_job(&pane->screen, (struct job){ label, run, done, pane });
}

bool pane_ignores(uint32_t key)
{
	return key != 'q' && key != TUI_ESCAPE && key != TUI_LEFT && key != '?' && key != 'h' &&
	       key != TUI_F1 && key != 'W';
}

bool pane_next_event(struct pane *pane)
{
	uint32_t old = pane->event;

	pane->event = panes_next_event(pane->panes, old);
	if (pane->event == old)
		screen_say(&pane->screen, "No other event has samples");
	return pane->event != old;
}

double pane_percent(const struct pane *pane, uint64_t period)
{
	return flame_percent(period, pane->panes->input.selection->totals.items[pane->event]);
}

void pane_draw_title(const struct pane *pane, struct canvas *canvas, const char *what,
		     const char *name, const char *figures)
{
	AUTO(text_fini) struct text scratch = { 0 };
	AUTO_FREE char *left = xasprintf("%s%s", what, short_name(name, &scratch));
	AUTO_FREE char *right = xasprintf(
		"  %s%s", figures, pane->panes->input.profile->events.items[pane->event].name);
	int width = MIN(canvas_columns(right), canvas->width / 2);

	canvas_field(canvas, 0, 0, canvas->width - width, STYLE_BAR, left);
	canvas_field(canvas, canvas->width - width, 0, width, STYLE_BAR, right);
}

void pane_draw_wrapped(struct canvas canvas, enum style style, const char *text)
{
	AUTO(text_fini) struct text visible = { 0 };
	AUTO(text_fini) struct text line = { 0 };

	text_add_visible(&visible, text);
	text = text_string(&visible);
	for (int y = 0; y < canvas.height && *text; y++, text += line.count) {
		line.count = 0;
		text_add(&line, text);
		if (y + 1 < canvas.height)
			text_clip(&line, 0, canvas.width);

		// A break at a space reads better, unless it wastes much of the row.
		const char *space = strrchr(text_string(&line), ' ');

		if (text[line.count] && space && (size_t)(space - line.items) > line.count * 3 / 4)
			line.count = space + 1 - line.items;
		canvas_field(&canvas, 0, y, canvas.width, style, text_string(&line));
	}
}
