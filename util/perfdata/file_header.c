#include "util/perfdata/file_header.h"

#include <math.h>

#include "util/perfdata/damage.h"
#include "util/system/file.h"

#define LITTLE_ENDIAN_MAGIC "PERFILE2"
#define BIG_ENDIAN_MAGIC "2ELIFREP"
#define OLD_MAGIC "PERFFILE"

enum {
	PIPE_HEADER_SIZE = 16,
	OLDEST_HEADER_SIZE = 72,  // it ends before the feature bitmap
	FILE_HEADER_SIZE = 104,
	SECTION_SIZE = 16,
};

struct section {
	uint64_t offset, size;
};

/** The file that holds the header. */
struct source {
	struct recording *recording;
	int fd;
	uint64_t size;
};

DEFINE_VECTOR(byte_vector, uint8_t);

bool file_header_has_magic(const void *bytes, size_t size)
{
	size = min_u64(size, MAGIC_SIZE);
	return !memcmp(bytes, LITTLE_ENDIAN_MAGIC, size) ||
	       !memcmp(bytes, BIG_ENDIAN_MAGIC, size) || !memcmp(bytes, OLD_MAGIC, size);
}

static struct section take_section(struct cursor *cursor)
{
	uint64_t offset = cursor_u64(cursor);

	return (struct section){ offset, cursor_u64(cursor) };
}

static bool source_holds(const struct source *source, struct section section)
{
	return !section.size ||
	       (section.offset <= source->size && section.size <= source->size - section.offset);
}

/** A cursor over @section, read into @buffer; an overrun one if the section cannot be had. */
static struct cursor source_read(const struct source *source, struct section section,
				 struct byte_vector *buffer)
{
	if (!source_holds(source, section))
		return (struct cursor){ .overrun = true };
	vector_reserve(buffer, section.size);
	if (file_read_at(source->fd, buffer->items, section.size, section.offset) !=
	    (ssize_t)section.size)
		return (struct cursor){ .overrun = true };
	return cursor_over(buffer->items, section.size, source->recording->swap);
}

static struct error *damaged_header(const struct source *source, const char *cause)
{
	return error_new("%s is cut short or damaged: %s; copy or record it again",
			 source->recording->path, cause);
}

static struct error *read_events(const struct source *source, struct section section,
				 uint64_t entry_size)
{
	AUTO_VECTOR struct byte_vector table_bytes = { 0 }, id_bytes = { 0 };
	struct cursor table = source_read(source, section, &table_bytes);
	uint64_t ids_size = 0;

	if (table.overrun)
		return damaged_header(source, "its table of events lies past its end");
	if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE)
		return damaged_header(source, "its events have an impossible size");
	while (cursor_left(&table) >= entry_size) {
		struct attr attr = attr_decode(cursor_slice(&table, entry_size - SECTION_SIZE));
		struct cursor ids = source_read(source, take_section(&table), &id_bytes);

		ids_size +=
			cursor_left(&ids);  // events that all claim the same ids must not add up
		if (ids.overrun || ids_size > source->size)
			return damaged_header(source, "the ids of an event lie past its end");
		recording_add_event(source->recording, &attr, ids);
	}
	return NULL;
}

/** The bitmap was written as longs, so on big-endian its layout depends on their size. */
static struct u32_vector list_features(struct cursor bitmap)
{
	struct u32_vector features = { 0 };
	struct cursor first_word = bitmap;
	bool is_64_bit = bits_at(cursor_u64(&first_word), FEATURE_HOSTNAME, 1);	 // always written
	unsigned width = is_64_bit ? 64 : 32;

	for (unsigned base = 0; base < FEATURE_LIMIT; base += width) {
		uint64_t word = is_64_bit ? cursor_u64(&bitmap) : cursor_u32(&bitmap);

		for (; word; word &= word - 1)
			vector_push(&features, base + __builtin_ctzll(word));
	}
	return features;
}

static void lose_feature(struct recording *recording, uint32_t feature)
{
	recording->lost_features |= UINT64_C(1) << min_u64(feature, FEATURE_KNOWN_LIMIT);
}

static void lose_features(struct recording *recording, const struct u32_vector *features)
{
	vector_each(feature, features)
		lose_feature(recording, *feature);
}

