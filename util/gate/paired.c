#include "util/gate/paired.h"

#include <math.h>

// The chances, over all looks, that an unchanged program is said to have grown: in any row, and in
// each of the total and the timings.
#define ROW_ALARM_RATE 0.006
#define WHOLE_ALARM_RATE 0.0005

// The kernel splits CPU time into user and system time by sampling at its own tick.
#define TICK_NS 4e6

// Few builds say little of how builds differ, but Student's t alone would then hide everything.
#define BORROWED_FREEDOM 5

enum {
	LEAST_PAIRS_TO_SWAP = 10,  // fewer cannot be swapped in enough ways
	SWAPS_PER_PAIR = 1024,
};

struct observation {
	double costs[2];
	double log_ratio, sampling;  // the second is the variance that sampling gives the first
	uint64_t variant;
};

DEFINE_VECTOR(observations, struct observation);

struct group {
	double sum, count;
};

/** Variances are those of a single pair. */
struct paired_noise {
	double pairs, sampling, spread;	 // the spread includes the sampling
	double variants, between;	 // that between the variants is beyond the spread
	double critical;  // standard errors that swapping the sides calls for; or 0 if not known
};

double paired_look_share(size_t pairs)
{
	size_t doublings = pairs / LEAST_PAIRS;

	if (pairs % LEAST_PAIRS || __builtin_popcountl(doublings) != 1)
		return 0;
	// A quarter at the first look, then three eighths, and half as much each time: all in
	// all, 1.
	return (1 - LAST_LOOK_SHARE) * (doublings == 1 ? 0.25 : 0.75 / (double)doublings);
}

/** @periods are those of one sample on each side, or 0 for costs that are not sampled. */
static void observe(struct observations *all, const struct run_pair *pair, const double costs[2],
		    const double periods[2])
{
	struct observation one = { { costs[BASE], costs[CANDIDATE] },
				   .variant = pair->facts[BASE].values[RUN_VARIANT] };
	double padded[2];

	for (int side = BASE; side <= CANDIDATE; side++) {
		padded[side] = fmax(costs[side] + periods[side] / 2, 1);
		one.sampling += periods[side] / padded[side];
	}
	one.log_ratio = log(padded[CANDIDATE] / padded[BASE]);
	vector_push(all, one);
}

/** A link order favours some functions in every pair that runs it, which more pairs do not lessen.
 */
static void add_variants(struct paired_noise *noise, const struct observations *all, double mean)
{
	AUTO(u64_map_fini) struct u64_map positions = { 0 };
	AUTO_VECTOR VECTOR(struct group) groups = { 0 };
	double squares = 0;

	vector_each(one, all) {
		uint32_t at = u64_map_intern(&positions, &(struct u64_pair){ .key = one->variant });

		vector_resize(&groups, positions.count);
		groups.items[at].sum += one->log_ratio - mean;
		groups.items[at].count++;
	}
	vector_each(group, &groups)
		squares += group->sum * group->sum / group->count;
	noise->variants = (double)groups.count;
	noise->between =
		groups.count > 1 ? fmax(squares / (noise->variants - 1) - noise->spread, 0) : 0;
}

/** A few pairs may agree by luck, so the margin is never less than sampling alone calls for. */
static double margin(struct paired_noise noise, double tail)
{
	double normal = normal_quantile(tail);
	double within = fmax(student_quantile(normal, noise.pairs - 1) * sqrt(noise.spread),
			     normal * sqrt(noise.sampling));

	if (noise.critical)
		within = fmin(within, noise.critical * sqrt(fmax(noise.spread, noise.sampling)));
	return hypot(within, student_quantile(normal, noise.variants - 1 + BORROWED_FREEDOM) *
				     sqrt(noise.between)) /
	       sqrt(noise.pairs);
}

static double detectable(struct paired_noise noise, double tail)
{
	double variance = (fmax(noise.spread, noise.sampling) + noise.between) / noise.pairs;

	return expm1(margin(noise, tail) + POWER_DEVIATIONS * sqrt(variance));
}

static struct change means_of(const struct observations *all)
{
	struct change change = { 0 };

	vector_each(one, all) {
		change.before += one->costs[BASE] / (double)all->count;
		change.after += one->costs[CANDIDATE] / (double)all->count;
	}
	change.change = change.after == change.before ? 0 : change.after / change.before - 1;
	return change;
}

static void test_change(struct change *change, const struct observations *all, double tail,
			double critical)
{
	struct paired_noise noise = { .pairs = (double)all->count, .critical = critical };
	double mean = 0;

	vector_each(one, all) {
		mean += one->log_ratio / noise.pairs;
		noise.sampling += one->sampling / noise.pairs;
	}
	vector_each(one, all)
		noise.spread += pow(one->log_ratio - mean, 2) / (noise.pairs - 1);
	add_variants(&noise, all, mean);

	struct paired_noise more_samples = noise, more_runs = noise;
	double doubt = margin(noise, tail);

	more_samples.sampling /= 4;
	more_samples.spread -= fmin(noise.spread, noise.sampling) * 3 / 4;
	more_runs.pairs *= 2;
	more_runs.between *= 2;
	change->is_tested = true;
	change->is_significant = fabs(mean) > doubt && mean * change->change > 0;
	// The ratio of the means is not quite the mean of the ratios.
	change->low = fmin(expm1(mean - doubt), change->change);
	change->high = fmax(expm1(mean + doubt), change->change);
	change->detectable = detectable(noise, tail);
	change->with_4x_samples = detectable(more_samples, tail);
	change->with_2x_runs = detectable(more_runs, tail);
}

