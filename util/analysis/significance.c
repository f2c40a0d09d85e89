#include "util/analysis/significance.h"

#include <math.h>

#include "util/analysis/machine_speed.h"

// The chances that an unchanged program is said to have grown: in any row, and in its total.
#define ROW_ALARM_RATE 0.002
#define TOTAL_ALARM_RATE 0.002
#define POWER_DEVIATIONS 0.84  // four times in five

// What a row is taken to vary by between runs at the least, beyond sampling. One run a side cannot
// show which rows are restless, so it must assume more.
#define LEAST_SPREAD 0.01
#define LEAST_SPREAD_OF_ONE_RUN 0.03

enum {
	LEAST_SAMPLES_TO_SCALE = 10,
	LEAST_SAMPLES_TO_SHOW_SPREAD = 50,
	LEAST_ROWS_TO_SHOW_DRIFT = 10,
	BORROWED_FREEDOM = 4,  // what the spread of all rows is worth to one, in degrees of freedom
};

/** A row on both sides, after scaling. Variances are relative, and those of a single run. */
struct summary {
	double means[2];
	double sampling;  // expected if the sides do not differ
	double observed;  // 0 with one run a side
};

struct study {
	const struct measurements *in;
	size_t first_run[3];  // of each side, and the end
	double *scales;
	double scale_variance;
	double spread;	// the variance beyond sampling that rows show between runs
	double drift;	// and that they show between the sides, which more runs do not lessen
};

static double runs_of(const struct study *study, int side)
{
	return (double)(study->first_run[side + 1] - study->first_run[side]);
}

/** The variance of the difference of two means, for each unit of a single run's. */
static double per_run(const struct study *study)
{
	return 1 / runs_of(study, 0) + 1 / runs_of(study, 1);
}

static double sample_period(const struct study *study, size_t run)
{
	struct weight total = study->in->totals[run];

	return fmax((double)total.period, 1) / (double)total.samples / study->scales[run];
}

static struct summary summarise(const struct study *study, const uint64_t *periods)
{
	struct summary summary = { 0 };
	double squares = 0, expected_squares = 0, sampling = 0;

	for (int side = 0; side < 2; side++) {
		double runs = runs_of(study, side), *mean = &summary.means[side];

		for (size_t run = study->first_run[side]; run < study->first_run[side + 1]; run++) {
			*mean += (double)periods[run] / study->scales[run] / runs;
			sampling += sample_period(study, run) / (runs * runs);
		}
		for (size_t run = study->first_run[side]; run < study->first_run[side + 1]; run++)
			squares += pow((double)periods[run] / study->scales[run] - *mean, 2);
		expected_squares += (runs - 1) * *mean * *mean;
	}
	summary.sampling = sampling / per_run(study) / ((summary.means[0] + summary.means[1]) / 2);
	summary.observed = expected_squares ? squares / expected_squares : 0;
	return summary;
}

static struct summary summarise_own(const struct study *study, size_t row)
{
	return summarise(study, study->in->own + row * study->in->runs);
}

/** Brings the runs of each side to the mean speed of that side. */
static void scale_runs(struct study *study)
{
	const struct measurements *in = study->in;
	AUTO_FREE struct summary *rows = xcalloc(in->rows, sizeof(*rows));
	AUTO_VECTOR struct log_ratios ratios = { 0 };

	for (size_t row = 0; row < in->rows; row++)
		rows[row] = summarise_own(study, row);
	for (size_t run = 0; run < in->runs; run++) {
		double period = sample_period(study, run);

		ratios.count = 0;
		for (size_t row = 0; row < in->rows; row++) {
			double mean = rows[row].means[run >= in->base_runs],
			       own = (double)in->own[row * in->runs + run];

			if (own && mean >= LEAST_SAMPLES_TO_SCALE * period)
				vector_push(&ratios,
					    (struct log_ratio){ log(own / mean), period / mean });
		}
		study->scales[run] = exp(machine_speed_agreed(&ratios).value);
	}
}

static bool shows_enough(const struct summary *row, double samples)
{
	return row->means[0] && row->means[1] && row->sampling * samples <= 1;
}

