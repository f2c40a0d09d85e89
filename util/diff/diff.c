#include "util/diff/diff.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

static const char *const method_names[] = {
	[DIFF_DELTA_ABS] = "delta-abs",
	[DIFF_DELTA] = "delta",
	[DIFF_RATIO] = "ratio",
};

/** Reads a weight that @follower must follow, and steps past both. */
static bool take_weight(const char **text, char follower, uint64_t *weight)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*weight = strtoull(*text, &end, 10);
	*text = end + 1;
	return *weight && !errno && *end == follower;
}

struct error *diff_parse_method(struct diff_options *options, const char *text)
{
	for (enum diff_method method = 0; method < ARRAY_LEN(method_names); method++) {
		if (!strcmp(text, method_names[method])) {
			options->method = method;
			return NULL;
		}
	}
	if (!starts_with(text, "wdiff"))
		return error_new("'%s' is not delta, delta-abs, ratio or wdiff:W0,W1", text);

	const char *rest = text + strlen("wdiff");

	options->method = DIFF_WEIGHTED;
	if (*rest++ != ':' || !take_weight(&rest, ',', &options->old_weight) ||
	    !take_weight(&rest, '\0', &options->new_weight))
		return error_new("'%s' needs two whole weights above 0, as in wdiff:1,2", text);
	return NULL;
}

struct share diff_share(const struct report *report, const struct report_table *table, uint32_t row,
			size_t run)
{
	enum key_kind measure = report->options.children ? MEASURE_CHILDREN : MEASURE_SELF;

	return (struct share){ row_cost_measure(report_cost(table, row, run), measure),
			       report_total(report, table, run).period };
}

static double percent_of(struct share share)
{
	return share.total ? 100.0 * (double)share.period / (double)share.total : 0;
}

long double diff_change(const struct diff_options *options, struct share old, struct share new)
{
	if (!old.period && !new.period)
		return NAN;
	switch (options->method) {
	case DIFF_RATIO:
		return old.period ? (double)new.period / (double)old.period : NAN;
	case DIFF_WEIGHTED:
		return (long double)new.period * options->new_weight -
		       (long double)old.period * options->old_weight;
	default:
		return percent_of(new) - percent_of(old);
	}
}

struct ranked_row {
	long double rank;
	uint32_t position, row;
};

static int compare_rows(const void *left, const void *right, UNUSED void *context)
{
	const struct ranked_row *a = left, *b = right;

	return COMPARE(b->rank, a->rank) ?: COMPARE(a->position, b->position);
}

static long double rank_of(const struct report *report, const struct report_table *table,
			   uint32_t row, const struct diff_options *options)
{
	struct share old = diff_share(report, table, row, 0);

	if (!options->order)
		return old.period;

	long double change =
		diff_change(options, old, diff_share(report, table, row, options->order));

	if (isnan(change))
		return -INFINITY;
	return options->method == DIFF_DELTA_ABS ? fabsl(change) : change;
}

static bool is_paired(const struct report *report, const struct report_table *table, uint32_t row)
{
	for (size_t run = 1; run < table->event_count; run++)
		if (diff_share(report, table, row, run).period)
			return diff_share(report, table, row, 0).period;
	return false;
}

static bool reaches(const struct report *report, const struct report_table *table, uint32_t row,
		    double percent)
{
	for (size_t run = 0; run < table->event_count; run++)
		if (percent_of(diff_share(report, table, row, run)) >= percent)
			return true;
	return false;
}

void diff_order(struct report *report, const struct diff_options *options)
{
	vector_each(table, &report->tables) {
		AUTO_VECTOR VECTOR(struct ranked_row) rows = { 0 };

		vector_each(row, &table->shown)
			if ((!options->baseline_only || is_paired(report, table, *row)) &&
			    reaches(report, table, *row, options->percent_limit))
				vector_push(&rows, (struct ranked_row){
							   rank_of(report, table, *row, options),
							   row - table->shown.items, *row });
		vector_sort(&rows, compare_rows, NULL);
		table->shown.count = 0;
		vector_each(ranked, &rows)
			vector_push(&table->shown, ranked->row);
	}
}
