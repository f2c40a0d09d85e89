#include "util/pprof/pprof_file.h"

#include <inttypes.h>
#include <unistd.h>

#include "util/pprof/folded_stacks.h"
#include "util/pprof/pprof_events.h"
#include "util/system/decompress.h"
#include "util/system/file.h"

enum {
	SAMPLE_SCRATCH_SIZE = 64 * 1024
};

/** Memory for protobuf-c. Two bytes of a file can ask for a hundred, so there is a limit. */
struct pool {
	struct arena *arena;
	char *scratch;	// used first
	size_t scratch_left;
	uint64_t taken;
};

static void *pool_alloc(void *context, size_t size)
{
	struct pool *pool = context;

	size = (size + 7) & ~(size_t)7;
	if (size && size <= pool->scratch_left) {
		pool->scratch_left -= size;
		return pool->scratch + pool->scratch_left;
	}
	pool->taken += size;
	return pool->taken > 2ULL * PPROF_MAX_SIZE ? NULL : arena_alloc(pool->arena, size ?: 1);
}

static void pool_free(UNUSED void *context, UNUSED void *memory)
{
}

static struct error *read_bytes(struct pprof_file *file, int fd)
{
	AUTO(text_fini) struct text packed = { 0 };

	if (lseek(fd, 0, SEEK_END) > PPROF_MAX_SIZE)
		return error_new("it is larger than %d bytes", PPROF_MAX_SIZE);
	if (lseek(fd, 0, SEEK_SET) || !file_read_rest(fd, &packed))
		return error_from_errno("reading");
	if (decompress_recognises(packed.items, packed.count))
		return decompress(packed.items, packed.count, PPROF_MAX_SIZE, &file->bytes);
	file->bytes = packed;
	packed = (struct text){ 0 };
	return NULL;
}

static struct error *unpack_head(struct pprof_file *file)
{
	struct cursor cursor = cursor_over(file->bytes.items, file->bytes.count, false);
	struct pool pool = { .arena = &file->arena };
	AUTO(text_fini) struct text head = { 0 };

	while (cursor_left(&cursor)) {
		const uint8_t *start = cursor.at;
		struct pprof_field field = pprof_wire_next(&cursor);

		if (cursor.overrun)
			return error_new("it is cut short or damaged at byte %td",
					 (const char *)start - file->bytes.items);
		if (field.number != PPROF_SAMPLE_FIELD || field.wire_type != PPROF_WIRE_BYTES)
			text_add_bytes(&head, start, cursor.at - start);
	}
	file->head = pprof__profile__unpack(&(ProtobufCAllocator){ pool_alloc, pool_free, &pool },
					    head.count, (const uint8_t *)text_string(&head));
	return file->head ? NULL : error_new("its tables are damaged or too large");
}

static struct error *check_string(const struct pprof_file *file, uint64_t position)
{
	if (position < file->strings.count)
		return NULL;
	return error_new("string %" PRIu64 " is past the end of the string table", position);
}

static const char *copy_string(struct pprof_file *file, ProtobufCBinaryData bytes)
{
	return bytes.len ? arena_string(&file->arena, (const char *)bytes.data, bytes.len) : "";
}

static struct error *read_strings(struct pprof_file *file)
{
	const Pprof__Profile *head = file->head;

	if (!head->n_strings || head->strings[0].len)
		return error_new("its string table is missing, or does not begin with \"\"");
	for (size_t i = 0; i < head->n_strings; i++)
		vector_push(&file->strings, copy_string(file, head->strings[i]));
	for (size_t i = 0; head->details && i < head->details->n_raw_strings; i++) {
		const Pprof__RawString *raw = head->details->raw_strings[i];
		struct error *error = check_string(file, raw->position);

		if (error)
			return error;
		file->strings.items[raw->position] = copy_string(file, raw->value);
	}
	return NULL;
}

