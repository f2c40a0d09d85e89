#include "util/gate/machine_speed.h"

#include <math.h>

// Rows differ by about this much however many samples they have, so none can outvote the rest.
#define ROW_SPREAD 0.02
#define AGREEING_DEVIATIONS 2.5

static double weight_of(const struct log_ratio *ratio)
{
	return 1 / (ratio->variance + ROW_SPREAD * ROW_SPREAD);
}

static int compare_values(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE(((const struct log_ratio *)left)->value,
		       ((const struct log_ratio *)right)->value);
}

/** "The machine is the same" gets nearly the heaviest vote, which settles two rows that differ. */
static double weighted_median(struct log_ratios *ratios)
{
	double heaviest = 0, total = 0;

	vector_sort(ratios, compare_values, NULL);
	vector_each(ratio, ratios) {
		heaviest = fmax(heaviest, weight_of(ratio));
		total += weight_of(ratio);
	}

	double same_machine = 0.99 * heaviest, left = (total + same_machine) / 2;

	vector_each(ratio, ratios) {
		if (ratio->value > 0 && same_machine) {
			left -= same_machine;
			same_machine = 0;
			if (left <= 0)
				return 0;
		}
		left -= weight_of(ratio);
		if (left <= 0)
			return ratio->value;
	}
	return 0;
}

struct log_ratio machine_speed_agreed(struct log_ratios *ratios)
{
	struct log_ratio agreed = { weighted_median(ratios), 0 };

	// Rows that changed do not mislead the median; the mean of those near it is more precise.
	for (int round = 0; round < 3; round++) {
		double weight = 0, sum = 0, variance = 0;

		vector_each(ratio, ratios) {
			double own = weight_of(ratio);

			if (fabs(ratio->value - agreed.value) * sqrt(own) > AGREEING_DEVIATIONS)
				continue;
			weight += own;
			sum += own * ratio->value;
			variance += own * own * ratio->variance;
		}
		if (weight)
			agreed = (struct log_ratio){ sum / weight, variance / (weight * weight) };
	}
	return agreed;
}
