#include <semaphore.h>

#include "tests/support/canvas_dump.h"
#include "tests/support/unit.h"
#include "ui/screen/app.h"
#include "ui/screen/scroll.h"

static void assert_shows(const struct canvas *canvas, const char *wanted)
{
	AUTO(text_fini) struct text text = { 0 };

	canvas_dump(canvas, &text);
	if (!strstr(text_string(&text), wanted))
		assert_string_equal(text_string(&text), wanted);
}

static void text_is_clipped_by_columns_and_stays_text(void **state)
{
	AUTO(canvas_fini) struct canvas canvas = { 0 };

	canvas_reset(&canvas, 9, 5);
	assert_int_equal(canvas_text(&canvas, 0, 0, STYLE_PLAIN, "日本語日本"), 10);
	canvas_text(&canvas, -1, 1, STYLE_PLAIN, "日e\u0301x");
	canvas_text(&canvas, 0, 2, STYLE_PLAIN, "\033[\xff");
	canvas_field(&canvas, 0, 3, 4, STYLE_PLAIN, "日本語");
	canvas_text(&canvas, 0, 4, STYLE_PLAIN, "日本語");
	canvas_text(&canvas, 1, 4, STYLE_PLAIN, "ab");
	assert_shows(&canvas, "日本語日\n e\u0301x\n\\x1b[\\xff\n日…\n ab 語\n");
}

static void every_row_keeps_its_width_whatever_is_drawn(void **state)
{
	static const char *const words[] = { "a", "日本", "e\u0301", "\u0301", "x語y", "\t" };
	AUTO(canvas_fini) struct canvas canvas = { 0 };
	AUTO(text_fini) struct text row = { 0 };
	struct random random = { 1 };

	canvas_reset(&canvas, 8, 1);
	for (int i = 0; i < 2000; i++) {
		canvas_field(&canvas, (int)random_below(&random, 14) - 4, 0,
			     random_below(&random, 6), STYLE_PLAIN,
			     words[random_below(&random, ARRAY_LEN(words))]);
		canvas_text(&canvas, 7, 0, STYLE_PLAIN, "|");
		row.count = 0;
		canvas_dump(&canvas, &row);
		assert_int_equal(text_columns(row.items, row.count - 1), 8);
	}
}

static void the_cursor_stays_in_the_list_and_in_sight(void **state)
{
	static const uint32_t keys[] = { TUI_UP, 'j', TUI_PAGE_UP, ' ', TUI_HOME, TUI_END };
	struct random random = { 2 };
	struct scroll scroll = { 0 };

	for (int i = 0; i < 2000; i++) {
		size_t count = 1 + random_below(&random, 40);
		int height = 1 + random_below(&random, 12);

		assert_true(scroll_press(&scroll, count, keys[random_below(&random, 6)]));
		scroll_fit(&scroll, count, height);
		assert_in_range(scroll.cursor, 0, count - 1);
		assert_in_range(scroll.cursor, scroll.top, scroll.top + height - 1);
	}
	scroll_jump(&scroll, 500);
	scroll_fit(&scroll, 1000, 10);
	assert_int_equal(scroll.top, 495);
	scroll_press(&scroll, 1000, TUI_PAGE_DOWN);
	assert_int_equal(scroll.cursor, 510);
}

/** A screen that logs what happens to it. Its jobs wait for the test. */
struct probe {
	struct screen screen;
	struct diagnostics diagnostics;
	struct text log;
	sem_t may_finish;
};

static void run(void *context)
{
	sem_wait(&((struct probe *)context)->may_finish);
}

static void done(void *context, bool is_wanted)
{
	text_add(&((struct probe *)context)->log, is_wanted ? "done " : "dropped ");
}

static void typed(struct screen *screen, const char *text)
{
	screen_say(screen, "<%s>", text);
}

static void chosen(struct screen *screen, size_t item)
{
	screen_say(screen, "item %zu", item);
}

static void draw(struct screen *screen, struct canvas *canvas)
{
	canvas_text(canvas, 0, 0, STYLE_PLAIN, "the probe");
}

static bool press(struct screen *screen, uint32_t key)
{
	if (key == 'r')
		screen_start_job(screen, (struct job){ "working", run, done, screen });
	else if (key == '/')
		screen_ask(screen, "Name:", "old 日本", typed);
	else if (key == 'm')
		screen_choose(screen, "Pick", (const char *[]){ "one", "two", "three" }, 3, 1,
			      chosen);
	else
		return false;
	return true;
}

