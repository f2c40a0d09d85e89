#include <fcntl.h>
#include <zstd.h>

#include "tests/support/perfdata_builder.h"
#include "ui/info/evlist.h"
#include "ui/info/header.h"

enum {
	SAMPLE_SIZE = 32,
	HOSTNAME_BIT = 1 << FEATURE_HOSTNAME,
};

static const struct attr basic = { .sample_type = BASIC_FIELDS };

static void put_samples(struct builder *builder, unsigned count)
{
	for (unsigned i = 1; i <= count; i++)
		put_sample(builder, 0, i, 3);
}

/** Ten samples, a hostname, and a feature from the future. */
static void put_sound_file(struct builder *builder)
{
	begin_file(builder, 10 * SAMPLE_SIZE, HOSTNAME_BIT | UINT64_C(1) << 60);
	put_samples(builder, 10);
	put_words(builder, WORDS(builder->bytes.count + 32, 8, 0, 0));
	put(builder, 4, 4);
	text_add_bytes(&builder->bytes, "a\033b", 4);
}

static void put_compressed(struct builder *builder, const struct text *records, uint32_t type)
{
	size_t room = ZSTD_compressBound(records->count);
	AUTO_FREE char *packed = xmalloc(room);
	size_t size = ZSTD_compress(packed, room, records->items, records->count, 1);

	for (size_t at = 0; at < size; at += 1001) {
		size_t piece = min_u64(size - at, 1001);

		put_header(builder, type, type == RECORD_COMPRESSED ? piece : 8 + piece + 7);
		if (type == RECORD_COMPRESSED2)
			put(builder, piece, 8);
		text_add_bytes(&builder->bytes, packed + at, piece);
		text_repeat(&builder->bytes, 0, type == RECORD_COMPRESSED ? 0 : 7);
		put_header(builder, RECORD_FINISHED_ROUND, 0);
	}
}

static void a_file_reads_the_same_in_both_byte_orders(UNUSED void **state)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		struct builder builder = { .big_endian = big_endian };
		AUTO(opened_fini) struct opened opened;
		AUTO(text_fini) struct text text = { 0 };

		put_sound_file(&builder);
		assert_no_error(open_built(&opened, &builder));
		assert_int_equal(opened.diagnostics.warnings.count, 0);
		assert_int_equal(totals_of(opened.recording, 0).period, 30);
		assert_int_equal(opened.recording->last_sample_ns, 10);

		header_print(opened.recording, &text);
		assert_holds(text_string(&text),
			     "# hostname : a\\x1bb\n# unknown feature 60, skipped\n");
		stats_print(opened.recording, false, &text);
		assert_holds(text_string(&text),
			     " SAMPLE events:         10  (100.0%)\ncycles stats:\n");
		evlist_print(opened.recording, &(struct evlist_options){ .verbose = true }, &text);
		assert_holds(text_string(&text),
			     "sample_type: TIME|PERIOD|IDENTIFIER, sample_id_all: 1\n");
	}
}

static void a_file_cut_anywhere_keeps_its_whole_records(UNUSED void **state)
{
	const size_t data_offset = 112 + ATTR_SIZE + 16;

	for (size_t size = 1; size < data_offset + 10 * SAMPLE_SIZE + 40; size++) {
		struct builder builder = { 0 };
		AUTO(opened_fini) struct opened opened;

		put_sound_file(&builder);
		builder.bytes.count = size;
		if (size < data_offset) {
			assert_error(open_built(&opened, &builder), "cut short");
			continue;
		}
		assert_no_error(open_built(&opened, &builder));
		assert_true(opened.recording->incomplete);
		assert_one_warning(&opened, "is incomplete: it is truncated");
		assert_int_equal(totals_of(opened.recording, 0).samples,
				 min_u64((size - data_offset) / SAMPLE_SIZE, 10));
	}
}

static void a_killed_recording_is_read_to_its_end(UNUSED void **state)
{
	struct builder builder = { 0 };
	AUTO(opened_fini) struct opened opened;

	begin_file(&builder, 0, HOSTNAME_BIT);
	put_samples(&builder, 5);
	builder.bytes.count--;
	assert_no_error(open_built(&opened, &builder));
	assert_one_warning(&opened, "killed");
	assert_int_equal(totals_of(opened.recording, 0).samples, 4);
}

