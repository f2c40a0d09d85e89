/** A recording that is cut at any byte gives exactly the whole samples before the cut. */
#include <zstd.h>

#include "tests/support/perfdata_builder.h"

enum {
	CUTS = 1000,
	SAMPLES = 300,
	HOSTNAME_BIT = 1 << FEATURE_HOSTNAME,
};

/** A recording, and the offsets in it that matter. Sample number i has the period i + 1. */
struct plan {
	struct builder builder;
	size_t start;			// of the records
	size_t sample_ends[SAMPLES];	// how much of the file each sample needs
	struct u64_map looks_finished;	// where a pipe may end, as it has no mark for that
};

static void add_records(struct plan *plan, bool is_compressed)
{
	struct random random = { 1 };
	struct builder *builder = &plan->builder;
	ZSTD_CCtx *zstd = ZSTD_createCCtx();

	plan->start = builder->bytes.count;
	for (size_t done = 0; done < SAMPLES;) {
		size_t end = min_u64(done + 1 + random_below(&random, 9), SAMPLES);
		struct builder round = { 0 };

		*u64_map_at(&plan->looks_finished, builder->bytes.count) = true;
		for (size_t i = done; i < end; i++) {
			put_sample(is_compressed ? &round : builder, 0, i + 1, i + 1);
			plan->sample_ends[i] = builder->bytes.count;
			*u64_map_at(&plan->looks_finished, builder->bytes.count) = true;
		}
		if (is_compressed) {
			// Two blocks to a record, so that one that is cut may still yield samples.
			size_t ends[] = { (done + end + 1) / 2, end },
			       header = builder->bytes.count;
			size_t sample_size = round.bytes.count / (end - done);
			ZSTD_inBuffer input = { round.bytes.items, 0, 0 };
			char packed[1024];
			ZSTD_outBuffer output = { packed, sizeof(packed), 0 };

			for (size_t block = 0, i = done; block < ARRAY_LEN(ends); block++) {
				input.size = (ends[block] - done) * sample_size;
				assert_false(
					ZSTD_compressStream2(zstd, &output, &input, ZSTD_e_flush));
				for (; i < ends[block]; i++)
					plan->sample_ends[i] =
						header + RECORD_HEADER_SIZE + output.pos;
			}
			put_header(builder, RECORD_COMPRESSED, output.pos);
			text_add_bytes(&builder->bytes, packed, output.pos);
			*u64_map_at(&plan->looks_finished, builder->bytes.count) = true;
		}
		put_header(builder, RECORD_FINISHED_ROUND, 0);
		text_fini(&round.bytes);
		done = end;
	}
	ZSTD_freeCCtx(zstd);
}

static void plan_fini(struct plan *plan)
{
	text_fini(&plan->builder.bytes);
	u64_map_fini(&plan->looks_finished);
}

static void plan_pipe(struct plan *plan, bool is_compressed)
{
	begin_pipe(&plan->builder, (struct attr){ .sample_type = BASIC_FIELDS }, 1);
	add_records(plan, is_compressed);
}

static void plan_file(struct plan *plan, bool is_compressed)
{
	AUTO(plan_fini) struct plan trial = { 0 };
	struct builder *builder = &plan->builder;

	add_records(&trial, is_compressed);
	begin_file(builder, trial.builder.bytes.count, HOSTNAME_BIT);
	add_records(plan, is_compressed);
	put_words(builder, WORDS(builder->bytes.count + 16, 8));
	put(builder, 4, 4);
	text_add(&builder->bytes, "host");
	u64_map_fini(&plan->looks_finished);
	plan->looks_finished = (struct u64_map){ 0 };
}

static void check_cut(const struct plan *plan, size_t size)
{
	struct builder builder = { 0 };
	AUTO(opened_fini) struct opened opened;
	uint64_t whole = 0;

	text_add_bytes(&builder.bytes, plan->builder.bytes.items, size);
	if (size < plan->start) {
		assert_error(open_built(&opened, &builder), " cut ");
		return;
	}
	assert_no_error(open_built(&opened, &builder));
	while (whole < SAMPLES && plan->sample_ends[whole] <= size)
		whole++;

	struct totals totals = totals_of(opened.recording, 0);

	assert_int_equal(totals.samples, whole);
	assert_int_equal(totals.period, whole * (whole + 1) / 2);
	if (u64_map_get(&plan->looks_finished, size, false))
		assert_int_equal(opened.diagnostics.warnings.count, 0);
	else
		assert_one_warning(&opened, "is incomplete");
}

static void check_cuts(void (*make)(struct plan *, bool), bool is_compressed)
{
	AUTO(plan_fini) struct plan plan = { 0 };

	make(&plan, is_compressed);
	for (size_t i = 0; i < CUTS; i++)
		check_cut(&plan, 1 + i * (plan.builder.bytes.count - 2) / (CUTS - 1));
}

static void a_file(UNUSED void **state)
{
	check_cuts(plan_file, false);
}

static void a_pipe(UNUSED void **state)
{
	check_cuts(plan_pipe, false);
}

static void compressed_records(UNUSED void **state)
{
	check_cuts(plan_pipe, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file),
		cmocka_unit_test(a_pipe),
		cmocka_unit_test(compressed_records),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
