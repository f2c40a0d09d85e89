#include "util/perfdata/recorded_symbols.h"

#include <sys/mman.h>
#include <xxhash.h>

#include "util/perfdata/pprof_wire.h"

enum {
	FEATURE_SIMPLEPERF_FILE = 128,
	FEATURE_SIMPLEPERF_FILE2 = 132,
	FEATURE_HIPERF_SYMBOLS = 192,
	PAGE_BYTES = 4096,
};

// What simpleperf says a file is. The symbols of the others need no placing.
enum {
	SIMPLEPERF_MODULE = 1,
	SIMPLEPERF_ELF,
};

// The numbers of fields in the protocol buffers of FEATURE_SIMPLEPERF_FILE2.
enum {
	FILE_PATH = 1,
	FILE_TYPE,
	FILE_CODE_ADDRESS,
	FILE_SYMBOL,
	FILE_ELF = 6,
	FILE_MODULE,
};

enum {
	SYMBOL_START = 1,
	SYMBOL_SIZE,
	SYMBOL_NAME,
};

struct decoder {
	struct recorded_symbols *all;
	struct arena *arena;
	struct recorded_table table;  // the one that is being read
};

static uint64_t hash_of(const char *path)
{
	return XXH64(path, strlen(path), 0);
}

static struct recorded_table *find(const struct recorded_symbols *all, const char *path)
{
	uint64_t position = all->tables.count
				    ? u64_map_get(&all->table_of_path, hash_of(path), UINT64_MAX)
				    : UINT64_MAX;

	return position == UINT64_MAX || strcmp(all->tables.items[position].path, path) != 0
		       ? NULL
		       : &all->tables.items[position];
}

static const char *keep(struct decoder *decoder, struct cursor text)
{
	const char *start = cursor_left(&text) ? (const char *)text.at : "";

	return arena_string(decoder->arena, start, strnlen(start, cursor_left(&text)));
}

static struct cursor take_sized(struct cursor *bytes)
{
	return cursor_slice(bytes, cursor_u32(bytes));
}

static const char *take_sized_name(struct decoder *decoder, struct cursor *bytes)
{
	return keep(decoder, take_sized(bytes));
}

static const char *take_name(struct decoder *decoder, struct cursor *bytes)
{
	return arena_strdup(decoder->arena, cursor_string(bytes));
}

static void add_symbol(struct decoder *decoder, struct recorded_symbol symbol)
{
	if (*symbol.name)
		vector_push(&decoder->all->symbols, symbol);
}

static void take_symbols(struct decoder *decoder, struct cursor *bytes,
			 const char *(*take)(struct decoder *, struct cursor *))
{
	for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
		struct recorded_symbol symbol = { .start = cursor_u64(bytes) };

		symbol.size = cursor_u32(bytes);
		symbol.name = take(decoder, bytes);
		add_symbol(decoder, symbol);
	}
}

/** @code_offset is UINT64_MAX where the recorder did not know it. */
static void place_simpleperf_table(struct recorded_table *table, uint64_t type,
				   uint64_t code_offset)
{
	bool is_known = code_offset != UINT64_MAX;

	if (type != SIMPLEPERF_ELF && type != SIMPLEPERF_MODULE)
		table->code_address = 0;
	else if (is_known)
		table->code_offset = code_offset;
	table->lacks_code_offset = type == SIMPLEPERF_ELF && !is_known;
}

static void take_file(struct decoder *decoder, struct cursor *bytes)
{
	decoder->table.path = take_name(decoder, bytes);

	uint32_t type = cursor_u32(bytes);

	decoder->table.code_address = cursor_u64(bytes);
	take_symbols(decoder, bytes, take_name);
	place_simpleperf_table(&decoder->table, type,
			       cursor_left(bytes) >= 8 ? cursor_u64(bytes) : UINT64_MAX);
}

