/** screen_choose(): a list in a box, in the middle of the screen. */
#include <sys/param.h>

#include "ui/screen/screen.h"
#include "ui/screen/scroll.h"
#include "util/base/arena.h"

struct menu {
	struct screen screen, *asker;
	void (*answer)(struct screen *screen, size_t item);
	const char *title;
	struct string_vector items;
	int widest;
	struct scroll scroll;
	struct arena arena;
};

/** A row of the box, with @width columns between its sides. */
static void draw_row(struct canvas *canvas, int x, int y, int width, const uint32_t parts[3])
{
	canvas_fill(canvas, x, y, 1, STYLE_PLAIN, parts[0]);
	canvas_fill(canvas, x + 1, y, width, STYLE_PLAIN, parts[1]);
	canvas_fill(canvas, x + 1 + width, y, 1, STYLE_PLAIN, parts[2]);
}

static void draw(struct screen *screen, struct canvas *canvas)
{
	struct menu *menu = (struct menu *)screen;
	int width = MAX(MIN(menu->widest, canvas->width - 4), 1);
	int height = MAX(MIN((int)menu->items.count, canvas->height - 3), 1);
	int x = (canvas->width - width - 4) / 2, y = (canvas->height - height - 3) / 2;

	scroll_fit(&menu->scroll, menu->items.count, height);
	draw_row(canvas, x, y, width + 2, U"┌─┐");
	canvas_field(canvas, x + 2, y, MIN(canvas_columns(menu->title), width), STYLE_BOLD,
		     menu->title);

	size_t item = menu->scroll.top;

	for (int row = 0; row < height && item < menu->items.count; row++, item++) {
		draw_row(canvas, x, ++y, width + 2, U"│ │");
		canvas_field(canvas, x + 2, y, width, STYLE_PLAIN, menu->items.items[item]);
		if (item == menu->scroll.cursor)
			canvas_restyle(canvas, x + 1, y, width + 2, STYLE_SELECTED);
	}
	draw_row(canvas, x, y + 1, width + 2, U"└─┘");
	if (item < menu->items.count)
		canvas_text(canvas, x + 2, y + 1, STYLE_PLAIN, "↓");
}

static bool press(struct screen *screen, uint32_t key)
{
	struct menu *menu = (struct menu *)screen;

	if (key == TUI_ENTER || key == TUI_RIGHT) {
		screen_pop(screen);
		if (menu->scroll.cursor < menu->items.count)
			menu->answer(menu->asker, menu->scroll.cursor);
	} else if (key == TUI_ESCAPE || key == TUI_LEFT || key == 'q') {
		screen_pop(screen);
	} else {
		scroll_press(&menu->scroll, menu->items.count, key);
	}
	return true;
}

static void fini(struct screen *screen)
{
	struct menu *menu = (struct menu *)screen;

	vector_fini(&menu->items);
	arena_fini(&menu->arena);
	free(menu);
}

static const struct screen_type menu_type = {
	.hint = "Enter chooses; Esc goes back",
	.is_overlay = true,
	.draw = draw,
	.press = press,
	.fini = fini,
};

void screen_choose(struct screen *screen, const char *title, const char *const *items, size_t count,
		   size_t selected, void (*answer)(struct screen *screen, size_t item))
{
	struct menu *menu = xmalloc(sizeof(*menu));

	*menu = (struct menu){ .screen.type = &menu_type, .asker = screen, .answer = answer };
	menu->title = arena_printf(&menu->arena, " %s ", title);
	menu->widest = canvas_columns(menu->title);
	for (size_t i = 0; i < count; i++) {
		vector_push(&menu->items, arena_strdup(&menu->arena, items[i]));
		menu->widest = MAX(menu->widest, canvas_columns(items[i]));
	}
	scroll_jump(&menu->scroll, selected);
	screen_push(screen->app, &menu->screen);
}
