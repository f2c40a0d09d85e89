#include "ui/locks/locks_output.h"

#include <inttypes.h>

enum {
	COUNT_WIDTH = 10,
	TIME_WIDTH = 12,
	NAME_WIDTH = 20,
	CUT_NAME_WIDTH = 16,
};

static const struct {
	const char *title, *member;
} measures[] = {
	[LOCKS_ACQUIRED] = { "acquired", "acquired" },
	[LOCKS_CONTENDED] = { "contended", "contended" },
	[LOCKS_AVG_WAIT] = { "avg wait", "avg_wait_ns" },
	[LOCKS_WAIT_TOTAL] = { "total wait", "wait_ns" },
	[LOCKS_WAIT_MAX] = { "max wait", "max_wait_ns" },
	[LOCKS_WAIT_MIN] = { "min wait", "min_wait_ns" },
};

static bool is_time(enum lock_measure measure)
{
	return measure >= LOCKS_AVG_WAIT;
}

static bool is_unknown(const struct lock_row *row, enum lock_measure measure)
{
	return is_time(measure) && row->untimed && !row->measures[LOCKS_CONTENDED];
}

static void add_time(struct text *text, uint64_t time_ns)
{
	static const struct {
		double ns;
		const char *name;
	} units[] = {
		{ 3600e9, "h " }, { 60e9, "m " }, { 1e9, "s " }, { 1e6, "ms" }, { 1e3, "us" }
	};

	for (size_t i = 0; i < ARRAY_LEN(units); i++) {
		if ((double)time_ns < units[i].ns)
			continue;
		text_printf(text, "%*.2f %s ", TIME_WIDTH - 3, (double)time_ns / units[i].ns,
			    units[i].name);
		return;
	}
	text_printf(text, "%*" PRIu64 " ns ", TIME_WIDTH - 3, time_ns);
}

static void add_measures(struct text *text, const struct lock_row *row,
			 const struct locks_style *style)
{
	vector_each(measure, &style->columns) {
		int width = style->separator ? 0 : is_time(*measure) ? TIME_WIDTH : COUNT_WIDTH;
		const char *separator = style->separator ?: "";

		if (!row || is_unknown(row, *measure))
			text_printf(text, "%*s%s ", width,
				    row ? "unknown" : measures[*measure].title, separator);
		else if (is_time(*measure) && width)
			add_time(text, row->measures[*measure]);
		else
			text_printf(text, "%*" PRIu64 "%s ", width, row->measures[*measure],
				    separator);
	}
}

static void add_heading(struct text *text, const struct locks_style *style)
{
	static const char *const titles[][2] = { [LOCKS_BY_CALLER] = { "type", "caller" },
						 [LOCKS_BY_THREAD] = { "pid", "comm" },
						 [LOCKS_BY_ADDRESS] = { "address", "symbol" } };
	bool is_by_address = style->grouping == LOCKS_BY_ADDRESS;

	if (style->is_report)
		text_printf(text, "%*s ", NAME_WIDTH, "Name");
	text_add(text, style->separator ? "# output: " : "");
	add_measures(text, NULL, style);
	if (style->is_report)
		text_add(text, "\n\n");
	else if (style->separator)
		text_printf(text, "%s%s %s%s%s\n", titles[style->grouping][0], style->separator,
			    titles[style->grouping][1], is_by_address ? style->separator : "",
			    is_by_address ? " type" : "");
	else
		text_printf(text, "  %*s   %s\n\n", is_by_address ? 16 : COUNT_WIDTH,
			    titles[style->grouping][0], titles[style->grouping][1]);
}

static void add_report_row(struct text *text, const struct lock_row *row,
			   const struct locks_style *style)
{
	AUTO(text_fini) struct text title = { 0 }, name = { 0 };

	if (style->grouping == LOCKS_BY_THREAD)
		text_add(&title, row->site.comm);
	else
		lock_site_add_title(&row->site, &title);
	text_add_visible(&name, text_string(&title));
	if (text_columns(name.items, name.count) >= NAME_WIDTH) {
		text_clip(&name, 0, CUT_NAME_WIDTH);
		text_add(&name, "...");
	}
	text_repeat(text, ' ', NAME_WIDTH - (ptrdiff_t)text_columns(name.items, name.count));
	text_printf(text, "%s ", text_string(&name));
	add_measures(text, row, style);
	text_add_char(text, '\n');
}

