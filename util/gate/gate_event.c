#include "util/gate/gate_event.h"

#include <math.h>

#include "util/gate/gate_pairs.h"
#include "util/gate/gate_renames.h"

// Standard errors by which a share must be over its budget: by chance, about once in 700.
#define BUDGET_DEVIATIONS 3.0

enum {
	LEAST_ROWS_TO_KNOW_MACHINE = 3
};

/**
 * The numbers to test. The report's rows come first and are only judged. After them come the
 * functions of the whole run, which only tell the machine's speed: were that taken from the rows,
 * a filter or a coarse key could leave a single one, whose growth would be scaled away.
 */
struct sheet {
	size_t rows;
	uint64_t *own, *judged;
	bool *is_ignored;
	struct weight *totals;	       // of each run, which shares are taken of
	struct weight *judged_totals;  // without what is filtered out or ignored
};

static void sheet_fini(struct sheet *sheet)
{
	free(sheet->own);
	free(sheet->judged);
	free(sheet->is_ignored);
	free(sheet->totals);
	free(sheet->judged_totals);
}

/** Sizes the sheet, and fills in the functions. */
static void add_functions(struct sheet *sheet, const struct evidence *evidence)
{
	const struct profile *profile = evidence->report->profile;
	size_t runs = evidence->runs->all.count, first = evidence->table->rows.count;
	AUTO(u64_map_fini) struct u64_map functions = { 0 };
	AUTO_FREE size_t *row_of_frame = xcalloc(profile->frames.count, sizeof(*row_of_frame));

	vector_each(entry, &evidence->whole->entries)
		if (evidence_run(evidence, entry) != NO_RUN)
			row_of_frame[entry->leaf.n] =
				first +
				u64_map_intern(&functions,
					       &(struct u64_pair){
						       .key = code_key(profile, entry->leaf) });
	sheet->rows = first + functions.count;
	sheet->own = xcalloc(sheet->rows * runs, sizeof(*sheet->own));
	sheet->judged = xcalloc(sheet->rows * runs, sizeof(*sheet->judged));
	sheet->is_ignored = xcalloc(sheet->rows, sizeof(*sheet->is_ignored));
	memcpy(sheet->is_ignored, evidence->is_ignored, first * sizeof(*sheet->is_ignored));
	vector_each(entry, &evidence->whole->entries) {
		ptrdiff_t run = evidence_run(evidence, entry);

		if (run != NO_RUN)
			sheet->own[row_of_frame[entry->leaf.n] * runs + run] +=
				entry->weight.period;
	}
}

static void sheet_init(struct sheet *sheet, const struct evidence *evidence)
{
	size_t runs = evidence->runs->all.count;
	AUTO(visitor_fini) struct visitor visitor = { 0 };

	*sheet = (struct sheet){ .totals = xcalloc(runs, sizeof(*sheet->totals)),
				 .judged_totals = xcalloc(runs, sizeof(*sheet->judged_totals)) };
	add_functions(sheet, evidence);
	for (size_t run = 0; run < runs; run++)
		sheet->totals[run] = report_total(evidence->report, evidence->table, run);
	vector_each(entry, &evidence->report->selection->entries) {
		ptrdiff_t run = evidence_run(evidence, entry);

		// What an ignored row costs is not held against its callers or the total either.
		if (run == NO_RUN || evidence->is_ignored[evidence_own_row(evidence, entry)])
			continue;

		const struct visits *visits = visitor_visit(&visitor, evidence, entry);

		weight_add(&sheet->judged_totals[run], entry->weight);
		vector_each(visit, visits)
			sheet->judged[visit->row * runs + run] += entry->weight.period;
	}
}

static bool is_wall_time(const struct evidence *evidence)
{
	return is_wall_event(
		evidence->report->profile->events.items[evidence->table->first_event].name);
}

static void test_sheet(struct significance *result, struct change timings[TIMINGS],
		       const struct sheet *sheet, const struct evidence *evidence,
		       const struct weight *totals)
{
	AUTO_VECTOR VECTOR(double) sizes = { 0 };

	vector_each(run, &evidence->runs->all)
		vector_push(&sizes, (double)run->size);

	struct measurements in = {
		.rows = sheet->rows,
		.runs = evidence->runs->all.count,
		.base_runs = evidence->runs->base_count,
		.totals = totals,
		.sizes = sizes.items,
		.own = sheet->own,
		.judged = sheet->judged,
		.is_ignored = sheet->is_ignored,
		.min_share = evidence->options->min_share,
		.is_waiting = is_wall_time(evidence),
	};
	struct paired_test test = { &evidence->runs->pairs, sheet->judged_totals,
				    evidence->options->look_share ?: LAST_LOOK_SHARE,
				    evidence->options->threshold };

	if (test.pairs->count)
		paired_significance_init(result, timings, &in, &test);
	else
		significance_init(result, &in);
}

