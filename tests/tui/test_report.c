#include "tests/support/canvas_dump.h"
#include "tests/support/unit.h"
#include "ui/screen/app.h"
#include "ui/tui/report_screen.h"

struct fixture {
	struct profile profile;
	struct diagnostics diagnostics;
	struct app *app;
	struct text shown;
	unsigned sheets_planned;
};

/** Each letter of @calls is a function, the outermost first. Capitals are in a library. */
static void add_sample(struct profile *profile, const char *calls, uint64_t period)
{
	struct entry entry = { .weight = { 1, period } };

	for (; *calls; calls++) {
		const char *file = *calls < 'a' ? "lib" : "app";
		dso_id dso = profile_add_dso(profile,
					     (struct profile_dso){ .name = file, .path = file });
		function_id function = profile_add_function(
			profile, (struct function){ .name = (char[]){ *calls, 0 }, .dso = dso });

		entry.leaf = profile_add_frame(profile,
					       (struct frame){ .dso = dso,
							       .function = function,
							       .cpumode = PERF_RECORD_MISC_USER });
		entry.stack = profile_add_call(profile, entry.stack, entry.leaf);
	}
	entry.labels = profile_add_label_set(profile, &(uint64_t){ 0 });
	profile_add_entry(profile, entry);
}

static struct error *load(void *context, struct sheet_settings *settings)
{
	struct profile *profile = &((struct fixture *)context)->profile;

	profile_add_event(profile, (struct profile_event){ .name = "cycles", .has_stacks = true });
	add_sample(profile, "mpx", 50);
	add_sample(profile, "mqx", 20);
	add_sample(profile, "mqZ", 2900);
	add_sample(profile, "mqqq", 7030);
	*settings = (struct sheet_settings){ .children = true };
	return NULL;
}

static struct error *plan(void *context, struct sheet *sheet)
{
	struct fixture *fixture = context;
	const struct sheet_settings *settings = &sheet->settings;
	static const struct filter everything;

	fixture->sheets_planned++;
	selection_init(&sheet->selection, &fixture->profile,
		       &(struct selection_options){ .filter = &everything });
	sheet->options = (struct report_options){
		.graph = { .order = settings->order, .threshold_percent = 1 },
		.children = settings->children,
		.jobs = 1,
	};
	return layout_parse(&sheet->layout,
			    &(struct layout_options){ .default_keys = "symbol",
						      .sort = settings->sort,
						      .children = settings->children });
}

static const char *draw(struct fixture *fixture, int width, int height)
{
	AUTO(canvas_fini) struct canvas canvas = { 0 };

	canvas_reset(&canvas, width, height);
	app_draw(fixture->app, &canvas);
	fixture->shown.count = 0;
	canvas_dump(&canvas, &fixture->shown);
	return text_string(&fixture->shown);
}

static void press_hastily(struct fixture *fixture, const char *keys)
{
	while (*keys)
		app_press(fixture->app, *keys++);
}

static void finish_jobs(struct fixture *fixture)
{
	for (draw(fixture, 80, 24); app_is_busy(fixture->app);)
		app_finish_job(fixture->app);
}

static void press(struct fixture *fixture, const char *keys)
{
	for (; *keys; keys++) {
		app_press(fixture->app, *keys);
		finish_jobs(fixture);
	}
}

static void assert_shows(struct fixture *fixture, const char *part)
{
	if (!strstr(draw(fixture, 80, 24), part))
		assert_string_equal(text_string(&fixture->shown), part);
}

static int set_up(void **state)
{
	struct fixture *fixture = *state = xcalloc(1, sizeof(*fixture));

	profile_init(&fixture->profile);
	diagnostics_init(&fixture->diagnostics);
	fixture->app = app_new(&fixture->diagnostics);
	report_screen_open(fixture->app, &(struct report_source){ .title = "test",
								  .profile = &fixture->profile,
								  .load = load,
								  .plan = plan,
								  .context = fixture });
	finish_jobs(fixture);
	return 0;
}