static void add_function(struct text *text, const struct lock_frame *frame)
{
	if (!frame->function)
		return;
	text_add_visible(text, frame->function);
	text_printf(text, "+0x%" PRIx64, frame->offset);
}

static void add_contention_row(struct text *text, const struct lock_row *row,
			       const struct locks_style *style)
{
	const struct lock_site *site = &row->site;
	const char *separator = style->separator;
	int width = separator ? 0 : COUNT_WIDTH;

	add_measures(text, row, style);
	text_add(text, separator ? "" : "  ");
	if (style->grouping == LOCKS_BY_CALLER)
		text_printf(text, "%*s", width, site->type->name);
	else if (style->grouping == LOCKS_BY_THREAD)
		text_printf(text, "%*" PRId32, width, site->tid);
	else
		text_printf(text, "%016" PRIx64, site->address);
	text_printf(text, "%s ", separator ?: "  ");
	text_add_visible(text, style->grouping == LOCKS_BY_CALLER   ? site->caller ?: "Unknown"
			       : style->grouping == LOCKS_BY_THREAD ? site->comm
								    : site->name);
	if (style->grouping == LOCKS_BY_ADDRESS && separator)
		text_printf(text, "%s %s", separator, site->type->family);
	else if (style->grouping == LOCKS_BY_ADDRESS)
		text_printf(text, " (%s)", site->type->family);
	text_add_char(text, '\n');
	for (size_t i = 0; style->shows_stacks && !separator && i < site->depth; i++) {
		text_printf(text, "\t\t\t0x%" PRIx64 "  ", site->stack[i].address);
		add_function(text, &site->stack[i]);
		text_add_char(text, '\n');
	}
}

void locks_text_write(const struct locks *locks, const struct locks_style *style,
		      struct output *output)
{
	if (!style->is_quiet)
		add_heading(&output->text, style);
	vector_each(row, &locks->rows) {
		(style->is_report ? add_report_row : add_contention_row)(&output->text, row, style);
		output_drain(output);
	}
}

static void add_site(struct table *table, const struct lock_site *site)
{
	AUTO(text_fini) struct text text = { 0 };

	table_string(table, "type", site->type->name);
	table_string(table, "caller", site->caller);
	table_signed(table, "tid", site->tid);
	table_string(table, "comm", site->comm);
	table_address(table, "address", site->address);
	table_string(table, "name", *site->name ? site->name : NULL);
	table_open_list(table, "stack", TABLE_FOLDS);
	for (const struct lock_frame *frame = site->stack; frame < site->stack + site->depth;
	     frame++) {
		text.count = 0;
		text_printf(&text, "%s%s0x%" PRIx64, frame->function ?: "",
			    frame->function ? "+" : "",
			    frame->function ? frame->offset : frame->address);
		table_string(table, NULL, text_string(&text));
	}
	table_close_list(table);
}

void locks_table_write(const struct locks *locks, enum lock_grouping grouping,
		       enum table_format format, struct output *output)
{
	static const char *const names[] = { [LOCKS_BY_CALLER] = "caller",
					     [LOCKS_BY_THREAD] = "thread",
					     [LOCKS_BY_ADDRESS] = "address",
					     [LOCKS_BY_NAME] = "name" };
	struct table *table = table_new(format, output);

	table_string(table, "by", names[grouping]);
	table_open_list(table, "rows", TABLE_SPREADS);
	vector_each(row, &locks->rows) {
		table_open_record(table);
		for (enum lock_measure measure = 0; measure < LOCKS_MEASURES; measure++) {
			if (is_unknown(row, measure))
				table_string(table, measures[measure].member, NULL);
			else
				table_count(table, measures[measure].member,
					    row->measures[measure]);
		}
		table_count(table, "untimed", row->untimed);
		add_site(table, &row->site);
		table_close_record(table);
	}
	table_close_list(table);
	table_finish(table);
}
