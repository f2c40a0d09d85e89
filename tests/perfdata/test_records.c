#include "tests/support/perfdata_builder.h"

#define BOTH(number) ((uint64_t)(number) << 32 | (number))  // two u32, in either byte order
#define DEFERRED ((uint64_t)-640)

static struct chunk_reader *read_first_chunk(struct opened *opened, struct builder *builder,
					     uint64_t wanted)
{
	assert_no_error(open_built(opened, builder));

	struct chunk_reader *reader = chunk_reader_new(opened->recording, wanted);

	assert_no_error(chunk_reader_load(reader, 0));
	return reader;
}

static const struct sample *next_sample(struct chunk_reader *reader)
{
	const union record *record = chunk_reader_next(reader);

	assert_non_null(record);
	return &record->sample;
}

static void assert_words(struct words words, const uint64_t *expected, size_t count)
{
	assert_int_equal(words.count, count);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(words_at(words, i), expected[i]);
}

static void every_sample_field_is_found_in_both_byte_orders(UNUSED void **state)
{
	const struct attr attr = {
		.sample_type = ((1 << 25) - 1) & ~(PERF_SAMPLE_READ | PERF_SAMPLE_WEIGHT),
		.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | BRANCH_SAMPLE_COUNTERS,
		.sample_regs_user = 5,
	};

	for (int big_endian = 0; big_endian < 2; big_endian++) {
		struct builder builder = { .big_endian = big_endian };
		AUTO(opened_fini) struct opened opened;
		uint64_t mispredicted_in_9_cycles =
			big_endian ? UINT64_C(1) << 63 | UINT64_C(9) << 44 : 1 | 9 << 4;

		begin_pipe(&builder, attr, 1);
		put_record(&builder, PERF_RECORD_SAMPLE,
			   WORDS(FIRST_ID, 0x10, BOTH(7), 50, 0x20, FIRST_ID, 0, BOTH(2),
				 3,						 // to PERIOD
				 2, 0x10, 0x11, BOTH(4),			 // CALLCHAIN, RAW
				 1, 0, 0x30, 0x31, mispredicted_in_9_cycles, 0,	 // BRANCH_STACK
				 2, 0x40, 0x41, 16, 0, 0, 8,  // REGS_USER, STACK_USER
				 UINT64_C(0x0003000200000001), 60, 61, 0, 62, 63, 64, 65, 8, 0));

		struct chunk_reader *reader = read_first_chunk(&opened, &builder, UINT64_MAX);
		const struct sample *sample = next_sample(reader);
		struct branch branch = sample_branch(sample, 0);
		const uint64_t found[] = {
			sample->ip,
			sample->head.tid,
			sample->head.time_ns,
			sample->addr,
			sample->head.cpu,
			sample->period,
			sample->raw_size,
			branch.to,
			branch.mispredicted,
			branch.cycles,
			sample->stack_room,
			sample->stack_size,
			sample->weight,
			sample->instruction_latency,
			sample->retire_latency,
			sample->data_source,
			sample->transaction,
			sample->physical_addr,
			sample->cgroup,
			sample->data_page_size,
			sample->code_page_size,
		};

		assert_words((struct words){ (const uint8_t *)found, ARRAY_LEN(found), false },
			     WORDS(0x10, 7, 50, 0x20, 2, 3, 4, 0x31, 1, 9, 16, 8, 1, 2, 3, 60, 61,
				   62, 63, 64, 65));
		assert_words(sample->chain, WORDS(0x10, 0x11));
		assert_words(sample->user_registers.values, WORDS(0x40, 0x41));
		chunk_reader_free(reader);
	}
}

static void an_empty_branch_stack_may_lack_its_hardware_index(UNUSED void **state)
{
	struct builder builder = { 0 };
	AUTO(opened_fini) struct opened opened;

	begin_pipe(&builder,
		   (struct attr){ .sample_type = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT,
				  .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX },
		   1);
	put_record(&builder, PERF_RECORD_SAMPLE, WORDS(0, 41));
	put_record(&builder, PERF_RECORD_SAMPLE, WORDS(0, 9, 42));

	struct chunk_reader *reader = read_first_chunk(&opened, &builder, UINT64_MAX);

	assert_int_equal(next_sample(reader)->weight, 41);
	assert_int_equal(next_sample(reader)->weight, 42);
	chunk_reader_free(reader);
}

static void leader_sampling_adds_up_in_any_order_of_chunks(UNUSED void **state)
{
	struct builder builder = { 0 };
	AUTO(opened_fini) struct opened opened;

	begin_pipe(&builder,
		   (struct attr){ .sample_type = BASIC_FIELDS | PERF_SAMPLE_READ,
				  .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID },
		   2);
	for (uint64_t i = 1; i <= 20000; i++)
		put_record(&builder, PERF_RECORD_SAMPLE,
			   WORDS(FIRST_ID, i, 1, 2, 5 * i, FIRST_ID, i / 4, FIRST_ID + 1));
	assert_no_error(open_built(&opened, &builder));
	assert_true(opened.recording->chunks.count > 3);
	assert_int_equal(totals_of(opened.recording, 0).period, 100000);
	assert_int_equal(totals_of(opened.recording, 1).period, 5000);
	assert_int_equal(totals_of(opened.recording, 1).samples, 5000);
	assert_int_equal(opened.recording->events.items[1].sample_records, 5000);
}

