/** screen_ask(): a line of text, edited on the bottom line with the keys of a shell. */
#include <sys/param.h>
#include <unistr.h>

#include "ui/screen/screen.h"

struct prompt {
	struct screen screen, *asker;
	void (*answer)(struct screen *screen, const char *text);
	char *question;
	struct u32_vector characters;
	size_t cursor;
};

/** The characters from @first up to @end as UTF-8, which the caller frees. */
static char *encode(const struct prompt *prompt, size_t first, size_t end)
{
	struct text text = { 0 };

	for (size_t i = first; i < end; i++) {
		uint8_t bytes[4];

		text_add_bytes(&text, bytes,
			       u8_uctomb(bytes, prompt->characters.items[i], sizeof(bytes)));
	}
	return text_release(&text);
}

static void draw(struct screen *screen, struct canvas *canvas)
{
	const struct prompt *prompt = (struct prompt *)screen;
	size_t count = prompt->characters.count, next = MIN(prompt->cursor + 1, count);
	AUTO_FREE char *before = encode(prompt, 0, prompt->cursor);
	AUTO_FREE char *under = encode(prompt, prompt->cursor, next);
	AUTO_FREE char *after = encode(prompt, next, count);
	int y = canvas->height - 1;
	// A long line slides left, to leave room for a wide character under the cursor.
	int x = MIN(canvas->width - canvas_columns(prompt->question) - canvas_columns(before) - 2,
		    0);

	canvas_fill(canvas, 0, y, canvas->width, STYLE_PLAIN, ' ');
	x = canvas_text(canvas, x, y, STYLE_BOLD, prompt->question);
	x = canvas_text(canvas, x, y, STYLE_PLAIN, before);
	x = canvas_text(canvas, x, y, STYLE_SELECTED, *under ? under : " ");
	canvas_text(canvas, x, y, STYLE_PLAIN, after);
}

static void insert(struct prompt *prompt, uint32_t character)
{
	vector_push(&prompt->characters, 0);

	uint32_t *at = &prompt->characters.items[prompt->cursor++];

	memmove(at + 1, at, (prompt->characters.count - prompt->cursor) * sizeof(*at));
	*at = character;
}

static void erase(struct prompt *prompt, size_t first, size_t end)
{
	uint32_t *characters = prompt->characters.items;

	if (first == end)
		return;
	memmove(characters + first, characters + end,
		(prompt->characters.count - end) * sizeof(*characters));
	prompt->characters.count -= end - first;
	prompt->cursor = first;
}

static size_t start_of_word(const struct prompt *prompt)
{
	size_t at = prompt->cursor;

	while (at && prompt->characters.items[at - 1] == ' ')
		at--;
	while (at && prompt->characters.items[at - 1] != ' ')
		at--;
	return at;
}

static void edit(struct prompt *prompt, uint32_t key)
{
	size_t at = prompt->cursor, count = prompt->characters.count;
	size_t previous = at ? at - 1 : 0, next = MIN(at + 1, count);

	if (key_is_printable(key))
		insert(prompt, key);
	else if (key == TUI_LEFT || key == TUI_CONTROL('B'))
		prompt->cursor = previous;
	else if (key == TUI_RIGHT || key == TUI_CONTROL('F'))
		prompt->cursor = next;
	else if (key == TUI_HOME || key == TUI_CONTROL('A'))
		prompt->cursor = 0;
	else if (key == TUI_END || key == TUI_CONTROL('E'))
		prompt->cursor = count;
	else if (key == TUI_BACKSPACE)
		erase(prompt, previous, at);
	else if (key == TUI_DELETE || key == TUI_CONTROL('D'))
		erase(prompt, at, next);
	else if (key == TUI_CONTROL('W'))
		erase(prompt, start_of_word(prompt), at);
	else if (key == TUI_CONTROL('U'))
		erase(prompt, 0, at);
	else if (key == TUI_CONTROL('K'))
		erase(prompt, at, count);
}

static bool press(struct screen *screen, uint32_t key)
{
	struct prompt *prompt = (struct prompt *)screen;

	if (key == TUI_ENTER) {
		AUTO_FREE char *text = encode(prompt, 0, prompt->characters.count);

		screen_pop(screen);
		prompt->answer(prompt->asker, text);
	} else if (key == TUI_ESCAPE) {
		screen_pop(screen);
	} else {
		edit(prompt, key);
	}
	return true;
}

static void fini(struct screen *screen)
{
	struct prompt *prompt = (struct prompt *)screen;

	vector_fini(&prompt->characters);
	free(prompt->question);
	free(prompt);
}

static const struct screen_type prompt_type = {
	.is_overlay = true,
	.draw = draw,
	.press = press,
	.fini = fini,
};

void screen_ask(struct screen *screen, const char *question, const char *initial,
		void (*answer)(struct screen *screen, const char *text))
{
	struct prompt *prompt = xmalloc(sizeof(*prompt));
	const uint8_t *at = (const uint8_t *)(initial ?: "");
	ucs4_t character;

	*prompt = (struct prompt){
		.screen.type = &prompt_type,
		.asker = screen,
		.answer = answer,
		.question = xasprintf("%s%s", question, ends_with(question, " ") ? "" : " "),
	};
	while ((at = u8_next(&character, at)))
		insert(prompt, character);
	screen_push(screen->app, &prompt->screen);
}
