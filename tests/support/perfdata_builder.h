/** Builds small recordings in either byte order, and opens them. */
#pragma once

#include <unistd.h>

#include "tests/support/unit.h"
#include "util/perfdata/chunk_reader.h"
#include "util/system/file.h"

#define BASIC_FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)
#define WORDS(...) (const uint64_t[]){ __VA_ARGS__ }, ARRAY_LEN(((const uint64_t[]){ __VA_ARGS__ }))

enum {
	FIRST_ID = 100,	  // each event has one id: this plus its position
	ATTR_SIZE = 160,  // larger than any that exists
};

struct builder {
	struct text bytes;
	bool big_endian;
};

static inline void put(struct builder *builder, uint64_t value, unsigned size)
{
	for (unsigned i = 0; i < size; i++)
		text_add_char(&builder->bytes,
			      (char)(value >> 8 * (builder->big_endian ? size - 1 - i : i)));
}

static inline void put_words(struct builder *builder, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put(builder, words[i], 8);
}

static inline void put_header(struct builder *builder, uint32_t type, size_t body_size)
{
	put(builder, type, 4);
	put(builder, PERF_RECORD_MISC_USER, 2);
	put(builder, RECORD_HEADER_SIZE + body_size, 2);
}

static inline void put_record(struct builder *builder, uint32_t type, const uint64_t *words,
			      size_t count)
{
	put_header(builder, type, 8 * count);
	put_words(builder, words, count);
}

/** A sample of an event with the BASIC_FIELDS. */
static inline void put_sample(struct builder *builder, uint64_t event, uint64_t time_ns,
			      uint64_t period)
{
	put_record(builder, PERF_RECORD_SAMPLE, WORDS(FIRST_ID + event, time_ns, period));
}

/** Only flags of one bit may be set; sample_id_all always is. */
static inline void put_attr(struct builder *builder, struct attr attr)
{
	size_t end = builder->bytes.count + ATTR_SIZE;
	uint64_t flags = 0;

	for (unsigned bit = 0; bit < 64; bit++)
		if (bit == ATTR_SAMPLE_ID_ALL || bits_at(attr.flags, bit, 1))
			flags |= UINT64_C(1) << (builder->big_endian ? 63 - bit : bit);
	put(builder, attr.type, 4);
	put(builder, ATTR_SIZE, 4);
	put_words(builder,
		  WORDS(attr.config, attr.sample_period, attr.sample_type, attr.read_format, flags,
			0, 0, 0, attr.branch_sample_type, attr.sample_regs_user));
	vector_resize(&builder->bytes, end);
}

static inline void put_magic(struct builder *builder)
{
	text_add(&builder->bytes, builder->big_endian ? "2ELIFREP" : "PERFILE2");
}

/** Begins the pipe layout with @count events that are alike but for their config. */
static inline void begin_pipe(struct builder *builder, struct attr attr, unsigned count)
{
	put_magic(builder);
	put(builder, 16, 8);
	for (unsigned i = 0; i < count; i++, attr.config++) {
		put_header(builder, RECORD_ATTR, ATTR_SIZE + 8);
		put_attr(builder, attr);
		put(builder, FIRST_ID + i, 8);
	}
}

/** Begins the file layout with one basic event; @features is the bitmap's first word. */
static inline void begin_file(struct builder *builder, uint64_t data_size, uint64_t features)
{
	const uint64_t entry_size = ATTR_SIZE + 16;

	put_magic(builder);
	put_words(builder, WORDS(104, entry_size, 112, entry_size, 112 + entry_size, data_size, 0,
				 0, features, 0, 0, 0, FIRST_ID));
	put_attr(builder, (struct attr){ .sample_type = BASIC_FIELDS });
	put_words(builder, WORDS(104, 8));
}

struct opened {
	struct recording *recording;
	struct diagnostics diagnostics;
};

static inline void opened_fini(struct opened *opened)
{
	recording_free(opened->recording);
	diagnostics_fini(&opened->diagnostics);
}

static inline struct error *open_path(struct opened *opened, const char *path)
{
	opened->recording = NULL;
	diagnostics_init(&opened->diagnostics);
	return recording_open(path, &opened->diagnostics, &opened->recording)
		       ?: recording_index(opened->recording, 2, &opened->diagnostics);
}

/** Opens and indexes what has been built, and empties the builder. */
static inline struct error *open_built(struct opened *opened, struct builder *builder)
{
	AUTO_CLOSE int fd = -1;

	assert_no_error(file_temporary(&fd));
	assert_true(file_write(fd, builder->bytes.items, builder->bytes.count));
	text_fini(&builder->bytes);

	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);

	return open_path(opened, path);
}

struct totals {
	uint64_t samples, period, malformed;
};

/** Adds up the samples of one event, taking the chunks last to first. */
static inline struct totals totals_of(const struct recording *recording, uint32_t event)
{
	struct chunk_reader *reader = chunk_reader_new(recording, RECORD_BIT(PERF_RECORD_SAMPLE));
	struct totals totals = { 0 };

	for (size_t chunk = recording->chunks.count; chunk--;) {
		assert_no_error(chunk_reader_load(reader, chunk));
		for (const union record *record; (record = chunk_reader_next(reader));) {
			totals.samples += record->head.event == event;
			totals.period += record->head.event == event ? record->sample.period : 0;
		}
	}
	totals.malformed = chunk_reader_malformed(reader);
	chunk_reader_free(reader);
	return totals;
}

static inline void assert_holds(const char *text, const char *words)
{
	if (!strstr(text, words))
		assert_string_equal(text, words);
}

static inline void assert_one_warning(const struct opened *opened, const char *words)
{
	assert_int_equal(opened->diagnostics.warnings.count, 1);
	assert_holds(opened->diagnostics.warnings.items[0].message, words);
}