static void deferred_chains_are_joined_by_thread_and_cookie(UNUSED void **state)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		struct builder builder = { .big_endian = big_endian };
		AUTO(opened_fini) struct opened opened;

		begin_pipe(&builder,
			   (struct attr){ .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
					  .flags = UINT64_C(1) << ATTR_DEFER_CALLCHAIN },
			   1);
		put_record(&builder, PERF_RECORD_SAMPLE, WORDS(BOTH(7), 3, 0x99, DEFERRED, 55));
		put_record(&builder, PERF_RECORD_SAMPLE, WORDS(BOTH(8), 3, 0x99, DEFERRED, 55));
		put_record(&builder, RECORD_CALLCHAIN_DEFERRED, WORDS(55, 2, 0x10, 0x20, BOTH(7)));

		struct chunk_reader *reader = read_first_chunk(&opened, &builder, UINT64_MAX);

		assert_words(next_sample(reader)->chain,
			     WORDS(0x99, PERF_CONTEXT_USER, 0x10, 0x20));
		assert_words(next_sample(reader)->chain, WORDS(0x99));
		chunk_reader_free(reader);
	}
}

static void an_off_cpu_sample_is_taken_from_its_raw_bytes(UNUSED void **state)
{
	struct builder builder = { 0 };
	AUTO(opened_fini) struct opened opened;

	begin_pipe(&builder, (struct attr){ .sample_type = PERF_SAMPLE_RAW }, 1);
	put_header(&builder, RECORD_EVENT_UPDATE, 28);
	put_words(&builder, WORDS(2, FIRST_ID));
	text_add_bytes(&builder.bytes, "offcpu-time", 12);
	put_header(&builder, PERF_RECORD_SAMPLE, 52);
	put(&builder, 48, 4);
	put_words(&builder, WORDS(BOTH(7), 900, 2, PERF_CONTEXT_USER, 0x10, 0));

	struct chunk_reader *reader = read_first_chunk(&opened, &builder, UINT64_MAX);
	const struct sample *sample = next_sample(reader);

	assert_int_equal(sample->head.tid, 7);
	assert_int_equal(sample->period, 900);
	assert_int_equal(sample->ip, 0x10);
	chunk_reader_free(reader);
}

static void put_exit(struct builder *builder, uint32_t pid, uint64_t time_ns)
{
	put_record(builder, PERF_RECORD_EXIT,
		   WORDS(BOTH(pid), BOTH(pid), time_ns, time_ns, FIRST_ID));
}

static void an_untimed_record_follows_those_released_before_it(UNUSED void **state)
{
	struct builder builder = { 0 };
	AUTO(opened_fini) struct opened opened;

	begin_pipe(&builder, (struct attr){ .sample_type = BASIC_FIELDS }, 1);
	put_exit(&builder, 2, 10);
	put_exit(&builder, 1, 0);
	put_header(&builder, RECORD_FINISHED_ROUND, 0);
	put_exit(&builder, 4, 20);
	put_header(&builder, RECORD_FINISHED_ROUND, 0);
	put_exit(&builder, 3, 0);
	put_exit(&builder, 5, 20);
	assert_no_error(open_built(&opened, &builder));

	const struct recording *recording = opened.recording;
	struct chunk_reader *reader = chunk_reader_new(recording, RECORD_BIT(PERF_RECORD_EXIT));
	size_t count = 0;

	for (size_t chunk = 0; chunk < recording->chunks.count; chunk++) {
		assert_no_error(chunk_reader_load(reader, chunk));
		for (const union record *record; (record = chunk_reader_next(reader)); count++)
			assert_memory_equal(
				&record->head.moment,
				&recording->sideband.items[record->sideband.pid - 1].head.moment,
				sizeof(struct moment));
	}
	assert_int_equal(count, 5);
	chunk_reader_free(reader);
}

static void what_cannot_be_used_is_skipped_counted_and_told(UNUSED void **state)
{
	struct builder builder = { 0 };
	AUTO(opened_fini) struct opened opened;

	begin_pipe(&builder, (struct attr){ .sample_type = BASIC_FIELDS }, 2);
	put_sample(&builder, 0, 1, 1);
	put_record(&builder, PERF_RECORD_SAMPLE, WORDS(FIRST_ID));  // too short
	put_sample(&builder, 9, 2, 10);
	put_record(&builder, 4000, WORDS(0));
	put_record(&builder, RECORD_AUXTRACE, WORDS(3));
	text_add(&builder.bytes, "aux");
	put_record(&builder, PERF_RECORD_LOST, WORDS(FIRST_ID, 4, 3, FIRST_ID));
	put_sample(&builder, 1, 4, 100);
	assert_no_error(open_built(&opened, &builder));
	assert_false(opened.recording->incomplete);
	assert_int_equal(totals_of(opened.recording, 0).period, 1);
	assert_int_equal(totals_of(opened.recording, 0).malformed, 1);
	assert_int_equal(totals_of(opened.recording, 1).period, 100);
	assert_int_equal(opened.recording->aux_bytes, 3);
	assert_string_equal(opened.recording->events.items[1].name, "instructions");

	diagnostics_sort(&opened.diagnostics);
	assert_int_equal(opened.diagnostics.warnings.count, 3);
	assert_holds(opened.diagnostics.warnings.items[0].message, "4 records were lost");
	assert_holds(opened.diagnostics.warnings.items[1].message,
		     "1 sample with an id that no event has");
	assert_holds(opened.diagnostics.warnings.items[2].message, "1 record of unknown type");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_sample_field_is_found_in_both_byte_orders),
		cmocka_unit_test(an_empty_branch_stack_may_lack_its_hardware_index),
		cmocka_unit_test(leader_sampling_adds_up_in_any_order_of_chunks),
		cmocka_unit_test(deferred_chains_are_joined_by_thread_and_cookie),
		cmocka_unit_test(an_off_cpu_sample_is_taken_from_its_raw_bytes),
		cmocka_unit_test(an_untimed_record_follows_those_released_before_it),
		cmocka_unit_test(what_cannot_be_used_is_skipped_counted_and_told),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
