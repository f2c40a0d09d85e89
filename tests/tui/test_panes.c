/** The flame graph and the callers of random stacks, driven without a terminal. */
#include "tests/support/canvas_dump.h"
#include "tests/support/unit.h"
#include "ui/screen/app.h"
#include "ui/tui/pane_data.h"

enum {
	FUNCTIONS = 12,
	STACKS = 300
};

struct scene {
	struct profile profile;
	struct selection selection;
	struct panes *panes;
	struct pane_target target;
};

static int make_scene(void **state)
{
	struct scene *scene = *state = xcalloc(1, sizeof(*scene));
	struct profile *profile = &scene->profile;
	struct random random = { 1 };
	frame_id frames[FUNCTIONS];
	static const struct filter filter;

	profile_init(profile);
	profile_add_event(profile, (struct profile_event){ .name = "a", .unit = "count" });
	profile_add_event(profile, (struct profile_event){ .name = "b", .unit = "count" });
	scene->target.dso =
		profile_add_dso(profile, (struct profile_dso){ .name = "app", .path = "/app" });
	for (int i = 0; i < FUNCTIONS; i++) {
		AUTO_FREE char *name = xasprintf("計算\x1b<%0*d>", i * i + 1, i);

		scene->target.function = profile_add_function(
			profile, (struct function){ name, scene->target.dso, .start = i });
		frames[i] = profile_add_frame(profile,
					      (struct frame){ .offset = i,
							      .dso = scene->target.dso,
							      .function = scene->target.function });
	}
	for (int i = 0; i < STACKS; i++) {
		struct entry entry = { .event = i % 8 == 0,
				       .weight = { 1, 1 + random_below(&random, 99) } };

		for (uint64_t depth = 1 + random_below(&random, 30); depth; depth--) {
			entry.leaf =
				frames[random_below(&random, 1 + random_below(&random, FUNCTIONS))];
			entry.stack = profile_add_call(profile, entry.stack, entry.leaf);
		}
		profile_add_entry(profile, entry);
	}
	selection_init(&scene->selection, profile,
		       &(struct selection_options){ .filter = &filter });
	scene->panes = panes_new(&(struct panes_input){ profile, &scene->selection, .jobs = 1 });
	return 0;
}

static int free_scene(void **state)
{
	struct scene *scene = *state;

	panes_free(scene->panes);
	selection_fini(&scene->selection);
	profile_fini(&scene->profile);
	free(scene);
	return 0;
}

static void every_frame_is_reached_by_zooming_into_its_parent(void **state)
{
	const struct scene *scene = *state;
	const struct flame_tree *tree = panes_flame(scene->panes, 0, ORDER_CALLER);
	size_t reached = 1;

	for (uint32_t zoom = 0; zoom < tree->layout.boxes.count; zoom++) {
		struct flame_window window = { tree, zoom, 10 };
		int x = 0;

		for (uint32_t frame = flame_window_child(&window, zoom, zoom + 1), last = zoom;
		     frame != last; frame = flame_window_beside(&window, frame, true), reached++) {
			struct flame_span span = flame_window_span(&window, frame);

			assert_int_equal(tree->parent[frame], zoom);
			assert_int_equal(flame_window_beside(&window, frame, false),
					 last == zoom ? frame : last);
			assert_int_equal(span.x, x);
			x += span.width;
			last = frame;
		}
		assert_true(x <= window.width);
	}
	assert_int_equal(reached, tree->layout.boxes.count);
	assert_ptr_equal(tree, panes_flame(scene->panes, 0, ORDER_CALLER));
}

/** @title heads the screen that @open opens. */
static void press_at_random(const struct scene *scene, __typeof__(panes_open_flame) *open,
			    const char *title)
{
	static const uint32_t keys[] = { TUI_UP,    TUI_UP,	 TUI_DOWN,	TUI_DOWN,
					 TUI_RIGHT, TUI_ENTER,	 TUI_TAB,	TUI_HOME,
					 TUI_END,   TUI_PAGE_UP, TUI_PAGE_DOWN, 'i' };
	AUTO(diagnostics_fini) struct diagnostics diagnostics;
	AUTO(canvas_fini) struct canvas canvas = { 0 };
	AUTO(text_fini) struct text shown = { 0 };
	struct random random = { 2 };

	diagnostics_init(&diagnostics);

	struct app *app = app_new(&diagnostics);

	open(scene->panes, app, 0, scene->target);
	for (int i = 0; i < 600; i++) {
		bool has_cursor = false;

		while (app_is_busy(app))
			app_finish_job(app);
		canvas_reset(&canvas, (int)random_below(&random, 100),
			     (int)random_below(&random, 30));
		app_draw(app, &canvas);
		shown.count = 0;
		canvas_dump(&canvas, &shown);
		for (int cell = 0; cell < canvas.width * canvas.height; cell++)
			has_cursor |= canvas.cells[cell].style == STYLE_SELECTED;
		assert_true(has_cursor || !canvas.width || canvas.height < 8);
		assert_true(strstr(text_string(&shown), title) || canvas.width < 50 ||
			    canvas.height < 2);
		assert_null(strchr(text_string(&shown), '\x1b'));
		app_press(app, keys[random_below(&random, ARRAY_LEN(keys))]);
	}
	app_free(app);
}

static void the_cursor_stays_in_sight_at_any_size(void **state)
{
	press_at_random(*state, panes_open_flame, "lame graph");
	press_at_random(*state, panes_open_callers, "Callers and callees");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_frame_is_reached_by_zooming_into_its_parent),
		cmocka_unit_test(the_cursor_stays_in_sight_at_any_size),
	};

	return cmocka_run_group_tests(tests, make_scene, free_scene);
}
