/** A difference between two means, and its test against a noise that is given. */
#pragma once

#include <stdbool.h>

#define POWER_DEVIATIONS 0.84  // four times in five

/** Changes are fractions of `before`, and are infinite for a row that is new. */
struct change {
	double before,
		after;	// mean periods of a run; a row's are at the speed of the baseline's machine
	double change;
	double low, high;      // an interval that holds for all tested rows at once
	bool is_of_whole_run;  // changes are instead fractions of the baseline's whole run
	bool is_tested;
	bool is_significant;  // the interval does not hold 0

	// The growth that would be found four times in five: with these runs, and with more.
	double detectable, with_4x_samples, with_2x_runs;
};

/** The relative variance of a difference of means, in its parts. */
struct noise {
	double sampling;  // known exactly; falls with more samples or runs
	double spread;	  // estimated; falls with more runs
	double drift;	  // estimated
	double freedom;	  // of the estimates
};

/**
 * Fills in the interval and what is detectable, from `before`, `after` and `change`. @tail is the
 * chance with which noise alone may pass for growth.
 */
void change_test(struct change *change, struct noise noise, double tail);

/** How many standard deviations a normal variable exceeds with the chance @tail. */
double normal_quantile(double tail);

/** The value of Student's t that has the same tail, by Wallace's approximation. */
double student_quantile(double normal, double freedom);
