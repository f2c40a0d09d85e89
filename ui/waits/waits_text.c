#include "ui/waits/waits_output.h"

#include <inttypes.h>

#include "ui/write/grid.h"
#include "ui/write/quantity.h"
#include "ui/write/short_name.h"

// Numbers stand on the left and stacks last, where they can be as long as they like.

enum {
	BRIEF_PARTIES = 2,
	SHORT_RUN_NS = 100 * 1000000,  // below which times get six decimals
};

static const char *const state_titles[WALL_STATES] = { "Running", "Waiting", "Sleeping",
						       "Unknown" };

struct sheet {
	const struct waits *waits;
	struct waits_style style;
	struct output *output;
	struct grid grid;
	struct text scratch;
};

static void end_line(struct sheet *sheet, const char *last_column)
{
	grid_end_cell(&sheet->grid, last_column, false);
	grid_end_line(&sheet->grid);
}

static void add_seconds(const struct sheet *sheet, struct text *text, uint64_t ns)
{
	text_printf(text, "%.*f", sheet->waits->all.total_ns < SHORT_RUN_NS ? 6 : 3,
		    (double)ns / 1e9);
}

static void put_seconds(struct sheet *sheet, const char *column, uint64_t ns)
{
	if (ns)
		add_seconds(sheet, &sheet->grid.cell, ns);
	else
		text_add_char(&sheet->grid.cell, '-');
	grid_end_cell(&sheet->grid, column, true);
}

static void put_share(struct sheet *sheet, uint64_t part, uint64_t whole)
{
	text_printf(&sheet->grid.cell, "%.1f%%", quantity_percent(part, whole));
	grid_end_cell(&sheet->grid, "Share", true);
}

static void put_sleeps(struct sheet *sheet, const struct wait_row *row)
{
	put_seconds(sheet, "Sleeping", row->total_ns);
	quantity_add_count(&sheet->grid.cell, row->sleeps);
	grid_end_cell(&sheet->grid, "Sleeps", true);
}

static void put_states(struct sheet *sheet, const struct wait_row *row)
{
	for (enum wall_state state = 0; state < WALL_STATES; state++)
		if (state != STATE_UNKNOWN || sheet->waits->all.state_ns[state])
			put_seconds(sheet, state_titles[state], row->state_ns[state]);
	if (row->sleeps)
		text_add(&sheet->grid.cell, cause_name(wait_row_cause(row)));
	grid_end_cell(&sheet->grid, "Cause", false);
}

static void put_threads(struct sheet *sheet, const struct wait_row *row)
{
	text_add_visible(&sheet->grid.cell, row->key.name ?: NO_LABEL_TEXT);
	if (row->threads > 1)
		text_printf(&sheet->grid.cell, " (%" PRIu64 " threads)", row->threads);
	else if (row->tid != NO_TASK)
		text_printf(&sheet->grid.cell, " %" PRIu64, row->tid);
	grid_end_cell(&sheet->grid, "Thread", false);
}

static void add_stack(struct sheet *sheet, const struct wait_row *row)
{
	const char *name;

	for (size_t depth = 0; (name = waits_function(sheet->waits, row, depth)); depth++) {
		text_add(&sheet->grid.cell, depth ? " < " : "");
		text_add_visible(&sheet->grid.cell,
				 sheet->style.is_whole ? name : short_name(name, &sheet->scratch));
	}
}

/** The waiters or the wakers of @parent. Where the only waker is unknown, nothing is said. */
static void add_parties(struct sheet *sheet, const struct wait_row *parent, enum wait_list list)
{
	struct wait_rows rows = waits_list(sheet->waits, list, parent);
	bool is_of_futex = parent->key.list == WAIT_FUTEXES;

	if (list == WAIT_WAKERS && parent->unwoken_ns == parent->state_ns[STATE_SLEEPING])
		return;
	rows.count = sheet->style.is_whole ? rows.count : min_u64(rows.count, BRIEF_PARTIES);
	vector_each(number, &rows) {
		const struct wait_row *row = &sheet->waits->rows.items[*number];

		if (is_of_futex)
			put_sleeps(sheet, row);
		else
			put_seconds(sheet, "Sleeping", row->total_ns);
		text_add(&sheet->grid.cell, list == WAIT_WAKERS ? "  woken by" : "  waited in");
		grid_end_cell(&sheet->grid, is_of_futex ? "Address" : "Cause", false);
		put_threads(sheet, row);
		add_stack(sheet, row);
		end_line(sheet, "Stack");
	}
}

static void add_thread(struct sheet *sheet, const struct wait_row *row)
{
	put_seconds(sheet, "Life", row->total_ns);
	put_states(sheet, row);
	put_threads(sheet, row);
	grid_end_line(&sheet->grid);
}