static void observe_row(struct observations *all, const struct measurements *in,
			const struct paired_test *test, size_t row)
{
	all->count = 0;
	vector_each(pair, test->pairs) {
		double costs[2], periods[2];

		for (int side = BASE; side <= CANDIDATE; side++) {
			struct weight total = in->totals[pair->runs[side]];

			costs[side] = (double)in->judged[row * in->runs + pair->runs[side]];
			periods[side] = (double)total.period / fmax((double)total.samples, 1);
		}
		observe(all, pair, costs, periods);
	}
}

static int compare_descending(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE(*(const double *)right, *(const double *)left);
}

/**
 * If nothing changed, the sides of any pair could as well be swapped. So swapping them at random
 * shows by how many standard errors the worst row stands out by chance, and passes the @threshold
 * too. That is much less than dividing the chance among the rows assumes. @all is row by row.
 */
static double critical_by_swapping(const struct observations *all, size_t pairs, double threshold,
				   double tail)
{
	size_t rows = all->count / pairs, steps = SWAPS_PER_PAIR * pairs;
	double n = (double)pairs, least = 0.9 * log1p(threshold), lowest = normal_quantile(tail);
	AUTO_FREE struct sums {
		double ratios, squares, sampling;
	} *sums = xcalloc(rows, sizeof(*sums));
	AUTO_FREE bool *is_swapped = xcalloc(pairs, sizeof(*is_swapped));
	AUTO_VECTOR VECTOR(double) extremes = { 0 };

	for (size_t pair = 0; pair < pairs; pair++)
		is_swapped[pair] = hash_pair(pair, 1) >> 32 & 1;
	for (size_t i = 0; i < all->count; i++) {
		const struct observation *one = &all->items[i];

		sums[i / pairs].ratios += is_swapped[i % pairs] ? -one->log_ratio : one->log_ratio;
		sums[i / pairs].squares += one->log_ratio * one->log_ratio;
		sums[i / pairs].sampling += one->sampling / n;
	}
	// One pair is swapped in each step. The steps are always the same, and so is the verdict.
	for (size_t step = 0; step < steps; step++) {
		size_t pair = (hash_u64(hash_pair(step, 2)) >> 16) % pairs;
		double shift = (is_swapped[pair] ^= 1) ? -2 : 2, worst = 0;

		for (size_t row = 0; row < rows; row++) {
			struct sums *own = &sums[row];
			double mean =
				(own->ratios += shift * all->items[row * pairs + pair].log_ratio) /
				n;

			if (fabs(mean) >= least)
				worst = fmax(worst, mean * mean * n /
							    fmax((own->squares - n * mean * mean) /
									 (n - 1),
								 own->sampling));
		}
		if (worst > lowest * lowest)
			vector_push(&extremes, sqrt(worst));
	}
	vector_sort(&extremes, compare_descending, NULL);

	// Half of them are falls.
	size_t allowed = (size_t)(2 * tail * (double)steps);

	return allowed < extremes.count ? extremes.items[allowed] : lowest;
}

static void judge_rows(struct change *rows, const struct measurements *in,
		       const struct paired_test *test)
{
	AUTO_VECTOR struct observations all = { 0 }, of_tested = { 0 };
	double totals[2] = { 0 }, tested = 0;

	vector_each(pair, test->pairs)
		for (int side = BASE; side <= CANDIDATE; side++)
			totals[side] += (double)in->totals[pair->runs[side]].period /
					(double)test->pairs->count;
	for (size_t row = 0; row < in->rows; row++) {
		observe_row(&all, in, test, row);
		rows[row] = means_of(&all);

		double share =
			fmax(rows[row].before / totals[BASE], rows[row].after / totals[CANDIDATE]);

		rows[row].is_tested = share > 0 && share >= in->min_share &&
				      !(in->is_ignored && in->is_ignored[row]);
		tested += rows[row].is_tested;
		if (rows[row].is_tested)
			vector_extend(&of_tested, all.items, all.count);
	}

	double critical = test->look_share == LAST_LOOK_SHARE && all.count >= LEAST_PAIRS_TO_SWAP
				  ? critical_by_swapping(&of_tested, all.count, test->threshold,
							 ROW_ALARM_RATE * LAST_LOOK_SHARE)
				  : 0;

	for (size_t row = 0; row < in->rows; row++) {
		if (!rows[row].is_tested)
			continue;
		observe_row(&all, in, test, row);
		test_change(&rows[row], &all, ROW_ALARM_RATE * test->look_share / tested, critical);
	}
}

