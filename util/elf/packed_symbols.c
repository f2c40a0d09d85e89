#include "util/elf/packed_symbols.h"

#define IN_FILE (UINT32_C(1) << 31)

struct header {
	uint64_t symbol_count, span_count, step_count, step_bits, strings_size;
};

struct packed_symbol {
	uint64_t start, end;
	uint32_t name, unit;  // offsets among the strings, with 0 for NULL; or else IN_FILE
};

enum trait {
	TRAIT_MERITS = 7,
	TRAIT_UNSIZED = 1 << 3,
	TRAIT_OBJECT = 1 << 4,
	TRAIT_INDIRECT = 1 << 5,
	TRAIT_PRIVATE = 1 << 6,
	TRAIT_OUTDATED = 1 << 7,
	SOURCE_SHIFT = 8,
};

_Static_assert(sizeof(struct raw_symbol) <= 16 + 2 * sizeof(char *) + 8, "pack its new members");

static uint16_t traits_of(const struct raw_symbol *symbol)
{
	return symbol->merit | symbol->is_unsized * TRAIT_UNSIZED |
	       symbol->is_object * TRAIT_OBJECT | symbol->is_indirect * TRAIT_INDIRECT |
	       symbol->is_private * TRAIT_PRIVATE | symbol->is_outdated * TRAIT_OUTDATED |
	       symbol->source << SOURCE_SHIFT;
}

static void pad(struct text *bytes)
{
	vector_resize(bytes, (bytes->count + 7) / 8 * 8);
}

static void add_array(struct text *bytes, const void *items, size_t size)
{
	vector_extend(bytes, items, size);
	pad(bytes);
}

static uint32_t pack_string(const char *string, struct cursor file, size_t first,
			    struct text *bytes)
{
	uint64_t within = (uintptr_t)string - (uintptr_t)file.at, offset = bytes->count - first;

	if (!string)
		return 0;
	if (within < min_u64(cursor_left(&file), IN_FILE))
		return IN_FILE | within;
	vector_extend(bytes, string, strlen(string) + 1);
	return offset;
}

void packed_symbols_write(const struct raw_symbols *symbols, const struct range_map *map,
			  struct cursor file, struct text *bytes)
{
	struct header header = { symbols->count, map->starts.count, map->guide.count,
				 map->step_bits, 0 };
	size_t header_at = bytes->count;

	add_array(bytes, &header, sizeof(header));
	add_array(bytes, map->starts.items, map->starts.count * sizeof(uint64_t));
	add_array(bytes, map->values.items, map->values.count * sizeof(uint32_t));
	add_array(bytes, map->guide.items, map->guide.count * sizeof(uint32_t));

	size_t items_at = bytes->count;
	size_t traits_at = items_at + symbols->count * sizeof(struct packed_symbol);

	vector_resize(bytes, traits_at + symbols->count * sizeof(uint16_t));
	pad(bytes);

	size_t strings_at = bytes->count;

	vector_push(bytes, '\0');
	for (size_t i = 0; i < symbols->count; i++) {
		const struct raw_symbol *symbol = &symbols->items[i];
		struct packed_symbol item = { .start = symbol->start, .end = symbol->end };
		uint16_t traits = traits_of(symbol);

		item.name = pack_string(symbol->name, file, strings_at, bytes);
		item.unit = pack_string(symbol->unit, file, strings_at, bytes);
		memcpy(bytes->items + items_at + i * sizeof(item), &item, sizeof(item));
		memcpy(bytes->items + traits_at + i * sizeof(traits), &traits, sizeof(traits));
	}
	pad(bytes);
	header.strings_size = bytes->count - strings_at;
	memcpy(bytes->items + header_at, &header, sizeof(header));
}

static void *take_array(struct cursor *bytes, uint64_t count, size_t item_size)
{
	return (void *)cursor_take(bytes,
				   (cursor_fit(bytes, count, item_size) * item_size + 7) / 8 * 8);
}

/** Every string that begins in the result ends there. */
static struct cursor up_to_last_nul(struct cursor bytes)
{
	const uint8_t *nul = cursor_left(&bytes) ? memrchr(bytes.at, 0, cursor_left(&bytes)) : NULL;

	bytes.end = nul ? nul + 1 : bytes.at;
	return bytes;
}

bool packed_symbols_read(struct cursor *bytes, struct cursor file, struct packed_symbols *symbols,
			 struct range_map *map)
{
	const struct header *header = take_array(bytes, 1, sizeof(*header));

	if (bytes->overrun)
		return false;
	*map = (struct range_map){ .starts.count = header->span_count,
				   .values.count = header->span_count,
				   .guide.count = header->step_count,
				   .step_bits = header->step_bits % 64 };
	map->starts.items = take_array(bytes, header->span_count, sizeof(uint64_t));
	map->values.items = take_array(bytes, header->span_count, sizeof(uint32_t));
	map->guide.items = take_array(bytes, header->step_count, sizeof(uint32_t));
	*symbols = (struct packed_symbols){ .count = header->symbol_count,
					    .file = up_to_last_nul(file) };
	symbols->items = take_array(bytes, header->symbol_count, sizeof(*symbols->items));
	symbols->traits = take_array(bytes, header->symbol_count, sizeof(*symbols->traits));
	symbols->strings = up_to_last_nul(cursor_slice(bytes, header->strings_size));

	bool is_sound = !bytes->overrun && header->strings_size % 8 == 0;

	for (size_t i = 0; is_sound && i < map->guide.count; i++)
		is_sound = map->guide.items[i] < map->starts.count &&
			   (!i || map->guide.items[i - 1] <= map->guide.items[i]);
	return is_sound;
}

static const char *string_at(const struct packed_symbols *symbols, uint32_t offset)
{
	const struct cursor *strings = offset & IN_FILE ? &symbols->file : &symbols->strings;

	return offset && (offset & ~IN_FILE) < cursor_left(strings)
		       ? (const char *)strings->at + (offset & ~IN_FILE)
		       : NULL;
}

struct raw_symbol packed_symbols_get(const struct packed_symbols *symbols, size_t position)
{
	const struct packed_symbol *item = &symbols->items[position];
	unsigned traits = symbols->traits[position];

	return (struct raw_symbol){
		.start = item->start,
		.end = item->end,
		.name = string_at(symbols, item->name) ?: "",
		.unit = string_at(symbols, item->unit),
		.merit = traits & TRAIT_MERITS,
		.source = traits >> SOURCE_SHIFT,
		.is_unsized = traits & TRAIT_UNSIZED,
		.is_object = traits & TRAIT_OBJECT,
		.is_indirect = traits & TRAIT_INDIRECT,
		.is_private = traits & TRAIT_PRIVATE,
		.is_outdated = traits & TRAIT_OUTDATED,
	};
}
