#include "ui/stat/counts_output.h"

#include <inttypes.h>
#include <math.h>

#include "util/stat/metrics.h"

enum {
	VALUE_WIDTH = 18,
	UNIT_WIDTH = 4,
	EVENT_WIDTH = 32,
	METRIC_WIDTH = 38,
};

/** The columns ahead of a count. */
static const struct {
	const char *title;  // for intervals
	int width;	    // below 0 to align on the right
	bool has_cpus;
} groupings[] = {
	[COUNTS_IN_ALL] = { "", .width = 0 },
	[COUNTS_BY_CPU] = { " CPU   ", .width = 6 },
	[COUNTS_BY_CORE] = { " core               cpus", 18, true },
	[COUNTS_BY_DIE] = { " die          cpus", 12, true },
	[COUNTS_BY_SOCKET] = { " socket cpus", 6, true },
	[COUNTS_BY_NODE] = { " node   cpus", 6, true },
	[COUNTS_BY_THREAD] = { "                     comm-pid", .width = -24 },
};

static const char *const states[] = { [COUNT_IS_UNSUPPORTED] = "not supported",
				      [COUNT_IS_MISSING] = "not counted",
				      [COUNT_IS_KNOWN] = "counted" };

static double running_percent(const struct count *count)
{
	return count->enabled_ns ? 100.0 * (double)count->running_ns / (double)count->enabled_ns
				 : 100;
}

static void add_padded(struct text *text, const char *name, int width, const char *after)
{
	AUTO(text_fini) struct text visible = { 0 };

	text_add_visible(&visible, name);
	text_printf(text, "%*s%s", -width, text_string(&visible), after);
}

static void add_value(struct text *text, const struct count *count, int width)
{
	if (count->state == COUNT_IS_KNOWN)
		text_printf(text, "%*.*f", width, count->has_fraction ? 2 : 0, count->value);
	else
		text_printf(text, "%*s<%s>",
			    (int)max_u64(width, strlen(states[count->state]) + 2) -
				    (int)strlen(states[count->state]) - 2,
			    "", states[count->state]);
}

static void add_aligned(struct text *text, const struct round *round, const struct count *count)
{
	const struct metric *metric = count->metric;

	if (round->grouping != COUNTS_IN_ALL)
		add_padded(text, count->group, groupings[round->grouping].width, " ");
	if (groupings[round->grouping].has_cpus)
		text_printf(text, "%4" PRIu64 " ", count->cpu_count);
	add_value(text, count, VALUE_WIDTH);
	text_add_char(text, ' ');
	add_padded(text, count->unit, UNIT_WIDTH, " ");
	add_padded(text, count->event->name, EVENT_WIDTH, "");

	size_t start = text->count;

	if (metric && metric->is_percent)
		text_printf(text, " # %7.2f%% %s", count->metric_value, metric->unit);
	else if (metric)
		text_printf(text, " # %*.*f%*s%s", 5 + metric->decimals, metric->decimals,
			    count->metric_value, 4 - metric->decimals, "", metric->unit);
	text_repeat(text, ' ', METRIC_WIDTH - (ptrdiff_t)(text->count - start));
	if (count->running_ns != count->enabled_ns)
		text_printf(text, "  (%.2f%%)", running_percent(count));
}

static void add_separated(struct text *text, const struct round *round, const struct count *count,
			  const char *separator)
{
	if (round->grouping != COUNTS_IN_ALL)
		add_padded(text, count->group, 0, separator);
	if (groupings[round->grouping].has_cpus)
		text_printf(text, "%" PRIu64 "%s", count->cpu_count, separator);
	add_value(text, count, 0);
	text_add(text, separator);
	add_padded(text, count->unit, 0, separator);
	add_padded(text, count->event->name, 0, separator);
	text_printf(text, "%" PRIu64 "%s%.2f%s", count->running_ns, separator,
		    running_percent(count), separator);
	if (count->metric)
		text_printf(text, "%.*f", count->metric->decimals, count->metric_value);
	text_printf(text, "%s%s", separator, count->metric ? count->metric->unit : "");
}

static void add_command(struct text *text, const struct features *features)
{
	vector_each(word, &features->command_line) {
		text_add(text, word == features->command_line.items ? "" : " ");
		text_add(text, *word);
	}
}

static void add_seconds(struct text *text, uint64_t time_ns, int width, const char *after)
{
	text_printf(text, "%*" PRIu64 ".%09" PRIu64 "%s", width, time_ns / 1000000000,
		    time_ns % 1000000000, after);
}

static void write_text(const struct counts_writer *writer, const struct round *round)
{
	struct text *text = &writer->output->text;
	AUTO(text_fini) struct text command = { 0 };

	if (!writer->separator && !round->is_interval) {
		add_command(&command, writer->features);
		text_add(text, "\n Performance counter stats for '");
		add_padded(text, text_string(&command), 0, "':\n\n");
	} else if (!writer->separator && round->is_first) {
		text_printf(text, "#           time%s             counts unit events\n",
			    groupings[round->grouping].title);
	}
	vector_each(count, &round->counts) {
		if (round->is_interval)
			add_seconds(text, round->time_ns, 6, writer->separator ?: " ");
		if (writer->separator)
			add_separated(text, round, count, writer->separator);
		else
			add_aligned(text, round, count);
		text_add_char(text, '\n');
		output_drain(writer->output);
	}
	if (!writer->separator && !round->is_interval) {
		text_add_char(text, '\n');
		add_seconds(text, round->time_ns, 8, " seconds time elapsed\n\n");
	}
}

static void begin_table(struct counts_writer *writer)
{
	AUTO(text_fini) struct text command = { 0 };

	writer->table = table_new(writer->format, writer->output);
	add_command(&command, writer->features);
	if (!table_is_flat(writer->table))
		table_string(writer->table, "command", text_string(&command));
	table_fix_columns(writer->table);
	table_open_list(writer->table, "counts", TABLE_SPREADS);
}

static void add_record(struct table *table, const struct round *round, const struct count *count)
{
	const struct metric *metric = count->metric;
	AUTO_FREE char *unit =
		metric ? xasprintf("%s%s", metric->is_percent ? "% " : "", metric->unit) : NULL;

	table_open_record(table);
	table_count(table, "time_ns", round->time_ns);
	table_count(table, "elapsed_ns", round->length_ns);
	table_string(table, "group", *count->group ? count->group : NULL);
	table_string(table, "event", count->event->name);
	table_string(table, "state", states[count->state]);
	if (count->state == COUNT_IS_KNOWN && !count->has_fraction && count->value >= 0 &&
	    count->value < 0x1p63)
		table_count(table, "value", (uint64_t)llround(count->value));
	else
		table_real(table, "value", count->state == COUNT_IS_KNOWN ? count->value : NAN, 6);
	table_string(table, "unit", *count->unit ? count->unit : NULL);
	table_count(table, "enabled_ns", count->enabled_ns);
	table_count(table, "running_ns", count->running_ns);
	table_real(table, "metric", metric ? count->metric_value : NAN, 6);
	table_string(table, "metric_unit", unit);
	table_close_record(table);
}

void counts_write_round(void *context, const struct round *round)
{
	struct counts_writer *writer = context;

	if (writer->format == TABLE_TEXT) {
		write_text(writer, round);
		return;
	}
	if (!writer->table)
		begin_table(writer);
	vector_each(count, &round->counts)
		add_record(writer->table, round, count);
}

void counts_write_end(struct counts_writer *writer)
{
	if (!writer->table)
		return;
	table_close_list(writer->table);
	table_finish(writer->table);
}
