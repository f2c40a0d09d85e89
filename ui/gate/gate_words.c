#include "ui/gate/gate_words.h"

#include <math.h>
#include <stdio.h>

#include "ui/write/quantity.h"
#include "ui/write/short_name.h"

// A machine within this of the baseline's is called the same.
#define SAME_SPEED 0.005

void say_name(const struct gate_writer *writer, const char *name)
{
	AUTO(text_fini) struct text scratch = { 0 };

	writer->add_name(writer->text, short_name(name, &scratch));
}

static void add_counted(struct text *text, size_t count, const char *noun)
{
	text_printf(text, "%zu %s%s", count, noun, text_plural(count));
}

void say_verdict(const struct gate_writer *writer, const struct gate *gate)
{
	struct text *text = writer->text;
	const struct caveat *obstacle = gate_obstacle(gate);

	if (obstacle) {
		text_add(text, "NO VERDICT: ");
		say_caveat(writer, obstacle);
		return;
	}
	text_add(text, gate_fails(gate) ? "FAIL" : "PASS");
	text_add(text, gate->caveats.count ? ", with caveats: " : ": ");
	if (gate->regressions)
		add_counted(text, gate->regressions, "regression");
	else
		text_add(text, "no regression found");
	if (gate->exceeded_budgets) {
		text_add(text, ", ");
		add_counted(text, gate->exceeded_budgets, "budget");
		text_add(text, " exceeded");
	}
	if (gate->improvements) {
		text_add(text, ", ");
		add_counted(text, gate->improvements, "improvement");
	}
	if (gate_fails(gate))
		return;
	vector_each(spot, &gate->blind_spots)
		text_printf(text, "%s%s", spot == gate->blind_spots.items ? ". Not judged: " : "; ",
			    *spot);
}

char *caveat_sentence(const struct caveat *caveat)
{
	AUTO(text_fini) struct text text = { 0 };

	say_caveat(&(struct gate_writer){ &text, .add_name = text_add }, caveat);
	return text_release(&text);
}

void say_caveat(const struct gate_writer *writer, const struct caveat *caveat)
{
	writer->add_name(writer->text, caveat->subject);
	text_printf(writer->text, "%s%s", *caveat->predicate ? " " : "", caveat->predicate);
}

void say_terms(const struct gate_writer *writer, const struct gate *gate)
{
	if (gate->pair_count) {
		text_printf(writer->text, "%zu pairs of runs", gate->pair_count);
	} else {
		add_counted(writer->text, gate->runs[BASE].count, "baseline run");
		text_add(writer->text, ", ");
		add_counted(writer->text, gate->runs[CANDIDATE].count, "candidate run");
	}
	text_printf(writer->text,
		    ". Threshold %g%%, for rows of at least %g%% of the run. Costs are per run%s.",
		    100 * gate->options->threshold, 100 * gate->options->min_share,
		    gate->has_children ? ", with callees" : "");
}

static bool is_time(const struct judged_event *event)
{
	return !strcmp(event->unit, "nanoseconds");
}

void say_event(const struct gate_writer *writer)
{
	const struct judged_event *event = writer->event;

	writer->add_name(writer->text, event->name);
	if (!is_time(event) && strcmp(event->unit, "count") != 0) {
		text_add(writer->text, ", in ");
		writer->add_name(writer->text, event->unit);
	}
	text_add(writer->text, ": ");
	quantity_add_count(writer->text, event->samples[BASE]);
	text_add(writer->text, " → ");
	quantity_add_count(writer->text, event->samples[CANDIDATE]);
	text_add(writer->text, " samples, ");
	add_counted(writer->text, event->rows.count, "row");
	text_add(writer->text, " judged");
}

void say_cost(const struct gate_writer *writer, double periods)
{
	static const char *const times[] = { " ns", " µs", " ms", " s", NULL };
	static const char *const counts[] = { "", "k", "M", "G", "T", "P", NULL };
	const char *const *unit = is_time(writer->event) ? times : counts;

	while (periods >= 1000 && unit[1]) {
		periods /= 1000;
		unit++;
	}
	text_printf(writer->text, periods < 1000 ? "%.4g%s" : "%.0f%s", periods,
		    periods ? *unit : "");
}

/** "281.4 ms → 310.5 ms", or only the one that is known. */
static void say_costs(const struct gate_writer *writer, const double costs[2])
{
	if (!isnan(costs[BASE]))
		say_cost(writer, costs[BASE]);
	if (!isnan(costs[BASE] + costs[CANDIDATE]))
		text_add(writer->text, " → ");
	if (!isnan(costs[CANDIDATE]))
		say_cost(writer, costs[CANDIDATE]);
}

void say_change(const struct gate_writer *writer, const struct change *change)
{
	if (!change->before && !change->is_of_whole_run) {
		text_add(writer->text, "new");
		return;
	}
	text_printf(writer->text, "%+.1f%%%s", 100 * change->change,
		    change->is_of_whole_run ? " of the run" : "");
	if (change->is_tested)
		text_printf(writer->text, " (%+.1f%% to %+.1f%%)", 100 * change->low,
			    100 * change->high);
}

void say_row(const struct gate_writer *writer, const struct judged_row *row)
{
	say_costs(writer, (double[]){ row->change.before, row->change.after });
	text_add(writer->text, ", ");
	say_change(writer, &row->change);
	if (row->keys)
		text_printf(writer->text, ", %.1f%% → %.1f%% of the run", 100 * row->shares[BASE],
			    100 * row->shares[CANDIDATE]);
}