static enum outcome outcome_of(const struct change *change, const struct gate_options *options)
{
	if (!change->is_tested || !change->is_significant ||
	    fabs(change->change) < options->threshold)
		return UNCHANGED;
	return change->change > 0 ? REGRESSED : IMPROVED;
}

static struct judged_row judge_total(const struct sheet *sheet, const struct evidence *evidence,
				     struct change change)
{
	if (!evidence->runs->pairs.count &&
	    memcmp(sheet->totals, sheet->judged_totals,
		   evidence->runs->all.count * sizeof(struct weight)) != 0) {
		AUTO(significance_fini) struct significance narrowed;

		test_sheet(&narrowed, NULL, sheet, evidence, sheet->judged_totals);
		change = narrowed.total;
	}
	change.is_tested &= !gate_ignores_total(evidence->options);
	return (struct judged_row){ TOTAL_NAME, .change = change, .shares = { 1, 1 },
				    .outcome = outcome_of(&change, evidence->options),
				    .origin = { .symbol = TOTAL_NAME, .dso = "" } };
}

static void add_timing(struct judged_event *event, const struct gate_options *options,
		       const char *name, struct change change)
{
	const struct change *total = &event->total.change;

	vector_each(glob, &options->ignored)
		change.is_tested &= strcmp(*glob, name) != 0;
	if (change.is_tested)
		vector_push(&event->timings,
			    (struct judged_row){ name, .change = change,
						 .shares = { change.before / fmax(total->before, 1),
							     change.after / fmax(total->after, 1) },
						 .outcome = outcome_of(&change, options),
						 .origin = { .symbol = name, .dso = "" } });
}

static struct judged_row judge_row(const struct sheet *sheet, const struct evidence *evidence,
				   size_t number, struct change change)
{
	size_t runs = evidence->runs->all.count;
	struct judged_row row = { .name = evidence->names[number],
				  .keys = evidence->keys + number * evidence->key_count,
				  .change = change,
				  .outcome = outcome_of(&change, evidence->options) };

	for (size_t run = 0; run < runs; run++) {
		int side = evidence_side(evidence, run);

		row.shares[side] += (double)sheet->judged[number * runs + run] /
				    fmax((double)sheet->totals[run].period, 1) /
				    (double)evidence_runs_of(evidence, side);
	}
	return row;
}

/** The visits of each row that has changed, in an array with an item for every row. */
static struct visits *gather_visits(const struct evidence *evidence, const struct change *changes)
{
	struct visits *of_row = xcalloc(evidence->table->rows.count, sizeof(*of_row));
	AUTO(visitor_fini) struct visitor visitor = { 0 };

	vector_each(entry, &evidence->report->selection->entries) {
		if (evidence_run(evidence, entry) == NO_RUN ||
		    evidence->is_ignored[evidence_own_row(evidence, entry)])
			continue;

		const struct visits *visits = visitor_visit(&visitor, evidence, entry);

		vector_each(visit, visits)
			if (outcome_of(&changes[visit->row], evidence->options) != UNCHANGED)
				vector_push(&of_row[visit->row], *visit);
	}
	return of_row;
}

/** The least by which a row surely changed; the greatest rows then do not win by their noise. */
static double sure_change(const struct change *change)
{
	if (!change->before)
		return change->after;
	return change->before * fmax(fmax(change->low, -change->high), 0);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct evidence *evidence = context;
	const struct judged_row *a = left, *b = right;
	double of_a = fabs(a->change.after - a->change.before),
	       of_b = fabs(b->change.after - b->change.before);

	int by_sureness = evidence->runs->pairs.count
				  ? COMPARE(sure_change(&b->change), sure_change(&a->change))
				  : 0;

	return by_sureness ?: COMPARE(of_b, of_a) ?: strcmp(a->name, b->name);
}

/**
 * When most of the code gets faster, that is taken for the machine, and the rest seems to grow.
 * The signs are a total that surely fell, and a row whose cost before correction stayed as it was.
 */
static bool is_left_behind(const struct judged_event *event, const struct judged_row *row,
			   double threshold)
{
	double uncorrected = (1 + row->change.change) * event->machine_ratio - 1;

	return row->outcome == REGRESSED && event->total.outcome == IMPROVED &&
	       uncorrected < threshold && uncorrected > (event->machine_ratio - 1) / 2;
}

static void judge_rows(struct judged_event *event, const struct sheet *sheet,
		       const struct evidence *evidence, const struct significance *tests,
		       struct arena *arena)
{
	AUTO_FREE struct visits *visits = gather_visits(evidence, tests->rows);