static int tear_down(void **state)
{
	AUTO_FREE struct fixture *fixture = *state;

	app_free(fixture->app);
	diagnostics_fini(&fixture->diagnostics);
	profile_fini(&fixture->profile);
	text_fini(&fixture->shown);
	return 0;
}

static void going_back_to_a_sheet_takes_no_job(void **state)
{
	struct fixture *fixture = *state;

	press(fixture, "c");
	press_hastily(fixture, "c");
	assert_shows(fixture, "children on");
	press(fixture, "cc/x\nL1\n");
	assert_int_equal(fixture->sheets_planned, 2);
}

static void only_the_last_change_is_worked_on(void **state)
{
	struct fixture *fixture = *state;

	press_hastily(fixture, "coIoc");
	assert_shows(fixture, "caller order, children on, inlines off");
	finish_jobs(fixture);
	assert_shows(fixture, "caller order, children on, inlines on");
	assert_int_equal(fixture->sheets_planned, 3);
}

static void the_cursor_stays_on_its_function(void **state)
{
	press(*state, "jj");
	assert_shows(*state, "row 3 of 5");
	press(*state, "c");
	assert_shows(*state, "row 2 of 3");
	press(*state, "sdso\n\n");
	assert_shows(*state, "-   29.00%  lib");
}

static void a_light_row_has_chains_unless_a_limit_hides_them(void **state)
{
	press(*state, "/x\noe");
	assert_shows(*state, "  - 0.70% x\n    - 0.50% p\n        m\n    - 0.20% q\n");
	press(*state, "L0.3\n");
	assert_shows(*state, "    - 0.50% p\n        m\n\n");
}

static void a_zoom_follows_the_frame_under_the_cursor(void **state)
{
	press(*state, "/q\ne");
	app_press(((struct fixture *)*state)->app, TUI_END);
	assert_shows(*state, "29.00% Z\n\n");
	press(*state, "d/\n");
	assert_shows(*state, "[dso lib] row 1 of 1");
}

static void a_deep_chain_moves_left_with_the_cursor(void **state)
{
	struct fixture *fixture = *state;
	char calls[64] = "";

	for (size_t depth = 0; depth < 60; depth++) {
		calls[depth] = 'r';
		add_sample(&fixture->profile, calls, 1000);
	}
	press(fixture, "I/r\ne");
	app_press(fixture->app, TUI_END);
	assert_shows(fixture, " 1.43% r\n");
}

static void any_keys_at_any_size_keep_the_report(void **state)
{
	static const uint32_t keys[] = { TUI_UP,  TUI_DOWN, TUI_DOWN,  TUI_PAGE_UP, TUI_PAGE_DOWN,
					 TUI_END, TUI_LEFT, TUI_RIGHT, TUI_TAB,	    '+',
					 'e',	  'E',	    'C',       'c',	    'o',
					 'I',	  'd',	    't',       'k',	    'V' };
	struct fixture *fixture = *state;
	struct random random = { 7 };

	for (int i = 0; i < 2000; i++) {
		app_press(fixture->app, keys[random_below(&random, ARRAY_LEN(keys))]);
		draw(fixture, (int)random_below(&random, 50), (int)random_below(&random, 12));
		if (!random_below(&random, 3))
			app_finish_job(fixture->app);
	}
	finish_jobs(fixture);
	press(fixture, "\033\033\033CV");
	assert_shows(fixture, "70.30%  [.] q");
}

#define ON_SCREEN(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_SCREEN(going_back_to_a_sheet_takes_no_job),
		ON_SCREEN(only_the_last_change_is_worked_on),
		ON_SCREEN(the_cursor_stays_on_its_function),
		ON_SCREEN(a_light_row_has_chains_unless_a_limit_hides_them),
		ON_SCREEN(a_zoom_follows_the_frame_under_the_cursor),
		ON_SCREEN(a_deep_chain_moves_left_with_the_cursor),
		ON_SCREEN(any_keys_at_any_size_keep_the_report),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
