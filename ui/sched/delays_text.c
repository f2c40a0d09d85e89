#include <inttypes.h>

#include "ui/sched/sched_output.h"

enum {
	NAME_WIDTH = 22
};

static void add_rule(struct text *text, int width)
{
	text_add_char(text, ' ');
	text_repeat(text, '-', width);
	text_add_char(text, '\n');
}

/** Here perf rounds. */
static void add_time(struct text *text, const char *before, uint64_t time_ns, int width)
{
	if (time_ns == UNKNOWN_NS)
		text_printf(text, "%s%*s   ", before, width, "unknown");
	else
		text_printf(text, "%s%*.3f ms", before, width, (double)time_ns / 1e6);
}

static void add_moment(struct text *text, const char *before, uint64_t time_ns, bool is_known)
{
	if (is_known)
		text_printf(text, "%s%5" PRIu64 ".%06" PRIu64 " s", before, time_ns / 1000000000,
			    time_ns / 1000 % 1000000);
	else
		text_printf(text, "%s%12s  ", before, "unknown");
}

static void add_row(struct text *text, const struct delay_row *row)
{
	const struct delays *delays = &row->delays;

	text_add(text, "  ");

	size_t start = text->count;

	text_add_visible(text, row->comm);
	if (row->thread_count > 1)
		text_printf(text, ":(%" PRIu64 ") ", row->thread_count);
	else
		text_printf(text, ":%" PRId32 " ", row->tid);
	text_repeat(text, ' ',
		    NAME_WIDTH - (ptrdiff_t)text_columns(text->items + start, text->count - start));
	add_time(text, "|", row->run_ns, 11);
	text_printf(text, " |%9" PRIu64, delays->count);
	add_time(text, " | avg:", delays_mean(delays), 8);
	add_time(text, " | max:", delays->count ? delays->max_ns : UNKNOWN_NS, 8);
	add_moment(text, " | max start: ", delays->max_end_ns - delays->max_ns, delays->count);
	add_moment(text, " | max end: ", delays->max_end_ns, delays->count);
	text_add_char(text, '\n');
}

void delays_text_write(const struct delay_rows *rows, struct output *output)
{
	struct text *text = &output->text;
	uint64_t run_ns = 0, count = 0;

	text_add_char(text, '\n');
	add_rule(text, 139);
	text_add(text,
		 "  Task                  |   Runtime ms  |  Count   | Avg delay ms    "
		 "| Max delay ms    | Max delay start           | Max delay end          |\n");
	add_rule(text, 139);
	vector_each(row, rows) {
		add_row(text, row);
		run_ns += row->run_ns == UNKNOWN_NS ? 0 : row->run_ns;
		count += row->delays.count;
		output_drain(output);
	}
	add_rule(text, 113);
	add_time(text, "  TOTAL:                |", run_ns, 11);
	text_printf(text, " |%9" PRIu64 " |\n", count);
	add_rule(text, 51);
	text_add_char(text, '\n');
}
