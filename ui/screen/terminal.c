#define NCURSES_WIDECHAR 1

#include "ui/screen/terminal.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#include "ui/screen/terminal_guard.h"
#include "ui/screen/terminal_paint.h"

enum {
	ESCAPE_DELAY_MS = 40,  // after which an Esc is not the start of another key
	PROGRESS_MS = 100,
};

enum source {
	KEYBOARD,
	SIGNALS,
	JOB
};

static const struct named_key {
	int code;
	uint32_t key;
	const char *escapes[3];	 // that terminals send even if $TERM says otherwise
} named_keys[] = {
	{ KEY_UP, TUI_UP, { "\033[A", "\033OA" } },
	{ KEY_DOWN, TUI_DOWN, { "\033[B", "\033OB" } },
	{ KEY_RIGHT, TUI_RIGHT, { "\033[C", "\033OC" } },
	{ KEY_LEFT, TUI_LEFT, { "\033[D", "\033OD" } },
	{ KEY_PPAGE, TUI_PAGE_UP, { "\033[5~" } },
	{ KEY_NPAGE, TUI_PAGE_DOWN, { "\033[6~" } },
	{ KEY_HOME, TUI_HOME, { "\033[1~", "\033[H", "\033OH" } },
	{ KEY_END, TUI_END, { "\033[4~", "\033[F", "\033OF" } },
	{ KEY_BTAB, TUI_BACK_TAB, { "\033[Z" } },
	{ KEY_DC, TUI_DELETE, { "\033[3~" } },
	{ KEY_F(1), TUI_F1, { "\033OP" } },
	{ KEY_BACKSPACE, TUI_BACKSPACE, { "\177", "\b" } },
	{ KEY_ENTER, TUI_ENTER, { "\r" } },
};

/** Standard input may be the recording; then the keys come from the controlling terminal. */
static FILE *open_keyboard(void)
{
	if (isatty(STDIN_FILENO))
		return fdopen(dup(STDIN_FILENO), "r");
	return tcgetpgrp(STDOUT_FILENO) < 0 ? NULL : fopen("/dev/tty", "re");
}

static void close_keyboard(FILE **keyboard)
{
	if (*keyboard)
		fclose(*keyboard);
}

bool terminal_is_usable(void)
{
	AUTO(close_keyboard) FILE *keyboard = isatty(STDOUT_FILENO) ? open_keyboard() : NULL;
	int status;

	if (!keyboard || setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;

	bool can_draw = cursor_address && clear_screen;

	del_curterm(cur_term);
	return can_draw;
}

static void set_modes(void)
{
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	typeahead(-1);
	set_escdelay(ESCAPE_DELAY_MS);
	for (size_t i = 0; i < ARRAY_LEN(named_keys); i++) {
		const struct named_key *named = &named_keys[i];

		for (size_t j = 0; j < ARRAY_LEN(named->escapes) && named->escapes[j]; j++)
			define_key(named->escapes[j], named->code);
	}
}

/** After an Esc: drops the rest of a key that has no name, which would pass for several. */
static bool skip_unknown_key(void)
{
	int byte = getch();

	if (byte != '[') {
		if (byte != ERR)
			ungetch(byte);
		return false;
	}
	do
		byte = getch();
	while (byte >= ' ' && byte < '@');
	return true;
}

/** False if no key is waiting. @key is 0 for one that has no name. */
static bool read_key(uint32_t *key)
{
	wint_t code;
	int kind = get_wch(&code);

	*key = 0;
	if (kind == OK && code < TUI_UP && !(code == TUI_ESCAPE && skip_unknown_key()))
		*key = code;
	for (size_t i = 0; kind == KEY_CODE_YES && i < ARRAY_LEN(named_keys); i++)
		if (named_keys[i].code == (int)code)
			*key = named_keys[i].key;
	return kind != ERR;
}

static void follow_size(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	clearok(curscr, true);
}

static void answer_signals(struct app *app, int signal_fd)
{
	for (uint8_t number; read(signal_fd, &number, 1) == 1;) {
		if (number == SIGINT)
			app_press(app, TUI_CONTROL('C'));
		else if (number == SIGTSTP)
			terminal_guard_suspend();
		follow_size();
	}
}

static void converse(struct app *app, const struct palette *palette, int keyboard_fd, int signal_fd)
{
	AUTO(canvas_fini) struct canvas canvas = { 0 };
	bool had_key = false;  // then ncurses may hold more, which poll() cannot see

	while (app_is_open(app)) {
		struct pollfd sources[] = {
			[KEYBOARD] = { keyboard_fd, POLLIN, 0 },
			[SIGNALS] = { signal_fd, POLLIN, 0 },
			[JOB] = { app_job_fd(app), POLLIN, 0 },
		};
		int patience_ms = app_is_busy(app) ? PROGRESS_MS : -1;
		uint32_t key;

		canvas_reset(&canvas, COLS, LINES);
		app_draw(app, &canvas);
		terminal_paint(palette, &canvas);
		poll(sources, ARRAY_LEN(sources), had_key ? 0 : patience_ms);
		if (sources[KEYBOARD].revents & ~POLLIN) {  // it has hung up
			app_press(app, TUI_CONTROL('C'));
			return;
		}
		answer_signals(app, signal_fd);
		if (sources[JOB].revents)
			app_finish_job(app);
		had_key = app_is_open(app) && read_key(&key);
		if (had_key && key == TUI_CONTROL('L'))
			follow_size();
		else if (had_key && key)
			app_press(app, key);
	}
}

struct error *terminal_run(struct app *app, bool wants_colour)
{
	AUTO(close_keyboard) FILE *keyboard = open_keyboard();
	struct palette palette;
	int signal_fd;

	if (!keyboard)
		return error_from_errno("cannot read the terminal's keys");

	struct error *error = terminal_guard_init(&signal_fd);

	if (error)
		return error;
	setlocale(LC_CTYPE, "");

	SCREEN *curses = newterm(NULL, stdout, keyboard);

	if (curses) {
		terminal_guard_arm();
		set_modes();
		follow_size();
		palette_init(&palette, wants_colour);
		converse(app, &palette, fileno(keyboard), signal_fd);
		terminal_guard_release();
		delscreen(curses);
	}
	terminal_guard_fini();
	return curses ? NULL : error_new("cannot draw on this terminal; try --stdio");
}
