#include "ui/tui/browser_zoom.h"

static void leave_task(struct zoom *zoom)
{
	*zoom = (struct zoom){ .dso = zoom->dso, .kernel = zoom->kernel };
}

void browser_zoom_dso(struct browser *browser)
{
	const struct outline *outline = &browser->outline;
	const struct profile *profile = browser->source.profile;
	struct zoom *zoom = &browser->wanted.zoom;
	frame_id frame = outline->rows.count ? outline_site(outline).frame : (frame_id){ 0 };
	const struct profile_dso *dso = frame_dso(profile, profile_frame(profile, frame));

	if (zoom->dso) {
		zoom->dso = NULL;
	} else if (frame.n) {
		zoom->dso = outline->sheet->options.naming.full_paths ? dso->path : dso->name;
		browser->task_zoom_is_latest = false;
	} else {
		screen_say(&browser->screen,
			   "this needs a row of one DSO; sort by dso or symbol (s)");
	}
}

void browser_zoom_kernel(struct browser *browser)
{
	struct zoom *zoom = &browser->wanted.zoom;

	zoom->kernel = !zoom->kernel;
	zoom->dso = NULL;
	browser->task_zoom_is_latest = false;
}

static bool enter_task(const struct outline *outline, struct zoom *zoom)
{
	// The narrowest first. As in perf, the key called pid is a thread.
	static const struct {
		const char *key, *label;
	} tasks[] = { { "pid", "tid" }, { "tid", "tid" }, { "tgid", "pid" }, { "comm", "comm" } };

	for (size_t i = 0; outline->rows.count && i < ARRAY_LEN(tasks); i++) {
		const struct cell *cell =
			sheet_cell(outline->sheet, outline->table,
				   outline_row(outline, outline->cursor), tasks[i].key);

		if (!cell)
			continue;
		zoom->task_label = tasks[i].label;
		zoom->task_name = cell->text;
		zoom->task_id = (int32_t)cell->number;
		return true;
	}
	return false;
}

void browser_zoom_task(struct browser *browser)
{
	struct zoom *zoom = &browser->wanted.zoom;

	if (zoom->task_label)
		leave_task(zoom);
	else if (enter_task(&browser->outline, zoom))
		browser->task_zoom_is_latest = true;
	else
		screen_say(&browser->screen,
			   "this needs a row of one thread; sort by comm or pid (s)");
}

bool browser_zoom_out(struct browser *browser)
{
	struct zoom *zoom = &browser->wanted.zoom;
	bool is_in_code = zoom->dso || zoom->kernel;

	if (zoom->task_label && (browser->task_zoom_is_latest || !is_in_code))
		leave_task(zoom);
	else if (zoom->dso)
		zoom->dso = NULL;
	else if (zoom->kernel)
		zoom->kernel = false;
	else
		return false;
	return true;
}