/** The kernel's count of a run's CPU time, less the share of its samples that is not judged. */
static double judged_cpu(const struct measurements *in, const struct paired_test *test,
			 const struct run_pair *pair, int side)
{
	const uint64_t *facts = pair->facts[side].values;
	double sampled = (double)facts[RUN_CPU] -
			 (facts[RUN_KERNEL] == LABEL_ABSENT ? 0 : (double)facts[RUN_KERNEL]);
	double all = (double)in->totals[pair->runs[side]].period;
	double left_out = all - (double)test->judged_totals[pair->runs[side]].period;

	return (double)facts[RUN_CPU] - sampled * left_out / fmax(all, 1);
}

static struct change judge_total(const struct measurements *in, const struct paired_test *test)
{
	AUTO_VECTOR struct observations all = { 0 };

	vector_each(pair, test->pairs)
		observe(&all, pair,
			(double[]){ judged_cpu(in, test, pair, BASE),
				    judged_cpu(in, test, pair, CANDIDATE) },
			(double[2]){ 0 });

	struct change change = means_of(&all);

	test_change(&change, &all, WHOLE_ALARM_RATE * test->look_share, 0);
	return change;
}

/**
 * Most programs hardly wait, and twice nothing is nothing. So waiting is tested with the baseline's
 * CPU time added to both sides, and its change is in parts of the whole run.
 */
static struct change judge_timing(const struct measurements *in, const struct paired_test *test,
				  enum timing timing)
{
	static const enum run_fact facts[TIMINGS] = { RUN_WAITING, RUN_KERNEL, RUN_CRITICAL_PATH };
	AUTO_VECTOR struct observations all = { 0 };
	double period = timing == TIMING_KERNEL ? TICK_NS : 0, mean_cpu = 0;

	vector_each(pair, test->pairs) {
		uint64_t before = pair->facts[BASE].values[facts[timing]],
			 after = pair->facts[CANDIDATE].values[facts[timing]];
		double cpu = (double)pair->facts[BASE].values[RUN_CPU];
		double added = timing == TIMING_WAITING ? cpu : 0;

		if (before == LABEL_ABSENT || after == LABEL_ABSENT)
			return (struct change){ .before = NAN, .after = NAN };
		observe(&all, pair, (double[]){ (double)before + added, (double)after + added },
			(double[]){ period, period });
		mean_cpu += cpu / (double)test->pairs->count;
	}

	struct change change = means_of(&all);

	test_change(&change, &all, WHOLE_ALARM_RATE * test->look_share, 0);
	if (timing == TIMING_KERNEL)
		change.is_tested = fmax(change.before, change.after) >= in->min_share * mean_cpu;
	if (timing == TIMING_WAITING) {
		change.before = fmax(change.before - mean_cpu, 0);
		change.after = fmax(change.after - mean_cpu, 0);
		change.is_of_whole_run = true;
	}
	return change;
}

/**
 * The critical path has all the noise of the total, and its ratio to the total next to none. So
 * where the sides do the same work, as far as can be told, that ratio is what is tested.
 */
static void test_parallelism(struct change *path, const struct paired_test *test)
{
	AUTO_VECTOR struct observations all = { 0 };

	vector_each(pair, test->pairs) {
		const uint64_t *before = pair->facts[BASE].values,
			       *after = pair->facts[CANDIDATE].values;
		double scale = (double)before[RUN_CPU] / fmax((double)after[RUN_CPU], 1);

		observe(&all, pair,
			(double[]){ (double)before[RUN_CRITICAL_PATH],
				    (double)after[RUN_CRITICAL_PATH] * scale },
			(double[2]){ 0 });
	}
	test_change(path, &all, WHOLE_ALARM_RATE * test->look_share, 0);
}

void paired_significance_init(struct significance *result, struct change timings[TIMINGS],
			      const struct measurements *in, const struct paired_test *test)
{
	size_t runs_of[2] = { in->base_runs, in->runs - in->base_runs };

	*result = (struct significance){
		.rows = xcalloc(in->rows, sizeof(*result->rows)),
		.total = judge_total(in, test),
		.machine_ratio = 1,
		.run_scales = xcalloc(in->runs, sizeof(*result->run_scales)),
	};
	// These make a mean over a side's runs that over the pairs.
	for (size_t run = 0; run < in->runs; run++)
		result->run_scales[run] = INFINITY;
	vector_each(pair, test->pairs)
		for (int side = BASE; side <= CANDIDATE; side++)
			result->run_scales[pair->runs[side]] =
				(double)test->pairs->count / (double)runs_of[side];
	judge_rows(result->rows, in, test);
	for (enum timing timing = 0; timing < TIMINGS; timing++)
		timings[timing] = judge_timing(in, test, timing);
	if (timings[TIMING_CRITICAL_PATH].is_tested && !result->total.is_significant)
		test_parallelism(&timings[TIMING_CRITICAL_PATH], test);
}