/** Brings the candidate to the speed of the baseline. */
static void scale_sides(struct study *study, struct significance *result)
{
	AUTO_VECTOR struct log_ratios ratios = { 0 };

	for (size_t row = 0; row < study->in->rows; row++) {
		struct summary own = summarise_own(study, row);

		if (shows_enough(&own, LEAST_SAMPLES_TO_SCALE))
			vector_push(&ratios, (struct log_ratio){ log(own.means[1] / own.means[0]),
								 fmax(own.sampling, own.observed) *
									 per_run(study) });
	}

	struct log_ratio agreed = machine_speed_agreed(&ratios);

	result->machine_ratio = exp(agreed.value);
	result->scaling_rows = ratios.count;
	study->scale_variance = agreed.variance;
	for (size_t run = study->in->base_runs; run < study->in->runs; run++)
		study->scales[run] *= result->machine_ratio;
}

/** A squared deviation that was seen, and the variance that is already known to be in it. */
struct excess {
	double seen, known;
};

DEFINE_VECTOR(excesses, struct excess);

/**
 * The variance to add so that the deviations, on average, are what it predicts. Each counts for at
 * most @cap times its prediction, and @average is what that leaves of pure noise.
 */
static double unexplained(const struct excesses *excesses, double cap, double average)
{
	double low = 0, high = 1;

	for (int step = 0; step < 30; step++) {
		double added = (low + high) / 2, surplus = 0;

		// Rows with many samples say the most about it.
		vector_each(excess, excesses)
			surplus += (fmin(excess->seen / (excess->known + added), cap) - average) /
				   (excess->known + added);
		*(surplus > 0 ? &low : &high) = added;
	}
	return low;
}

static double run_variance(const struct study *study, const struct summary *row)
{
	return fmax(row->observed, row->sampling + study->spread);
}

static void measure_noise(struct study *study)
{
	AUTO_VECTOR VECTOR(struct summary) rows = { 0 };
	AUTO_VECTOR struct excesses excesses = { 0 };
	bool has_repeats = study->in->runs > 2;

	for (size_t row = 0; row < study->in->rows; row++) {
		struct summary own = summarise_own(study, row);

		if (shows_enough(&own, LEAST_SAMPLES_TO_SHOW_SPREAD)) {
			vector_push(&rows, own);
			vector_push(&excesses, (struct excess){ own.observed, own.sampling });
		}
	}
	study->spread = fmax(unexplained(&excesses, 9, 1),
			     pow(has_repeats ? LEAST_SPREAD : LEAST_SPREAD_OF_ONE_RUN, 2));

	// Few rows really change, so among many, the sides' differences show the noise as well.
	excesses.count = 0;
	vector_each(row, &rows)
		vector_push(&excesses,
			    (struct excess){ pow(log(row->means[1] / row->means[0]), 2),
					     run_variance(study, row) * per_run(study) });
	if (rows.count >= LEAST_ROWS_TO_SHOW_DRIFT)
		study->drift = unexplained(&excesses, 2.25, 0.78);
}

/** How many standard errors Student's t exceeds with the chance @tail. */
static double critical_value(double tail, double freedom)
{
	double low = 0, high = 10;

	for (int step = 0; step < 40; step++) {
		double z = (low + high) / 2;

		*(erfc(z * M_SQRT1_2) / 2 > tail ? &low : &high) = z;
	}
	// Wallace's approximation, which errs on the safe side in the far tail.
	return sqrt(freedom *
		    expm1(pow(high * (8 * freedom + 3) / (8 * freedom + 1), 2) / freedom));
}

/** The relative variance of a difference of means, in its parts. */
struct noise {
	double sampling;  // known exactly; falls with more samples or runs
	double spread;	  // estimated; falls with more runs
	double drift;	  // estimated
	double freedom;	  // of the estimates
};

static double margin(struct noise noise, double tail, double more_deviations)
{
	double variance = noise.sampling + noise.spread + noise.drift;
	// Satterthwaite: only the estimated part of the variance makes the tails heavy.
	double freedom =
		fmin(noise.freedom * pow(variance / (noise.spread + noise.drift), 2), 1000);

	return (critical_value(tail, freedom) + more_deviations) * sqrt(variance);
}

