#include "util/gate/significance.h"

#include <math.h>

#include "util/gate/machine_speed.h"

// The chances that an unchanged program is said to have grown: in any row, and in its total.
#define ROW_ALARM_RATE 0.004
#define TOTAL_ALARM_RATE 0.002

// What a row is taken to vary by between runs at the least, beyond sampling. One run a side cannot
// show which rows are restless, so it must assume more.
#define LEAST_SPREAD 0.01
#define LEAST_SPREAD_OF_ONE_RUN 0.015

// What the noise of all rows is worth to one, in degrees of freedom: for each row, and its bounds.
#define FREEDOM_PER_ROW 0.15
#define LEAST_BORROWED_FREEDOM 1.5
#define MOST_BORROWED_FREEDOM 5
#define FREEDOM_OF_ONE_RUN 4

enum {
	LEAST_SAMPLES_TO_SCALE = 10,
	LEAST_SAMPLES_TO_SHOW_NOISE = 50,
	LEAST_ROWS_TO_SHOW_DRIFT = 12,
	LEAST_ROWS_WITH_ONE_RUN = 5,
};

/**
 * The variance that rows show beyond what is known, fitted in two ways: as the same for all, and as
 * a multiple of their sampling variance. The first suits heavy rows and the second light ones.
 */
struct excess {
	double flat, multiple;
};

/** A row on both sides, after scaling. Variances are relative, and those of a single run. */
struct summary {
	double means[2];
	double sampling;  // expected if the sides do not differ
	double observed;  // 0 with one run a side
};

struct model {
	const struct measurements *in;
	size_t first_run[3];  // of each side, and the end
	double *scales;
	double scale_variance;
	struct excess spread;  // between runs
	struct excess drift;   // between the sides, which more runs do not lessen
	double borrowed_freedom;
};

static double runs_of(const struct model *model, int side)
{
	return (double)(model->first_run[side + 1] - model->first_run[side]);
}

/** The variance of the difference of two means, for each unit of a single run's. */
static double per_run(const struct model *model)
{
	return 1 / runs_of(model, 0) + 1 / runs_of(model, 1);
}

static double sample_period(const struct model *model, size_t run)
{
	struct weight total = model->in->totals[run];

	return fmax((double)total.period, 1) / (double)total.samples / model->scales[run];
}

static struct summary summarise(const struct model *model, const uint64_t *periods)
{
	struct summary summary = { 0 };
	double squares = 0, expected_squares = 0, sampling = 0;

	for (int side = 0; side < 2; side++) {
		double runs = runs_of(model, side), *mean = &summary.means[side];

		for (size_t run = model->first_run[side]; run < model->first_run[side + 1]; run++) {
			*mean += (double)periods[run] / model->scales[run] / runs;
			sampling += sample_period(model, run) / (runs * runs);
		}
		for (size_t run = model->first_run[side]; run < model->first_run[side + 1]; run++)
			squares += pow((double)periods[run] / model->scales[run] - *mean, 2);
		expected_squares += (runs - 1) * *mean * *mean;
	}
	summary.sampling = sampling / per_run(model) / ((summary.means[0] + summary.means[1]) / 2);
	summary.observed = expected_squares ? squares / expected_squares : 0;
	return summary;
}

static struct summary summarise_own(const struct model *model, size_t row)
{
	return summarise(model, model->in->own + row * model->in->runs);
}

/** Brings the runs of each side to the mean speed of that side. */
static void scale_runs(struct model *model)
{
	const struct measurements *in = model->in;
	AUTO_FREE struct summary *rows = xcalloc(in->rows, sizeof(*rows));
	AUTO_VECTOR struct log_ratios ratios = { 0 };

	for (size_t row = 0; row < in->rows; row++)
		rows[row] = summarise_own(model, row);
	for (size_t run = 0; run < in->runs; run++) {
		double period = sample_period(model, run);

		ratios.count = 0;
		for (size_t row = 0; row < in->rows; row++) {
			double mean = rows[row].means[run >= in->base_runs],
			       own = (double)in->own[row * in->runs + run] / model->scales[run];

			if (own && mean >= LEAST_SAMPLES_TO_SCALE * period)
				vector_push(&ratios,
					    (struct log_ratio){ log(own / mean), period / mean });
		}
		model->scales[run] *= exp(machine_speed_agreed(&ratios).value);
	}
}