static void a_real_pipe_is_spooled_and_junk_ends_it(UNUSED void **state)
{
	struct builder builder = { 0 };
	AUTO(opened_fini) struct opened opened;
	int ends[2];

	begin_pipe(&builder, basic, 1);
	put_samples(&builder, 7);
	text_add(&builder.bytes, "[ perf record: Woken up 1 times ]\n");
	assert_int_equal(pipe(ends), 0);
	assert_true(file_write(ends[1], builder.bytes.items, builder.bytes.count));
	text_fini(&builder.bytes);
	close(ends[1]);

	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", ends[0]);

	assert_no_error(open_path(&opened, path));
	close(ends[0]);
	assert_one_warning(&opened, "not a record");
	assert_int_equal(totals_of(opened.recording, 0).samples, 7);
}

static void records_may_be_split_between_compressed_payloads(UNUSED void **state)
{
	const uint32_t types[] = { RECORD_COMPRESSED, RECORD_COMPRESSED2 };
	const unsigned count = 150000;	// more than the decompressor's two buffers hold
	struct builder records = { 0 };

	put_header(&records, RECORD_FINISHED_ROUND, 0);	 // so that samples straddle buffers too
	put_samples(&records, count);
	for (size_t i = 0; i < ARRAY_LEN(types); i++) {
		struct builder builder = { 0 };
		AUTO(opened_fini) struct opened opened;

		begin_pipe(&builder, basic, 1);
		put_compressed(&builder, &records.bytes, types[i]);
		assert_no_error(open_built(&opened, &builder));
		assert_int_equal(opened.diagnostics.warnings.count, 0);
		assert_int_equal(totals_of(opened.recording, 0).period, 3 * count);
	}
	text_fini(&records.bytes);
}

static void save(int folder, const char *name, struct builder *builder)
{
	AUTO_CLOSE int fd = openat(folder, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	assert_true(file_write(fd, builder->bytes.items, builder->bytes.count));
	text_fini(&builder->bytes);
}

static void each_file_of_a_directory_is_a_stream_of_its_own(UNUSED void **state)
{
	const char *const names[] = { "data", "data.0", "data.1", "data.2" };
	char path[] = "/tmp/perfsift-test-XXXXXX";
	AUTO_CLOSE int folder = open(mkdtemp(path), O_DIRECTORY | O_CLOEXEC);
	struct builder builder = { 0 }, records = { 0 };
	AUTO(opened_fini) struct opened opened;

	assert_error(open_path(&opened, path), "no file 'data'");
	begin_file(&builder, SAMPLE_SIZE, 0);
	put_samples(&builder, 1);
	save(folder, names[0], &builder);
	save(folder, names[1], &builder);  // empty
	put_samples(&records, 100);
	for (size_t i = 2; i < ARRAY_LEN(names); i++) {
		put_compressed(&builder, &records.bytes, RECORD_COMPRESSED);
		save(folder, names[i], &builder);
	}
	text_fini(&records.bytes);

	struct error *error = open_path(&opened, path);

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		unlinkat(folder, names[i], 0);
	rmdir(path);
	assert_no_error(error);
	assert_int_equal(totals_of(opened.recording, 0).samples, 201);
}

static void what_is_no_recording_is_refused_by_name(UNUSED void **state)
{
	struct builder builder = { 0 };
	AUTO(opened_fini) struct opened opened;

	assert_error(open_path(&opened, "/nonexistent/perf.data"),
		     "/nonexistent/perf.data: No such file");
	assert_error(open_path(&opened, "/dev/zero"), "/dev/zero is not a perf.data");
	assert_error(open_built(&opened, &builder), "is empty");
	begin_pipe(&builder, basic, 0);
	assert_error(open_built(&opened, &builder), "describes no events");
}

static void damage_never_yields_more_samples_than_the_index_counted(UNUSED void **state)
{
	struct random random = { 1 };

	for (int round = 0; round < 2000; round++) {
		struct builder builder = { .big_endian = round & 1 };
		AUTO(opened_fini) struct opened opened;

		put_sound_file(&builder);
		for (int i = 0; i < 6; i++)
			builder.bytes.items[random_below(&random, builder.bytes.count)] =
				(char)random_u64(&random);

		struct error *error = open_built(&opened, &builder);

		if (!error)
			assert_true(totals_of(opened.recording, 0).samples <=
				    opened.recording->events.items[0].sample_records);
		error_free(error);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_reads_the_same_in_both_byte_orders),
		cmocka_unit_test(a_file_cut_anywhere_keeps_its_whole_records),
		cmocka_unit_test(a_killed_recording_is_read_to_its_end),
		cmocka_unit_test(a_real_pipe_is_spooled_and_junk_ends_it),
		cmocka_unit_test(records_may_be_split_between_compressed_payloads),
		cmocka_unit_test(each_file_of_a_directory_is_a_stream_of_its_own),
		cmocka_unit_test(what_is_no_recording_is_refused_by_name),
		cmocka_unit_test(damage_never_yields_more_samples_than_the_index_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
