#include "util/gate/change.h"

#include <math.h>

double normal_quantile(double tail)
{
	double low = 0, high = 10;

	for (int step = 0; step < 16; step++) {
		double middle = (low + high) / 2;

		*(erfc(middle * M_SQRT1_2) / 2 > tail ? &low : &high) = middle;
	}
	return high;
}

double student_quantile(double normal, double freedom)
{
	return sqrt(freedom *
		    expm1(pow(normal * (8 * freedom + 3) / (8 * freedom + 1), 2) / freedom));
}

/** Rows differ in how restless they are, so the estimates have heavy tails. Sampling has not. */
static double margin(struct noise noise, double tail)
{
	double normal = normal_quantile(tail);

	return hypot(normal * sqrt(noise.sampling),
		     student_quantile(normal, noise.freedom) * sqrt(noise.spread + noise.drift));
}

static double detectable(struct noise noise, double tail)
{
	double needed = margin(noise, tail);

	// The margin is itself an estimate, which other runs would put higher or lower.
	return expm1(needed + POWER_DEVIATIONS * sqrt(noise.sampling + noise.spread + noise.drift +
						      needed * needed / (2 * noise.freedom)));
}

/**
 * Spread and drift multiply a cost, so they are measured against the logarithm of the ratio.
 * Sampling noise is measured against the difference over the mean, which stays finite when a side
 * is 0.
 */
void change_test(struct change *change, struct noise noise, double tail)
{
	double log_ratio = log(change->after / change->before);
	double of_mean = 2 * (change->after - change->before) / (change->after + change->before);
	struct noise more_samples = noise, more_runs = noise;

	more_samples.sampling /= 4;
	more_runs.sampling /= 2;
	more_runs.spread /= 2;
	more_runs.freedom += 2;
	change->detectable = detectable(noise, tail);
	change->with_4x_samples = detectable(more_samples, tail);
	change->with_2x_runs = detectable(more_runs, tail);
	if (!isfinite(log_ratio)) {
		change->is_significant =
			fabs(of_mean) > normal_quantile(tail) * sqrt(noise.sampling);
		change->low = change->is_significant ? change->change : -1;
		change->high = change->is_significant ? change->change : INFINITY;
		return;
	}
	noise.sampling *= of_mean ? pow(log_ratio / of_mean, 2) : 1;
	change->is_significant = fabs(log_ratio) > margin(noise, tail);
	change->low = expm1(log_ratio - margin(noise, tail));
	change->high = expm1(log_ratio + margin(noise, tail));
}