static bool shows_enough(const struct summary *row, double samples)
{
	return row->means[0] && row->means[1] && row->sampling * samples <= 1;
}

/** Brings the candidate to the speed of the baseline. */
static void scale_sides(struct model *model, struct significance *result)
{
	AUTO_VECTOR struct log_ratios ratios = { 0 };

	for (size_t row = 0; row < model->in->rows; row++) {
		struct summary own = summarise_own(model, row);

		if (shows_enough(&own, LEAST_SAMPLES_TO_SCALE))
			vector_push(&ratios, (struct log_ratio){ log(own.means[1] / own.means[0]),
								 fmax(own.sampling, own.observed) *
									 per_run(model) });
	}

	struct log_ratio agreed = machine_speed_agreed(&ratios);

	result->machine_ratio = exp(agreed.value);
	result->scaling_rows = ratios.count;
	model->scale_variance = agreed.variance;
	for (size_t run = model->in->base_runs; run < model->in->runs; run++)
		model->scales[run] *= result->machine_ratio;
}

/** A row's squared deviation, the variance that is known to be in it, and its sampling variance. */
struct deviation {
	double seen, known, sampling;
};

DEFINE_VECTOR(deviations, struct deviation);

/** A deviation counts at most `cap` times its prediction; pure noise then comes to `average`. */
struct clipping {
	double cap, average;
};

static double excess_for(struct excess excess, double sampling)
{
	return fmax(excess.flat, excess.multiple * sampling);
}

/** The multiple of @unit at which the deviations, on average, are what is predicted. */
static double fit(const struct deviations *deviations, struct excess unit, struct clipping clipping)
{
	double low = 0, high = 1000;

	for (int step = 0; step < 28; step++) {
		double middle = (low + high) / 2, surplus = 0;

		vector_each(row, deviations) {
			double added = excess_for(unit, row->sampling),
			       predicted = row->known + middle * added;

			// A row has a say as far as the excess would show in it.
			surplus += (fmin(row->seen / predicted, clipping.cap) - clipping.average) *
				   added / predicted;
		}
		*(surplus > 0 ? &low : &high) = middle;
	}
	return low;
}

static struct excess fit_excess(const struct deviations *deviations, struct clipping clipping)
{
	return (struct excess){ fit(deviations, (struct excess){ .flat = 1 }, clipping),
				fit(deviations, (struct excess){ .multiple = 1 }, clipping) };
}

/** A few runs say little of a row's own variance, so it is blended with what all rows show. */
static double run_variance(const struct model *model, const struct summary *row)
{
	double own_freedom = (double)model->in->runs - 2;
	double expected = row->sampling + excess_for(model->spread, row->sampling);

	if (!own_freedom)
		return row->sampling + LEAST_SPREAD_OF_ONE_RUN * LEAST_SPREAD_OF_ONE_RUN;
	return fmax((own_freedom * row->observed + model->borrowed_freedom * expected) /
			    (own_freedom + model->borrowed_freedom),
		    row->sampling + LEAST_SPREAD * LEAST_SPREAD);
}

static void measure_noise(struct model *model)
{
	AUTO_VECTOR VECTOR(struct summary) rows = { 0 };
	AUTO_VECTOR struct deviations deviations = { 0 };

	for (size_t row = 0; row < model->in->rows; row++) {
		struct summary own = summarise_own(model, row);

		if (shows_enough(&own, LEAST_SAMPLES_TO_SHOW_NOISE)) {
			vector_push(&rows, own);
			vector_push(&deviations,
				    (struct deviation){ own.observed, own.sampling, own.sampling });
		}
	}
	model->spread = fit_excess(&deviations, (struct clipping){ 9, 1 });
	model->borrowed_freedom =
		fmin(fmax((double)rows.count * FREEDOM_PER_ROW, LEAST_BORROWED_FREEDOM),
		     MOST_BORROWED_FREEDOM);

	// Few rows really change, so among many, the sides' differences show the noise as well.
	deviations.count = 0;
	vector_each(row, &rows)
		vector_push(&deviations,
			    (struct deviation){ pow(log(row->means[1] / row->means[0]), 2),
						run_variance(model, row) * per_run(model),
						row->sampling });
	if (rows.count >=
	    (model->in->runs > 2 ? LEAST_ROWS_TO_SHOW_DRIFT : LEAST_ROWS_WITH_ONE_RUN))
		model->drift = fit_excess(&deviations, (struct clipping){ 2.25, 0.78 });
}