/** Reads those of @features that the file holds. */
static struct error *read_features(const struct source *source, const struct u32_vector *features,
				   uint64_t table_offset)
{
	AUTO_VECTOR struct byte_vector buffer = { 0 };
	struct cursor table = source_read(
		source, (struct section){ table_offset, features->count * SECTION_SIZE }, &buffer);
	struct error *error = NULL;

	if (table.overrun)
		lose_features(source->recording, features);
	for (size_t i = 0; !error && !table.overrun && i < features->count; i++) {
		struct section section = take_section(&table);

		if (source_holds(source, section)) {
			error = features_read(source->recording, features->items[i], section.offset,
					      section.size);
		} else {
			source->recording->features.states[features->items[i]] = FEATURE_IS_DAMAGED;
			lose_feature(source->recording, features->items[i]);
		}
	}
	return error;
}

/**
 * perf record sets the data size as it exits. Where it is 0 in a sound file, the feature table
 * follows at once; read as an offset, a record's header would point far past the end.
 */
static bool was_killed(const struct source *source, const struct u32_vector *features)
{
	AUTO_VECTOR struct byte_vector buffer = { 0 };
	const struct recording *recording = source->recording;

	if (recording->data_size)
		return false;
	if (!features->count)
		return recording->data_offset < source->size;

	struct cursor first = source_read(
		source, (struct section){ recording->data_offset, SECTION_SIZE }, &buffer);

	return cursor_u64(&first) > source->size || first.overrun;
}

static struct error *read_rest(const struct source *source, struct cursor bitmap)
{
	struct recording *recording = source->recording;
	struct stream *stream = &recording->streams.items[0];
	struct section data = { recording->data_offset, recording->data_size };
	AUTO_VECTOR struct u32_vector features = list_features(bitmap);
	bool is_killed = was_killed(source, &features);
	bool is_explained = stream->is_cut;  // by what it was unpacked from

	stream->offset = min_u64(data.offset, source->size);
	stream->is_cut = is_killed || !source_holds(source, data);
	if (is_killed)
		damage_note(
			recording,
			"perf record was killed or is still running (stop it with Ctrl-C or SIGTERM, not SIGKILL)");
	else if (stream->is_cut && !is_explained)
		damage_note(
			recording,
			"it is truncated %.0f%% of the way through its records (was it copied whole?)",
			floor(100 * (double)(source->size - stream->offset) / (double)data.size));
	if (stream->is_cut) {
		lose_features(recording, &features);
		return NULL;
	}
	stream->end = stream->offset + data.size;

	struct error *error = read_features(source, &features, stream->end);

	if (recording->lost_features && !is_explained)
		damage_note(recording, "it is truncated after its records (was it copied whole?)");
	return error;
}

static bool needs_swap(const uint8_t *header)
{
	if (!memcmp(header, OLD_MAGIC, MAGIC_SIZE))  // the same both ways, but a header is small
		return load_u64(header + MAGIC_SIZE, false) > UINT32_MAX;
	return !memcmp(header, BIG_ENDIAN_MAGIC, MAGIC_SIZE) != HOST_IS_BIG_ENDIAN;
}

struct error *file_header_read(struct recording *recording)
{
	struct stream *stream = &recording->streams.items[0];
	const struct source source = { recording, stream->fd, stream->end };
	uint8_t bytes[FILE_HEADER_SIZE] = { 0 };
	ssize_t got = file_read_at(source.fd, bytes, sizeof(bytes), 0);

	if (got < 0)
		return error_from_errno("cannot read %s", recording->path);
	recording->has_old_magic = !memcmp(bytes, OLD_MAGIC, MAGIC_SIZE);
	recording->swap = needs_swap(bytes);

	uint64_t header_size = load_u64(bytes + MAGIC_SIZE, recording->swap);

	if ((uint64_t)got < min_u64(max_u64(header_size, PIPE_HEADER_SIZE), sizeof(bytes)))
		return damaged_header(&source, "it ends within its header");
	if (header_size == PIPE_HEADER_SIZE) {
		recording->is_pipe = true;
		stream->offset = PIPE_HEADER_SIZE;
		return NULL;
	}
	if (header_size < OLDEST_HEADER_SIZE)
		return damaged_header(&source, "its header has an impossible size");

	struct cursor header = cursor_over(bytes + PIPE_HEADER_SIZE,
					   min_u64(header_size, sizeof(bytes)) - PIPE_HEADER_SIZE,
					   recording->swap);
	uint64_t entry_size = cursor_u64(&header);
	struct section events = take_section(&header);

	recording->data_offset = cursor_u64(&header);
	recording->data_size = cursor_u64(&header);
	take_section(&header);	// event types, long obsolete
	return read_events(&source, events, entry_size) ?: read_rest(&source, header);
}