void say_outcome(const struct gate_writer *writer, const struct gate *gate,
		 const struct judged_row *row)
{
	if (!gate->pair_count &&
	    min_u64(gate->runs[BASE].count, gate->runs[CANDIDATE].count) < LEAST_RUNS_FOR_TOTAL)
		text_printf(writer->text, "not judged, as that takes %d or more runs a side",
			    LEAST_RUNS_FOR_TOTAL);
	else if (!row->change.is_tested)
		text_add(writer->text, "ignored");
	else if (row->outcome != UNCHANGED)
		text_add(writer->text, row->outcome == REGRESSED ? "regressed" : "improved");
	else
		text_add(writer->text,
			 row->change.is_significant ? "under the threshold" : "within noise");
}

void say_machine(const struct gate_writer *writer, const struct gate *gate)
{
	double excess = writer->event->machine_ratio - 1;

	if (gate->pair_count)
		text_add(
			writer->text,
			"The runs are compared pair by pair, so nothing is corrected for the machine.");
	else if (is_wall_event(writer->event->name))
		text_printf(writer->text, "%s time is not corrected for the speed of the machine.",
			    strcmp(writer->event->name, OFF_CPU_EVENT) ? "Wall" : "Off-CPU");
	else if (fabs(excess) < SAME_SPEED)
		text_add(writer->text, "The machine ran at the same speed on both sides.");
	else
		text_printf(
			writer->text,
			"The machine, or else all the code alike, was %.1f%% %s for the candidate. Rows are corrected for that; the total is not.",
			100 * fabs(excess), excess > 0 ? "slower" : "faster");
	if (writer->event->is_machine_guessed)
		text_add(writer->text, " That is a guess, as few functions have enough samples.");
}

void say_budget(const struct gate_writer *writer, const struct judged_budget *judged)
{
	bool is_doubtful = !judged->is_exceeded && judged->shares[CANDIDATE] > judged->budget.limit;

	text_printf(
		writer->text,
		"%.1f%% of the run (%.1f%% to %.1f%%), against a budget of %g%%%s; it was %.1f%%",
		100 * judged->shares[CANDIDATE], 100 * judged->low, 100 * judged->high,
		100 * judged->budget.limit, is_doubtful ? ", which is within sampling doubt" : "",
		100 * judged->shares[BASE]);
}

static void say_part(const struct gate_writer *writer, const char *name, const double costs[2])
{
	say_name(writer, name);
	text_add(writer->text, " (");
	say_costs(writer, costs);
	text_add_char(writer->text, ')');
}

static void say_path(const struct gate_writer *writer, const struct gate_origin *origin)
{
	text_add(writer->text, origin->is_path_cut ? "path: … > " : "path: ");
	for (size_t i = 0; i + 1 < origin->path.count; i++) {
		say_name(writer, origin->path.items[i]);
		text_add(writer->text, " > ");
	}
	say_part(writer, vector_last(&origin->path), origin->path_costs);
}

static void say_lines(const struct gate_writer *writer, const struct judged_row *row)
{
	bool grew = row->outcome == REGRESSED;

	if (row->origin.have_lines_moved)
		text_printf(writer->text, "lines seem to have moved; the %s's heaviest: ",
			    side_name(grew ? CANDIDATE : BASE));
	else
		text_printf(writer->text, "lines that %s most: ", grew ? "grew" : "shrank");
	vector_each(line, &row->origin.lines) {
		text_add(writer->text, line == row->origin.lines.items ? "" : ", ");
		say_part(writer, line->name, line->costs);
	}
}

void say_origin(const struct gate_writer *writer, const struct judged_row *row, const char *indent)
{
	if (row->keys && !starts_with(row->name, row->origin.symbol)) {
		text_printf(writer->text, "%sfunction that changed most: ", indent);
		say_name(writer, row->origin.symbol);
		text_add_char(writer->text, '\n');
	}
	if (row->origin.path.count) {
		text_add(writer->text, indent);
		say_path(writer, &row->origin);
		text_add_char(writer->text, '\n');
	}
	if (row->origin.lines.count) {
		text_add(writer->text, indent);
		say_lines(writer, row);
		text_add_char(writer->text, '\n');
	}
}

static int compare_detectable(const void *left, const void *right, UNUSED void *context)
{
	const struct judged_row *a = ((const struct detection_limit *)left)->row,
				*b = ((const struct detection_limit *)right)->row;

	return COMPARE(a->change.detectable, b->change.detectable) ?: COMPARE(a, b);
}

struct detection_limits detection_limits_of(const struct judged_event *event)
{
	AUTO_VECTOR VECTOR(struct detection_limit) all = { 0 };
	struct detection_limits chosen = { 0 };

	vector_each(row, &event->rows)
		vector_push(&all, (struct detection_limit){ .row = row });
	vector_sort(&all, compare_detectable, NULL);
	if (all.count)
		chosen.items[chosen.count++] = (struct detection_limit){ "best", all.items[0].row };
	if (all.count > 2)
		chosen.items[chosen.count++] =
			(struct detection_limit){ "median", all.items[all.count / 2].row };
	if (all.count > 1)
		chosen.items[chosen.count++] =
			(struct detection_limit){ "worst", vector_last(&all).row };
	if (event->total.change.is_tested)
		chosen.items[chosen.count++] = (struct detection_limit){ "", &event->total };
	vector_each(row, &event->timings)
		chosen.items[chosen.count++] = (struct detection_limit){ "", row };
	return chosen;
}

struct growth_text growth_text(double growth)
{
	struct growth_text text = { "none" };

	if (isfinite(growth))
		snprintf(text.string, sizeof(text.string), "%+.1f%%", 100 * growth);
	return text;
}