static void take_symbol_message(struct decoder *decoder, struct cursor *bytes)
{
	struct recorded_symbol symbol = { .name = "" };

	while (cursor_left(bytes)) {
		struct pprof_field field = pprof_wire_next(bytes);

		if (field.number == SYMBOL_START)
			symbol.start = field.value;
		else if (field.number == SYMBOL_SIZE)
			symbol.size = (uint32_t)field.value;
		else if (field.number == SYMBOL_NAME)
			symbol.name = keep(decoder, field.body);
	}
	add_symbol(decoder, symbol);
}

static void take_file_message(struct decoder *decoder, struct cursor *bytes)
{
	uint64_t type = 0, code_offset = UINT64_MAX;

	while (cursor_left(bytes)) {
		struct pprof_field field = pprof_wire_next(bytes);

		if (field.number == FILE_PATH)
			decoder->table.path = keep(decoder, field.body);
		else if (field.number == FILE_TYPE)
			type = field.value;
		else if (field.number == FILE_CODE_ADDRESS)
			decoder->table.code_address = field.value;
		else if (field.number == FILE_SYMBOL)
			take_symbol_message(decoder, &field.body);
		else if (field.number == FILE_ELF || field.number == FILE_MODULE)
			// Its one field is left out when it is 0.
			code_offset =
				cursor_left(&field.body) ? pprof_wire_next(&field.body).value : 0;
		if (field.body.overrun)
			cursor_fail(bytes);
	}
	place_simpleperf_table(&decoder->table, type, code_offset);
}

static void take_hiperf_file(struct decoder *decoder, struct cursor *bytes)
{
	struct recorded_table *table = &decoder->table;

	table->path = take_sized_name(decoder, bytes);
	cursor_u32(bytes);  // its type, which versions number differently
	table->code_address = cursor_u64(bytes);
	table->code_offset = cursor_u64(bytes);
	if (table->code_address == UINT64_MAX)
		table->code_address = table->code_offset = 0;
	take_sized(bytes);  // its build-id
	take_symbols(decoder, bytes, take_sized_name);
}

bool recorded_symbols_are_in(uint64_t feature)
{
	return feature == FEATURE_SIMPLEPERF_FILE || feature == FEATURE_SIMPLEPERF_FILE2 ||
	       feature == FEATURE_HIPERF_SYMBOLS;
}

static void take_table(struct decoder *decoder, uint64_t feature, struct cursor *bytes)
{
	if (feature == FEATURE_HIPERF_SYMBOLS) {
		take_hiperf_file(decoder, bytes);
		return;
	}

	struct cursor entry = take_sized(bytes);

	(feature == FEATURE_SIMPLEPERF_FILE ? take_file : take_file_message)(decoder, &entry);
	if (entry.overrun)
		cursor_fail(bytes);
}

void recorded_symbols_decode(struct recorded_symbols *all, uint64_t feature, struct cursor *bytes,
			     struct arena *arena)
{
	uint64_t left = feature == FEATURE_HIPERF_SYMBOLS ? cursor_u32(bytes) : UINT64_MAX;

	for (; left && cursor_left(bytes); left--) {
		struct decoder decoder = { all,
					   arena,
					   { .path = "", .first = all->symbols.count } };

		take_table(&decoder, feature, bytes);
		decoder.table.count = all->symbols.count - decoder.table.first;
		if (bytes->overrun || !decoder.table.count)
			continue;
		*u64_map_at(&all->table_of_path, hash_of(decoder.table.path)) = all->tables.count;
		vector_push(&all->tables, decoder.table);
	}
}

void recorded_symbols_place(struct recorded_symbols *all, const struct sideband *record)
{
	struct recorded_table *table =
		record_is_mmap(&record->head) ? find(all, record->name) : NULL;

	if (!table || !table->lacks_code_offset || !(record->mmap.protection & PROT_EXEC))
		return;
	table->code_offset = record->mmap.file_offset + table->code_address % PAGE_BYTES;
	table->lacks_code_offset = false;
}

const struct recorded_table *recorded_symbols_find(const struct recorded_symbols *all,
						   const char *path)
{
	return find(all, path);
}

void recorded_symbols_fini(struct recorded_symbols *all)
{
	vector_fini(&all->tables);
	vector_fini(&all->symbols);
	u64_map_fini(&all->table_of_path);
}