static double detectable(struct noise noise, double tail)
{
	double of_mean = margin(noise, tail, POWER_DEVIATIONS);

	return of_mean < 2 ? of_mean / (1 - of_mean / 2) : INFINITY;
}

static void test(struct change *change, struct noise noise, double tail)
{
	double difference = change->after - change->before;
	double doubt = margin(noise, tail, 0) * (change->before + change->after) / 2;
	struct noise more_samples = noise, more_runs = noise;

	more_samples.sampling /= 4;
	more_runs.sampling /= 2;
	more_runs.spread /= 2;
	more_runs.freedom += 2;
	change->is_significant = change->is_tested && fabs(difference) > doubt;
	change->low = fmax((difference - doubt) / change->before, -1);
	change->high = (difference + doubt) / change->before;
	change->detectable = detectable(noise, tail);
	change->with_4x_samples = detectable(more_samples, tail);
	change->with_2x_runs = detectable(more_runs, tail);
}

static struct change change_of(const struct summary *row)
{
	return (struct change){ .before = row->means[0],
				.after = row->means[1],
				.change = row->means[1] == row->means[0]
						  ? 0
						  : row->means[1] / row->means[0] - 1 };
}

static void judge_rows(const struct study *study, const uint64_t *total_periods,
		       struct significance *result)
{
	const struct measurements *in = study->in;
	struct summary total = summarise(study, total_periods);

	for (size_t row = 0; row < in->rows; row++) {
		struct summary judged = summarise(study, in->judged + row * in->runs);
		double share =
			fmax(judged.means[0] / total.means[0], judged.means[1] / total.means[1]);

		result->rows[row] = change_of(&judged);
		result->rows[row].is_tested = share > 0 && share >= in->min_share &&
					      !(in->is_ignored && in->is_ignored[row]);
		result->tested_rows += result->rows[row].is_tested;
	}
	for (size_t row = 0; row < in->rows; row++) {
		if (!result->rows[row].is_tested)
			continue;

		struct summary judged = summarise(study, in->judged + row * in->runs);
		struct noise noise = {
			.sampling = judged.sampling * per_run(study) + study->scale_variance,
			.spread = (run_variance(study, &judged) - judged.sampling) * per_run(study),
			.drift = study->drift,
			.freedom = (double)(in->runs - 2 + BORROWED_FREEDOM),
		};

		test(&result->rows[row], noise, ROW_ALARM_RATE / (double)result->tested_rows);
	}
}

/** The runs are still unscaled, so their spread is that of the machine. */
static struct change judge_total(const struct study *study, const uint64_t *periods)
{
	struct summary total = summarise(study, periods);
	struct change change = change_of(&total);
	struct noise noise = {
		.spread = fmax(total.observed, LEAST_SPREAD * LEAST_SPREAD) * per_run(study),
		.freedom = (double)(study->in->runs - 2),
	};

	change.low = change.high = change.detectable = change.with_4x_samples =
		change.with_2x_runs = NAN;
	change.is_tested = fmin(runs_of(study, 0), runs_of(study, 1)) >= LEAST_RUNS_FOR_TOTAL &&
			   total.means[0] + total.means[1] > 0;
	if (change.is_tested)
		test(&change, noise, TOTAL_ALARM_RATE);
	return change;
}

void significance_init(struct significance *result, const struct measurements *in)
{
	AUTO_FREE uint64_t *total_periods = xcalloc(in->runs, sizeof(*total_periods));

	*result = (struct significance){ .rows = xcalloc(in->rows, sizeof(*result->rows)),
					 .run_scales =
						 xcalloc(in->runs, sizeof(*result->run_scales)) };

	struct study study = { in, { 0, in->base_runs, in->runs }, .scales = result->run_scales };

	for (size_t run = 0; run < in->runs; run++) {
		study.scales[run] = 1;
		total_periods[run] = in->totals[run].period;
	}
	result->total = judge_total(&study, total_periods);
	scale_runs(&study);
	scale_sides(&study, result);
	measure_noise(&study);
	judge_rows(&study, total_periods, result);
}

void significance_fini(struct significance *result)
{
	free(result->rows);
	free(result->run_scales);
	*result = (struct significance){ 0 };
}