static void fini(struct screen *screen)
{
	text_add(&((struct probe *)screen)->log, "freed");
}

static const struct screen_type probe_type = {
	.name = "probe",
	.hint = "a hint",
	.keys = (const struct key_help[]){ { "r", "run a job" }, { 0 } },
	.draw = draw,
	.press = press,
	.fini = fini,
};

static int open_probe(void **state)
{
	struct probe *probe = *state = xcalloc(1, sizeof(*probe));

	probe->screen.type = &probe_type;
	sem_init(&probe->may_finish, 0, 0);
	diagnostics_init(&probe->diagnostics);
	screen_push(app_new(&probe->diagnostics), &probe->screen);
	return 0;
}

static int close_probe(void **state)
{
	struct probe *probe = *state;

	app_free(probe->screen.app);
	diagnostics_fini(&probe->diagnostics);
	text_fini(&probe->log);
	free(probe);
	return 0;
}

/** Presses @keys, and draws at every small size before looking at the largest. */
static void expect(struct probe *probe, const uint32_t *keys, const char *wanted)
{
	AUTO(canvas_fini) struct canvas canvas = { 0 };

	for (; *keys; keys++)
		app_press(probe->screen.app, *keys);
	for (int size = 0; size <= 30; size++) {
		canvas_reset(&canvas, size, size / 5);
		app_draw(probe->screen.app, &canvas);
	}
	assert_shows(&canvas, wanted);
}

static void a_prompt_edits_as_a_shell_does(void **state)
{
	expect(*state, U"/", "Name: old 日本\n");
	expect(*state, (uint32_t[]){ TUI_BACKSPACE, TUI_HOME, TUI_DELETE, 'q', '\n', 0 },
	       "<qld 日>");
	expect(*state, U"/\x17語\n", "<old 語>");
	expect(*state, U"/\x02\x15\n", "<本>");
	expect(*state, U"/ and a line longer than the screen", "longer than the screen\n");
	expect(*state, U"\033", "a hint");
}

static void a_menu_answers_only_on_enter(void **state)
{
	expect(*state, U"m", "│ three  │");
	expect(*state, U"j\n", "item 2");
	expect(*state, U"mq", "a hint");
}

static void help_and_warnings_wrap_and_scroll(void **state)
{
	struct probe *probe = *state;

	expect(probe, U"?", "r                run a job");
	expect(probe, (uint32_t[]){ TUI_END, 0 }, "Ctrl-C");
	WARN(&probe->diagnostics, "no-samples/stored", 1, .input = "a file whose name is long");
	expect(probe, U"q", "W: 1 warning\n");
	expect(probe, U"W", " *  a file whose name is long\n    has no samples\n");
	expect(probe, U"\033\033", "the probe");
}

static void keys_are_answered_while_a_job_runs(void **state)
{
	struct probe *probe = *state;

	expect(probe, U"r", "working…");
	expect(probe, U"m\n", "item 1");
	sem_post(&probe->may_finish);
	app_finish_job(probe->screen.app);
	assert_false(app_is_busy(probe->screen.app));
	assert_string_equal(text_string(&probe->log), "done ");
}

static void a_closed_screen_outlives_its_jobs(void **state)
{
	struct probe *probe = *state;

	expect(probe, U"rrq", "");
	assert_false(app_is_open(probe->screen.app));
	assert_string_equal(text_string(&probe->log), "");
	sem_post(&probe->may_finish);
	app_finish_job(probe->screen.app);
	assert_string_equal(text_string(&probe->log), "dropped dropped freed");
}

#define with_probe(test) cmocka_unit_test_setup_teardown(test, open_probe, close_probe)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_clipped_by_columns_and_stays_text),
		cmocka_unit_test(every_row_keeps_its_width_whatever_is_drawn),
		cmocka_unit_test(the_cursor_stays_in_the_list_and_in_sight),
		with_probe(a_prompt_edits_as_a_shell_does),
		with_probe(a_menu_answers_only_on_enter),
		with_probe(help_and_warnings_wrap_and_scroll),
		with_probe(keys_are_answered_while_a_job_runs),
		with_probe(a_closed_screen_outlives_its_jobs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
