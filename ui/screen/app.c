#include "ui/screen/app.h"

#include <sys/param.h>

#include "ui/screen/help.h"
#include "ui/screen/jobs.h"

struct app {
	VECTOR(struct screen *) open, closed;  // the closed ones wait for their jobs
	struct jobs jobs;
	struct diagnostics *diagnostics;
	struct text message;
	struct error *error;
};

struct app *app_new(struct diagnostics *diagnostics)
{
	struct app *app = xcalloc(1, sizeof(*app));

	app->diagnostics = diagnostics;
	jobs_init(&app->jobs);
	return app;
}

/** Does what cannot be done while a screen's own code is running. */
static void settle(struct app *app)
{
	if (!app->jobs.is_running)
		diagnostics_begin_stage(app->diagnostics, NULL, 0);
	jobs_start_next(&app->jobs);
	while (app->closed.count && !jobs_belong_to(&app->jobs, app->closed.items[0])) {
		struct screen *screen = app->closed.items[0];

		memmove(app->closed.items, app->closed.items + 1,
			--app->closed.count * vector_item_size(&app->closed));
		screen->type->fini(screen);
	}
}

static void close_down_to(struct app *app, size_t count)
{
	while (app->open.count > count) {
		struct screen *screen = vector_pop(&app->open);

		jobs_cancel(&app->jobs, screen);
		vector_push(&app->closed, screen);
	}
}

void app_free(struct app *app)
{
	close_down_to(app, 0);
	app_finish_job(app);
	jobs_fini(&app->jobs);
	vector_fini(&app->open);
	vector_fini(&app->closed);
	text_fini(&app->message);
	error_free(app->error);
	free(app);
}

/** The number of open screens if @screen is not one of them. */
static size_t depth_of(const struct screen *screen)
{
	size_t depth = 0;

	while (depth < screen->app->open.count && screen->app->open.items[depth] != screen)
		depth++;
	return depth;
}

void screen_push(struct app *app, struct screen *screen)
{
	screen->app = app;
	vector_push(&app->open, screen);
}

void screen_pop(struct screen *screen)
{
	close_down_to(screen->app, depth_of(screen));
}

void screen_fail(struct screen *screen, struct error *error)
{
	screen->app->error = error_first(screen->app->error, error);
	close_down_to(screen->app, 0);
}

void screen_say(struct screen *screen, const char *format, ...)
{
	va_list args;

	screen->app->message.count = 0;
	va_start(args, format);
	text_vprintf(&screen->app->message, format, args);
	va_end(args);
}

void screen_start_job(struct screen *screen, struct job job)
{
	struct app *app = screen->app;
	bool is_open = depth_of(screen) < app->open.count;

	vector_push(&app->jobs.queue, (struct queued_job){ job, screen, is_open });
}

static void press_common(struct app *app, struct screen *screen, uint32_t key)
{
	if (key == 'q' || ((key == TUI_ESCAPE || key == TUI_LEFT) && app->open.count > 1))
		screen_pop(screen);
	else if (key == '?' || key == 'h' || key == TUI_F1)
		help_show_keys(screen);
	else if (key == 'W')
		help_show_warnings(screen, app->diagnostics);
	else if (key == TUI_ESCAPE || key_is_printable(key))
		screen_say(screen, "Press ? for the keys, or q to leave.");
}

void app_press(struct app *app, uint32_t key)
{
	app->message.count = 0;
	if (key == TUI_CONTROL('C'))
		close_down_to(app, 0);
	if (app_is_open(app)) {
		struct screen *screen = vector_last(&app->open);

		if (!screen->type->press(screen, key))
			press_common(app, screen, key);
	}
	settle(app);
}

static void add_progress(const struct app *app, struct text *text)
{
	const char *stage = app->diagnostics->stage;
	uint64_t done = app->diagnostics->done, total = app->diagnostics->total;

	text_printf(text, "%s…", app->jobs.running.label);
	if (stage)
		text_printf(text, " %s", stage);
	if (total)
		text_printf(text, " %u%%", (unsigned)(min_u64(done, total) * 100 / total));
}

static void add_warning_count(struct diagnostics *diagnostics, struct text *text)
{
	pthread_mutex_lock(&diagnostics->lock);

	size_t count = diagnostics->warnings.count;

	pthread_mutex_unlock(&diagnostics->lock);
	if (count)
		text_printf(text, "W: %zu warning%s", count, text_plural(count));
}

static void draw_bottom_line(struct app *app, struct canvas *canvas, const char *hint)
{
	AUTO(text_fini) struct text note = { 0 };
	int y = canvas->height - 1;

	if (app->jobs.is_running)
		add_progress(app, &note);
	else if (!app->message.count)
		add_warning_count(app->diagnostics, &note);

	int x = MAX(canvas->width - canvas_columns(text_string(&note)), 0);
	int room = note.count ? x - 2 : x;

	if (app->message.count)
		canvas_field(canvas, 0, y, room, STYLE_BOLD, text_string(&app->message));
	else
		canvas_field(canvas, 0, y, room, STYLE_DIM, hint ?: "");
	canvas_text(canvas, x, y, STYLE_WARNING, text_string(&note));
}

void app_draw(struct app *app, struct canvas *canvas)
{
	settle(app);
	if (!app_is_open(app))
		return;

	struct canvas body = canvas_rows(canvas, 0, canvas->height - 1);
	struct screen **screens = app->open.items;
	size_t depth = app->open.count - 1;

	while (depth && screens[depth]->type->is_overlay)
		depth--;
	screens[depth]->type->draw(screens[depth], &body);
	draw_bottom_line(app, canvas, vector_last(&app->open)->type->hint);
	while (++depth < app->open.count)
		screens[depth]->type->draw(screens[depth], canvas);
}

bool app_is_open(const struct app *app)
{
	return app->open.count;
}

bool app_is_busy(const struct app *app)
{
	return app->jobs.queue.count;
}

int app_job_fd(const struct app *app)
{
	return app->jobs.ended_fd;
}

void app_finish_job(struct app *app)
{
	settle(app);
	jobs_finish(&app->jobs);
	settle(app);
}

struct error *app_take_error(struct app *app)
{
	struct error *error = app->error;

	app->error = NULL;
	return error;
}