static struct error *check_version(const struct pprof_file *file)
{
	for (size_t i = 0; i < file->head->n_comments; i++) {
		struct error *error = check_string(file, file->head->comments[i]);

		if (error)
			return error_wrap(error, "comment");

		const char *comment = file->strings.items[file->head->comments[i]];
		unsigned long version =
			starts_with(comment, PPROF_VERSION_MARK)
				? strtoul(comment + strlen(PPROF_VERSION_MARK), NULL, 10)
				: 0;

		if (version > PPROF_VERSION)
			return error_new(
				"it is a perfsift profile of version %lu, and this perfsift reads up to version %d; use a newer one",
				version, PPROF_VERSION);
	}
	return NULL;
}

static struct error *add_id(struct u64_map *ids, uint64_t id)
{
	size_t position = ids->count;

	if (!id || u64_map_intern(ids, &(struct u64_pair){ id, position }) != position)
		return error_new("its id is 0, or is used twice");
	return NULL;
}

/** An id of 0 stands for none. */
static struct error *check_id(const struct u64_map *ids, uint64_t id, const char *kind)
{
	if (!id || u64_map_get(ids, id, UINT64_MAX) != UINT64_MAX)
		return NULL;
	return error_new("there is no %s %" PRIu64, kind, id);
}

static struct error *index_mapping(struct pprof_file *file, const Pprof__Mapping *mapping)
{
	uint64_t last = max_u64(max_u64(mapping->path, mapping->build_id),
				max_u64(mapping->name, mapping->kind));

	return error_wrap(check_string(file, last) ?: add_id(&file->mappings, mapping->id),
			  "mapping %" PRIu64, mapping->id);
}

static struct error *index_function(struct pprof_file *file, const Pprof__Function *function)
{
	uint64_t last = max_u64(max_u64(function->name, function->system_name), function->file);

	last = max_u64(last, max_u64(function->bare_name, function->unit));
	return error_wrap(check_string(file, last) ?: add_id(&file->functions, function->id),
			  "function %" PRIu64, function->id);
}

static struct error *index_location(struct pprof_file *file, const Pprof__Location *location)
{
	struct error *error = add_id(&file->locations, location->id)
				      ?: check_id(&file->mappings, location->mapping, "mapping");

	for (size_t i = 0; i < location->n_lines && !error; i++)
		error = check_id(&file->functions, location->lines[i]->function, "function");
	if (!error && location->n_lines > MAX_INLINE_DEPTH)
		error = error_new("it has more than %d inlined calls", MAX_INLINE_DEPTH);
	if (!error && location->cpumode > PERF_RECORD_MISC_CPUMODE_MASK)
		error = error_new("there is no cpumode %" PRIu32, location->cpumode);
	return error_wrap(error, "location %" PRIu64, location->id);
}

static struct error *check_details(const struct pprof_file *file, const Pprof__Details *details)
{
	struct error *error = NULL;

	for (size_t i = 0; i < details->n_events && !error; i++)
		error = check_string(file, details->events[i]->group_name)
				?: check_string(file, details->events[i]->processor);
	for (size_t i = 0; i < details->n_label_types && !error; i++)
		error = details->label_types[i]->type > LABEL_FRAME
				? error_new("a label has an unknown type")
				: check_string(file, details->label_types[i]->key);
	return error;
}

static struct error *index_tables(struct pprof_file *file)
{
	const Pprof__Profile *head = file->head;
	struct error *error = head->details ? check_details(file, head->details) : NULL;

	for (size_t i = 0; i < head->n_sample_types && !error; i++)
		error = error_wrap(check_string(file, max_u64(head->sample_types[i]->name,
							      head->sample_types[i]->unit)),
				   "sample type %zu", i + 1);
	for (size_t i = 0; i < head->n_mappings && !error; i++)
		error = index_mapping(file, head->mappings[i]);
	for (size_t i = 0; i < head->n_functions && !error; i++)
		error = index_function(file, head->functions[i]);
	for (size_t i = 0; i < head->n_locations && !error; i++)
		error = index_location(file, head->locations[i]);
	return error;
}

