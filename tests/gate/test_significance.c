// The gate's statistics on simulated runs, whose truth is known. With VERBOSE set it prints the
// rates.
#include <math.h>
#include <stdio.h>

#include "tests/support/unit.h"
#include "util/gate/significance.h"

enum {
	MOST_ROWS = 200,
	MOST_RUNS = 10,
	PERIOD = 1000,
	DRAWS = 1000
};

struct world {
	size_t rows;	 // their shares fall off as 1, 1/2, 1/3...
	double samples;	 // in a run
	double spread;	 // of a typical row between runs; some rows are several times as restless
	double machine;	 // how much each run's overall speed varies
	size_t runs;	 // on each side

	// The candidate.
	double slower_machine;
	size_t changed_row;
	double growth;
	bool row_is_new;
};

static double uniform(struct random *random)
{
	return ((double)(random_u64(random) >> 11) + 0.5) / 0x1p53;
}

static double normal(struct random *random)
{
	double radius = sqrt(-2 * log(uniform(random)));

	return radius * cos(2 * M_PI * uniform(random));
}

static uint64_t poisson(struct random *random, double mean)
{
	uint64_t count = 0;

	if (mean > 30)
		return (uint64_t)fmax(0, round(mean + sqrt(mean) * normal(random)));
	while ((mean += log(uniform(random))) > 0)
		count++;
	return count;
}

static struct significance simulate(const struct world *world, struct random *random)
{
	uint64_t periods[MOST_ROWS * MOST_RUNS];
	struct weight totals[MOST_RUNS] = { 0 };
	double speeds[MOST_RUNS], harmonic = 0;
	size_t runs = 2 * world->runs;
	struct significance result;

	for (size_t run = 0; run < runs; run++)
		speeds[run] = exp(world->machine * normal(random)) *
			      (run < world->runs ? 1 : 1 + world->slower_machine);
	for (size_t row = 0; row < world->rows; row++)
		harmonic += 1.0 / (row + 1);
	for (size_t row = 0; row < world->rows; row++) {
		double spread = world->spread * exp(0.4 * normal(random));

		for (size_t run = 0; run < runs; run++) {
			double mean = world->samples / (row + 1) / harmonic * speeds[run] *
				      exp(spread * normal(random));

			if (row == world->changed_row)
				mean *= run >= world->runs ? 1 + world->growth : !world->row_is_new;

			uint64_t samples = poisson(random, mean);

			periods[row * runs + run] = samples * PERIOD;
			weight_add(&totals[run], (struct weight){ samples, samples * PERIOD });
		}
	}
	significance_init(&result, &(struct measurements){ world->rows, runs, world->runs, totals,
							   periods, periods, NULL, 0.01 });
	return result;
}

static bool regressed(const struct change *change)
{
	return change->is_significant && change->change >= 0.05;
}

struct rates {
	double other_rows, changed_row, total;
	double covered;	 // how often the changed row's interval held the truth
	double detectable;
};

static struct rates rates_of(struct world world)
{
	struct random random = { 5 };
	struct rates rates = { 0 };

	for (int draw = 0; draw < DRAWS; draw++) {
		struct significance result = simulate(&world, &random);
		const struct change *changed = &result.rows[world.changed_row];
		bool other = false;

		for (size_t row = 0; row < world.rows; row++)
			other |= row != world.changed_row && regressed(&result.rows[row]);
		rates.other_rows += (double)other / DRAWS;
		rates.changed_row += (double)regressed(changed) / DRAWS;
		rates.total += (double)regressed(&result.total) / DRAWS;
		rates.covered +=
			(double)(changed->low <= world.growth && world.growth <= changed->high) /
			DRAWS;
		rates.detectable += changed->detectable / DRAWS;
		significance_fini(&result);
	}
	if (getenv("VERBOSE"))
		printf("%zu rows, spread %g, %zu runs, growth %g: others %.4f, row %.4f, total %.4f, detectable %.3f\n",
		       world.rows, world.spread, world.runs, world.growth, rates.other_rows,
		       rates.changed_row, rates.total, rates.detectable);
	return rates;
}

static void unchanged_programs_seldom_raise_an_alarm(void **state)
{
	for (size_t runs = 1; runs <= 5; runs += 2) {
		for (size_t rows = 8; rows <= MOST_ROWS; rows *= 25) {
			for (int noisy = 0; noisy < 2; noisy++) {
				struct rates rates = rates_of((struct world){
					rows, 30000, noisy ? 0.06 : 0.01, 0.11, runs });

				assert_true(rates.other_rows + rates.changed_row + rates.total <=
					    0.01);
			}
		}
	}
}

static void a_slower_function_is_found_on_a_slower_machine(void **state)
{
	struct rates rates =
		rates_of((struct world){ 8, 60000, 0.005, 0.11, 3, .slower_machine = -0.1,
					 .changed_row = 1, .growth = 0.1 });

	assert_true(rates.changed_row >= 0.95 && rates.other_rows <= 0.01 && rates.covered >= 0.98);
}

static void the_heaviest_of_few_rows_is_not_taken_for_the_machine(void **state)
{
	for (size_t rows = 2; rows <= 3; rows++) {
		assert_true(rates_of((struct world){ rows, 30000, 0.005, 0.01, 1, .growth = 0.6 })
				    .changed_row >= 0.95);
		assert_true(rates_of((struct world){ rows, 30000, 0.005, 0.01, 1, .growth = -0.4 })
				    .other_rows <= 0.01);
	}
}

static void a_uniform_slowdown_is_the_totals_and_needs_three_runs(void **state)
{
	struct rates three =
		rates_of((struct world){ 8, 30000, 0.01, 0.01, 3, .slower_machine = 0.2 });
	struct rates two =
		rates_of((struct world){ 8, 30000, 0.01, 0.01, 2, .slower_machine = 0.2 });

	assert_true(three.total >= 0.95 && three.other_rows <= 0.01);
	assert_true(two.total == 0);
}

static void a_new_function_is_found_in_one_noisy_run(void **state)
{
	assert_true(rates_of((struct world){ 200, 5000, 0.1, 0.11, 1, .changed_row = 7,
					     .row_is_new = true })
			    .changed_row >= 0.99);
}

static void the_detectable_change_is_detected_four_times_in_five(void **state)
{
	struct world world = { 200, 30000, 0.03, 0.11, 3, .changed_row = 2 };

	world.growth = rates_of(world).detectable;
	assert_in_range(rates_of(world).changed_row * 100, 70, 95);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unchanged_programs_seldom_raise_an_alarm),
		cmocka_unit_test(a_slower_function_is_found_on_a_slower_machine),
		cmocka_unit_test(the_heaviest_of_few_rows_is_not_taken_for_the_machine),
		cmocka_unit_test(a_uniform_slowdown_is_the_totals_and_needs_three_runs),
		cmocka_unit_test(a_new_function_is_found_in_one_noisy_run),
		cmocka_unit_test(the_detectable_change_is_detected_four_times_in_five),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