static struct change change_of(const struct summary *row)
{
	return (struct change){ .before = row->means[0],
				.after = row->means[1],
				.change = row->means[1] == row->means[0]
						  ? 0
						  : row->means[1] / row->means[0] - 1 };
}

static void judge_rows(const struct model *model, const uint64_t *total_periods,
		       struct significance *result)
{
	const struct measurements *in = model->in;
	struct summary total = summarise(model, total_periods);
	double tested_cost = 0;

	for (size_t row = 0; row < in->rows; row++) {
		struct summary judged = summarise(model, in->judged + row * in->runs);
		double share =
			fmax(judged.means[0] / total.means[0], judged.means[1] / total.means[1]);

		result->rows[row] = change_of(&judged);
		result->rows[row].is_tested = share > 0 && share >= in->min_share &&
					      !(in->is_ignored && in->is_ignored[row]);
		tested_cost += result->rows[row].is_tested ? judged.means[0] + judged.means[1] : 0;
	}
	for (size_t row = 0; row < in->rows; row++) {
		if (!result->rows[row].is_tested)
			continue;

		struct summary judged = summarise(model, in->judged + row * in->runs);
		struct noise noise = {
			.sampling = judged.sampling * per_run(model) + model->scale_variance,
			.spread = (run_variance(model, &judged) - judged.sampling) * per_run(model),
			.drift = excess_for(model->drift, judged.sampling),
			.freedom = in->runs > 2 ? (double)in->runs - 2 + model->borrowed_freedom
						: FREEDOM_OF_ONE_RUN,
		};

		// The chance of an alarm is shared out by cost, as heavy rows matter most.
		change_test(&result->rows[row], noise,
			    ROW_ALARM_RATE * (judged.means[0] + judged.means[1]) / tested_cost);
	}
}

/** The runs are still unscaled, so their spread is that of the machine. */
static struct change judge_total(const struct model *model, const uint64_t *periods)
{
	struct summary total = summarise(model, periods);
	struct change change = change_of(&total);
	struct noise noise = {
		.spread = fmax(total.observed, LEAST_SPREAD * LEAST_SPREAD) * per_run(model),
		.freedom = (double)(model->in->runs - 2),
	};

	change.low = change.high = change.detectable = change.with_4x_samples =
		change.with_2x_runs = NAN;
	change.is_tested = fmin(runs_of(model, 0), runs_of(model, 1)) >= LEAST_RUNS_FOR_TOTAL &&
			   total.means[0] + total.means[1] > 0;
	if (change.is_tested)
		change_test(&change, noise, TOTAL_ALARM_RATE);
	return change;
}

void significance_init(struct significance *result, const struct measurements *in)
{
	AUTO_FREE uint64_t *total_periods = xcalloc(in->runs, sizeof(*total_periods));

	*result = (struct significance){ .rows = xcalloc(in->rows, sizeof(*result->rows)),
					 .run_scales =
						 xcalloc(in->runs, sizeof(*result->run_scales)) };

	struct model model = { in, { 0, in->base_runs, in->runs }, .scales = result->run_scales };

	for (size_t run = 0; run < in->runs; run++) {
		model.scales[run] = in->sizes ? in->sizes[run] : 1;
		total_periods[run] = in->totals[run].period;
	}
	result->total = judge_total(&model, total_periods);
	result->machine_ratio = 1;
	if (!in->is_waiting) {
		scale_runs(&model);
		scale_sides(&model, result);
	}
	measure_noise(&model);
	judge_rows(&model, total_periods, result);
}

void significance_fini(struct significance *result)
{
	free(result->rows);
	free(result->run_scales);
	*result = (struct significance){ 0 };
}