struct error *pprof_file_init(struct pprof_file *file, const char *path, int fd)
{
	*file = (struct pprof_file){ 0 };
	file->path = arena_strdup(&file->arena, path);

	struct error *error = read_bytes(file, fd);
	enum folded_form form = folded_text_form(text_string(&file->bytes), file->bytes.count);

	file->is_folded = form != FOLDED_NONE;
	if (file->is_folded && (error || (error = folded_stacks_to_pprof(&file->bytes, form))))
		return error_wrap(error, "cannot read the folded stacks in %s", path);
	error = error ?: unpack_head(file);
	error = error ?: read_strings(file);
	error = error ?: check_version(file);
	error = error ?: index_tables(file);
	error = error ?: pprof_events_find(file);
	error = error ?: pprof_prune_prepare(file);
	return error_wrap(error, "cannot read the pprof profile %s", path);
}

void pprof_file_fini(struct pprof_file *file)
{
	text_fini(&file->bytes);
	vector_fini(&file->strings);
	vector_fini(&file->events);
	u64_map_fini(&file->mappings);
	u64_map_fini(&file->locations);
	u64_map_fini(&file->functions);
	arena_fini(&file->arena);
	*file = (struct pprof_file){ 0 };
}

/** Most writers number from 1, which spares a look-up for each frame of each sample. */
static bool ids_are_in_order(const struct u64_map *ids)
{
	vector_each(pair, ids)
		if (pair->key != pair->value + 1)
			return false;
	return true;
}

static struct error *check_sample(const struct pprof_file *file, bool in_order,
				  Pprof__Sample *sample)
{
	struct error *error = check_id(&file->locations, sample->stack_top, "location");

	for (size_t i = 0; i < sample->n_labels && !error; i++)
		error = check_string(file,
				     max_u64(sample->labels[i]->key, sample->labels[i]->text));
	if (error)
		return error;
	if (sample->n_locations > MAX_STACK_DEPTH)
		return error_new("it has more than %d frames, which is the limit", MAX_STACK_DEPTH);
	if (sample->n_values != file->head->n_sample_types)
		return error_new("it has %zu values for %zu sample types", sample->n_values,
				 file->head->n_sample_types);
	for (size_t i = 0; i < sample->n_values && !file->head->details; i++)
		if (sample->values[i] > INT64_MAX)
			return error_new(
				"it has a negative value, as a difference of profiles does");
	for (size_t i = 0; i < sample->n_locations; i++) {
		uint64_t id = sample->locations[i];

		sample->locations[i] = in_order ? id - 1 : pprof_file_location(file, id);
		if (sample->locations[i] >= file->locations.count)
			return error_new("there is no location %" PRIu64, id);
	}
	pprof_prune(file, sample);
	return NULL;
}

struct error *pprof_file_each_sample(const struct pprof_file *file, pprof_visitor *visit,
				     void *context)
{
	struct cursor cursor = cursor_over(file->bytes.items, file->bytes.count, false);
	AUTO_FREE char *scratch = xmalloc(SAMPLE_SCRATCH_SIZE);
	bool in_order = ids_are_in_order(&file->locations);
	struct error *error = NULL;
	size_t number = 0;

	while (cursor_left(&cursor) && !error) {
		struct pprof_field field = pprof_wire_next(&cursor);

		if (field.number != PPROF_SAMPLE_FIELD || field.wire_type != PPROF_WIRE_BYTES)
			continue;

		AUTO(arena_fini) struct arena overflow = { 0 };
		struct pool pool = { &overflow, scratch, SAMPLE_SCRATCH_SIZE, 0 };
		Pprof__Sample *sample =
			pprof__sample__unpack(&(ProtobufCAllocator){ pool_alloc, pool_free, &pool },
					      cursor_left(&field.body), field.body.at);

		number++;
		error = sample ? check_sample(file, in_order, sample) ?: visit(context, sample)
			       : error_new("it is damaged");
	}
	return error_wrap(error, "cannot read the pprof profile %s: sample %zu", file->path,
			  number);
}