	for (size_t number = 0; number < evidence->table->rows.count; number++) {
		if (!tests->rows[number].is_tested)
			continue;

		struct judged_row row = judge_row(sheet, evidence, number, tests->rows[number]);
		struct origin_query query = { evidence, &visits[number], tests->run_scales,
					      row.outcome == REGRESSED ? CANDIDATE : BASE };

		if (is_left_behind(event, &row, evidence->options->threshold)) {
			event->left_behind = event->left_behind ?: row.name;
			row.outcome = UNCHANGED;
		}
		if (row.outcome != UNCHANGED) {
			gate_origin_init(&row.origin, &query, arena);
			find_path_in_pairs(&row, query,
					   sheet->judged + number * evidence->runs->all.count,
					   sheet->totals, arena);
		}
		vector_fini(&visits[number]);
		vector_push(&event->rows, row);
	}
	vector_sort(&event->rows, compare_rows, evidence);
}

/** Gives @periods what the matching rows cost on each side, counting no sample twice. */
static void add_spending(const struct evidence *evidence, const char *glob, double periods[2])
{
	AUTO_FREE bool *matches = xcalloc(evidence->table->rows.count, sizeof(*matches));
	AUTO(visitor_fini) struct visitor visitor = { 0 };

	for (uint32_t row = 0; row < evidence->table->rows.count; row++)
		matches[row] = evidence_matches(evidence, row, glob);
	vector_each(entry, &evidence->report->selection->entries) {
		ptrdiff_t run = evidence_run(evidence, entry);
		bool counts = false;

		if (run == NO_RUN)
			continue;

		const struct visits *visits = visitor_visit(&visitor, evidence, entry);

		vector_each(visit, visits)
			counts |= matches[visit->row];
		periods[evidence_side(evidence, run)] += counts ? (double)entry->weight.period : 0;
	}
}

static struct judged_budget judge_budget(const struct evidence *evidence, struct budget budget,
					 const struct weight totals[2])
{
	struct judged_budget judged = { .budget = budget };

	add_spending(evidence, budget.glob, judged.shares);
	for (int side = BASE; side <= CANDIDATE; side++)
		judged.shares[side] /= fmax((double)totals[side].period, 1);

	// Wilson's interval, which stays sound near 0 and 1.
	double share = judged.shares[CANDIDATE];
	double pull = BUDGET_DEVIATIONS * BUDGET_DEVIATIONS / (double)totals[CANDIDATE].samples;
	double doubt = sqrt(pull * share * (1 - share) + pull * pull / 4);

	judged.low = fmax((share + pull / 2 - doubt) / (1 + pull), 0);
	judged.high = fmin((share + pull / 2 + doubt) / (1 + pull), 1);
	judged.is_exceeded = share > budget.limit && judged.low > budget.limit;
	return judged;
}

void judged_event_init(struct judged_event *event, const struct evidence *evidence,
		       struct arena *arena)
{
	const struct profile_event *source =
		&evidence->report->profile->events.items[evidence->table->first_event];
	AUTO(sheet_fini) struct sheet sheet;
	AUTO(significance_fini) struct significance tests;
	struct weight totals[2] = { 0 };
	struct string_vector renames = { 0 };
	struct change timings[TIMINGS] = { 0 };

	sheet_init(&sheet, evidence);
	if (!evidence->options->has_exact_names)
		renames_fold(evidence, sheet.judged, &renames, arena);
	test_sheet(&tests, timings, &sheet, evidence, sheet.totals);
	*event = (struct judged_event){
		.name = source->name,
		.unit = source->unit,
		.total = judge_total(&sheet, evidence, tests.total),
		.renames = renames,
		.machine_ratio = tests.machine_ratio,
		.is_machine_guessed = !is_wall_time(evidence) && !evidence->runs->pairs.count &&
				      tests.scaling_rows < LEAST_ROWS_TO_KNOW_MACHINE,
	};
	for (size_t run = 0; run < evidence->runs->all.count; run++) {
		int side = evidence_side(evidence, run);

		weight_add(&totals[side], sheet.totals[run]);
		event->samples[side] += sheet.judged_totals[run].samples;
	}
	judge_rows(event, &sheet, evidence, &tests, arena);
	for (enum timing timing = 0; timing < TIMINGS; timing++)
		add_timing(event, evidence->options, timing_names[timing], timings[timing]);
	vector_each(budget, &evidence->options->budgets)
		vector_push(&event->budgets, judge_budget(evidence, *budget, totals));
}

void judged_event_fini(struct judged_event *event)
{
	vector_each(row, &event->rows)
		gate_origin_fini(&row->origin);
	vector_fini(&event->rows);
	vector_fini(&event->timings);
	vector_fini(&event->budgets);
	vector_fini(&event->renames);
}