static void add_cause(struct sheet *sheet, const struct wait_row *row)
{
	put_sleeps(sheet, row);
	put_share(sheet, row->total_ns, sheet->waits->all.state_ns[STATE_SLEEPING]);
	text_add(&sheet->grid.cell, cause_name(row->key.cause));
	end_line(sheet, "Cause");
}

static void add_place(struct sheet *sheet, const struct wait_row *row)
{
	bool is_on_path = row->key.list == WAIT_PATH;

	put_seconds(sheet, "Total", row->total_ns);
	if (is_on_path)
		put_share(sheet, row->total_ns, sheet->waits->path.total_ns);
	put_states(sheet, row);
	put_threads(sheet, row);
	add_stack(sheet, row);
	end_line(sheet, is_on_path ? "Function" : "Stack");
	add_parties(sheet, row, WAIT_WAKERS);
}

static void add_futex(struct sheet *sheet, const struct wait_row *row)
{
	put_sleeps(sheet, row);
	text_add_visible(&sheet->grid.cell, row->key.name);
	grid_end_cell(&sheet->grid, "Address", false);
	text_printf(&sheet->grid.cell, "process %" PRId64, (int64_t)row->key.task);
	end_line(sheet, "Thread");
	add_parties(sheet, row, WAIT_WAITERS);
	add_parties(sheet, row, WAIT_WAKERS);
}

static void write_list(struct sheet *sheet, enum wait_list list)
{
	static const struct {
		const char *title;
		void (*add)(struct sheet *sheet, const struct wait_row *row);
	} lists[] = {
		[WAIT_THREADS] = { "Threads", add_thread },
		[WAIT_CAUSES] = { "Causes of sleep", add_cause },
		[WAIT_STACKS] = { "Stacks", add_place },
		[WAIT_FUTEXES] = { "Contended futexes", add_futex },
		[WAIT_PATH] = { "Critical path", add_place },
	};
	struct wait_rows rows = waits_list(sheet->waits, list, NULL);
	struct text *text = &sheet->output->text;

	if (!rows.count || !(sheet->style.lists >> list & 1))
		return;
	text_printf(text, "\n%s", lists[list].title);
	if (list == WAIT_PATH) {
		text_add(text, " of ");
		add_seconds(sheet, text, sheet->waits->path.total_ns);
		text_add(text, " s");
	}
	if (rows.count > sheet->style.limit)
		text_printf(text, " (the first %" PRIu64 " of %zu)", sheet->style.limit,
			    rows.count);
	text_add_char(text, '\n');
	rows.count = min_u64(rows.count, sheet->style.limit);
	vector_each(number, &rows)
		lists[list].add(sheet, &sheet->waits->rows.items[*number]);
	grid_flush_text(&sheet->grid, sheet->output);
}

static void write_totals(const struct sheet *sheet, struct wait_rows threads)
{
	const struct wait_row *all = &sheet->waits->all;
	struct text *text = &sheet->output->text;

	text_printf(text, "%zu thread%s lived for ", threads.count, text_plural(threads.count));
	add_seconds(sheet, text, all->total_ns);
	text_add(text, " s in all");
	for (enum wall_state state = 0; state < WALL_STATES; state++)
		if (state != STATE_UNKNOWN || all->state_ns[state])
			text_printf(text, "%s %.1f%% %s%s", state ? "," : ":",
				    quantity_percent(all->state_ns[state], all->total_ns),
				    wall_state_name(state),
				    state == STATE_WAITING ? " for a CPU" : "");
	text_add(text, ".\n");
	if (all->unwoken_ns)
		text_printf(
			text,
			"%.1f%% of the sleep has no recorded wake-up, and so includes any wait for a CPU after it.\n",
			quantity_percent(all->unwoken_ns, all->state_ns[STATE_SLEEPING]));
}

/** All are named, however short the lists are. */
static void write_blocked(const struct sheet *sheet, struct wait_rows threads)
{
	struct text *text = &sheet->output->text;
	bool is_first = true;

	vector_each(number, &threads) {
		const struct wait_row *row = &sheet->waits->rows.items[*number];

		if (!row->is_blocked)
			continue;
		text_add(text, is_first ? "Blocked for the whole recording: " : ", ");
		text_add_visible(text, row->key.name ?: NO_LABEL_TEXT);
		text_printf(text, " %" PRId64, (int64_t)row->tid);
		is_first = false;
	}
	text_add(text, is_first ? "" : ".\n");
}

void waits_text_write(const struct waits *waits, struct waits_style style, struct output *output)
{
	struct sheet sheet = { waits, style, .output = output };
	struct wait_rows threads = waits_list(waits, WAIT_THREADS, NULL);

	write_totals(&sheet, threads);
	write_blocked(&sheet, threads);
	for (enum wait_list list = 0; list <= WAIT_PATH; list++)
		write_list(&sheet, list);
	text_fini(&sheet.scratch);
}
