// The paired test on draws from recorded pairs, looked at as bench does. With VERBOSE set it prints
// the rates.
#include <math.h>
#include <stdio.h>

#include "tests/support/unit.h"
#include "util/gate/paired.h"

// clang-format off
#include "tests/paired/recorded_pairs.inc"
// clang-format on

#define THRESHOLD 0.05
#define PROGRAM(runs)                                                               \
	{                                                                           \
#runs, runs[0], ARRAY_LEN(runs) / 2, ARRAY_LEN(runs[0]) - FIRST_ROW \
	}

enum {
	CPU,
	WAITING,
	CRITICAL_PATH,
	SAMPLES,
	FIRST_ROW
};

enum {
	MOST_PAIRS = 26,
	MOST_ROWS = 40,
	PERIOD_NS = 50007
};

static const struct program {
	const char *name;
	const uint32_t *runs;
	size_t pairs, rows;
} programs[] = { PROGRAM(lua), PROGRAM(sqlite), PROGRAM(zstd) };

struct draw {
	const struct program *program;
	const uint32_t *runs[MOST_PAIRS][2];
	size_t variants;
	double bias[MOST_PAIRS];  // of the first row, in each variant
};

/** Swapping the sides at random leaves the real noise, and no real difference. */
static struct draw draw_pairs(const struct program *program, bool swaps, struct random *random)
{
	struct draw draw = { program, .variants = 1 };

	for (size_t pair = 0; pair < MOST_PAIRS; pair++) {
		size_t first = 2 * random_below(random, program->pairs) +
			       (swaps && random_below(random, 2));

		for (size_t side = 0; side < 2; side++)
			draw.runs[pair][side] =
				program->runs + (first ^ side) * (FIRST_ROW + program->rows);
	}
	return draw;
}

static bool has_grown(struct change change)
{
	return change.is_tested && change.is_significant && change.change >= THRESHOLD;
}

struct findings {
	bool any, first_row;
};

static struct findings look(const struct draw *draw, size_t count, double share)
{
	struct run_pair pairs[MOST_PAIRS];
	struct weight totals[2 * MOST_PAIRS];
	uint64_t periods[MOST_ROWS * 2 * MOST_PAIRS] = { 0 };
	size_t rows = draw->program->rows;

	for (size_t run = 0; run < 2 * count; run++) {
		size_t pair = run % count, side = run / count, variant = pair % draw->variants;
		const uint32_t *own = draw->runs[pair][side];

		pairs[pair].runs[side] = run;
		pairs[pair].facts[side] = (struct run_facts){
			true,
			{ pair, variant, own[CPU] * 1000UL, own[WAITING] * 1000UL, LABEL_ABSENT,
			  own[CRITICAL_PATH] ? own[CRITICAL_PATH] * 1000UL : LABEL_ABSENT }
		};
		totals[run] = (struct weight){ own[SAMPLES], (uint64_t)own[SAMPLES] * PERIOD_NS };
		for (size_t row = 0; row < rows; row++)
			periods[row * 2 * count + run] = (uint64_t)own[FIRST_ROW + row] * PERIOD_NS;
		periods[run] *= side ? exp(draw->bias[variant]) : 1;
	}

	struct measurements in = { rows,   2 * count,	      count,
				   totals, .judged = periods, .min_share = 0.01 };
	struct paired_test test = { &(struct run_pairs){ pairs, count }, totals, share, THRESHOLD };
	AUTO(significance_fini) struct significance result;
	struct change timings[TIMINGS];

	paired_significance_init(&result, timings, &in, &test);

	struct findings found = { has_grown(result.total), has_grown(result.rows[0]) };

	for (size_t row = 0; row < rows; row++)
		found.any |= has_grown(result.rows[row]);
	for (size_t timing = 0; timing < TIMINGS; timing++)
		found.any |= has_grown(timings[timing]);
	return found;
}

static struct findings benchmark(const struct draw *draw, size_t most_pairs)
{
	for (size_t count = 1; count <= most_pairs; count++) {
		struct findings found = paired_look_share(count)
						? look(draw, count, paired_look_share(count))
						: (struct findings){ 0 };

		if (found.any)
			return found;
	}
	return look(draw, most_pairs, LAST_LOOK_SHARE);
}

static void unchanged_programs_raise_under_one_alarm_in_a_hundred(void **state)
{
	struct random random = { 1 };
	unsigned draws = getenv("VERBOSE") ? 9000 : 900, alarms = 0;

	for (unsigned i = 0; i < draws; i++) {
		struct draw draw = draw_pairs(&programs[i % ARRAY_LEN(programs)], true, &random);

		alarms += benchmark(&draw, LEAST_PAIRS + random_below(&random, 21)).any;
	}
	if (getenv("VERBOSE"))
		printf("# false alarms: %u of %u\n", alarms, draws);
	assert_true(alarms * 100 < draws);
}

static void a_small_function_that_grew_by_a_tenth_is_found(void **state)
{
	struct random random = { 2 };
	const unsigned least_percent[] = { 75, 75, 25 };

	for (size_t i = 0; i < ARRAY_LEN(programs); i++) {
		unsigned found = 0;

		for (int n = 0; n < 100; n++) {
			struct draw draw = draw_pairs(&programs[i], false, &random);

			found += benchmark(&draw, 18).first_row;
		}
		if (getenv("VERBOSE"))
			printf("# %s: found in %u of 100\n", programs[i].name, found);
		assert_in_range(found, least_percent[i], 100);
	}
}

static void builds_that_differ_among_themselves_are_noise(void **state)
{
	struct random random = { 3 };
	unsigned alarms = 0;

	for (int n = 0; n < 200; n++) {
		struct draw draw = draw_pairs(&programs[0], true, &random);

		draw.variants = 6;
		for (size_t variant = 0; variant < draw.variants; variant++)
			draw.bias[variant] = ((double)random_below(&random, 61) - 30) / 100;
		alarms += benchmark(&draw, 24).first_row;
	}
	assert_in_range(alarms, 0, 4);
}

static void the_looks_spend_no_more_than_there_is(void **state)
{
	double spent = LAST_LOOK_SHARE;

	for (size_t pairs = 0; pairs < 100000; pairs++)
		spent += paired_look_share(pairs);
	assert_true(spent > 0.99 && spent <= 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unchanged_programs_raise_under_one_alarm_in_a_hundred),
		cmocka_unit_test(a_small_function_that_grew_by_a_tenth_is_found),
		cmocka_unit_test(builds_that_differ_among_themselves_are_noise),
		cmocka_unit_test(the_looks_spend_no_more_than_there_is),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
