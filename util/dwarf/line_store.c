#include "util/dwarf/line_store.h"

#include "util/base/radix_sort.h"

struct header {
	uint64_t address_count, line_count;
};

/** A string is its offset, or 0 for NULL. Addresses share the lines of their callers. */
struct stored_line {
	uint32_t function, file, linkage, unit;
	uint32_t line, next, start_line, discriminator;
};

static uint64_t stored_line_hash(const struct stored_line *line)
{
	return hash_pair((uint64_t)line->function << 32 | line->file,
			 (uint64_t)line->line << 32 | line->next);
}

static bool stored_line_equal(const struct stored_line *a, const struct stored_line *b)
{
	return !memcmp(a, b, sizeof(*a));
}

DEFINE_TABLE(stored_lines, struct stored_line, stored_line_hash, stored_line_equal);

static const void *take_array(struct cursor *bytes, uint64_t count, size_t item_size)
{
	return cursor_take(bytes, cursor_fit(bytes, count, item_size) * item_size);
}

struct line_store line_store_over(const void *bytes, size_t size)
{
	struct cursor rest = cursor_over(bytes, size, false);
	struct line_store store = { .address_count = cursor_u64(&rest) };

	store.line_count = cursor_u64(&rest);
	store.addresses = take_array(&rest, store.address_count, sizeof(*store.addresses));
	store.firsts = take_array(&rest, store.address_count, sizeof(*store.firsts));
	store.lines = take_array(&rest, store.line_count, sizeof(*store.lines));
	store.strings = (const char *)rest.at;
	store.strings_size = cursor_left(&rest);
	return store.strings_size && !rest.end[-1] ? store : (struct line_store){ 0 };
}

static const uint32_t *find(const struct line_store *store, uint64_t address)
{
	size_t at = 0;

	for (size_t left = store->address_count; left > 1; left -= left / 2)
		at += store->addresses[at + left / 2] <= address ? left / 2 : 0;
	return store->address_count && store->addresses[at] == address ? &store->firsts[at] : NULL;
}

bool line_store_has(const struct line_store *store, uint64_t address)
{
	return find(store, address);
}

static const char *string_at(const struct line_store *store, uint32_t offset)
{
	return offset >= PATH_MD5_SIZE && offset < store->strings_size ? store->strings + offset
								       : NULL;
}

size_t line_store_get(const struct line_store *store, uint64_t address,
		      struct source_line found[MAX_INLINE_DEPTH])
{
	const uint32_t *first = find(store, address);
	size_t count = 0;

	for (uint32_t at = first ? *first : 0;
	     at && at <= store->line_count && count < MAX_INLINE_DEPTH;) {
		const struct stored_line *line = &store->lines[at - 1];

		found[count++] = (struct source_line){
			.function = string_at(store, line->function),
			.file = string_at(store, line->file),
			.line = line->line,
			.linkage = string_at(store, line->linkage),
			.unit = string_at(store, line->unit),
			.start_line = line->start_line,
			.discriminator = line->discriminator,
		};
		at = line->next;
	}
	return count;
}

struct packer {
	struct stored_lines lines;
	struct text strings;
	// Those that are met again at the same place need not be compared.
	struct u64_map offset_by_place, offset_by_number;
	struct interner distinct;
};

/** Adds @string, with the @prefix bytes that come before it. */
static uint32_t pack_string(struct packer *packer, const char *string, size_t prefix)
{
	if (!string)
		return 0;

	uint64_t *offset = u64_map_at(&packer->offset_by_place, (uintptr_t)string << 1 | !prefix);

	if (*offset)
		return *offset;

	size_t size = prefix + strlen(string) + 1;
	uint64_t number = interner_add(&packer->distinct, string - prefix, size);
	uint64_t *known = u64_map_at(&packer->offset_by_number, number << 1 | !prefix);

	if (!*known) {
		*known = packer->strings.count + prefix;
		vector_extend(&packer->strings, string - prefix, size);
	}
	*offset = *known;
	return *offset;
}

static uint32_t pack_lines(struct packer *packer, const struct source_line *lines, size_t count)
{
	uint32_t next = 0;

	while (count--) {
		struct stored_line line = { .line = lines[count].line,
					    .next = next,
					    .start_line = lines[count].start_line,
					    .discriminator = lines[count].discriminator };

		line.function = pack_string(packer, lines[count].function, 0);
		line.file = pack_string(packer, lines[count].file, PATH_MD5_SIZE);
		line.linkage = pack_string(packer, lines[count].linkage, 0);
		line.unit = pack_string(packer, lines[count].unit, 0);
		next = stored_lines_intern(&packer->lines, &line) + 1;
	}
	return next;
}

struct text line_store_pack(const struct line_store *old, struct line_answers *answers)
{
	AUTO_VECTOR struct u64_vector addresses = { 0 };
	AUTO_VECTOR struct u32_vector firsts = { 0 };
	struct source_line found[MAX_INLINE_DEPTH];
	struct packer packer = { 0 };
	struct text bytes = { 0 };

	vector_extend(&addresses, old->addresses, old->address_count);
	vector_each(known, &answers->positions)
		vector_push(&addresses, known->key);
	vector_radix_sort(&addresses);
	vector_resize(&packer.strings, PATH_MD5_SIZE);
	vector_each(address, &addresses) {
		size_t count = line_answers_get(answers, *address, found)
				       ?: line_store_get(old, *address, found);

		vector_push(&firsts, pack_lines(&packer, found, count));
	}

	struct header header = { addresses.count, packer.lines.count };

	text_add_bytes(&bytes, &header, sizeof(header));
	text_add_bytes(&bytes, addresses.items, addresses.count * sizeof(*addresses.items));
	text_add_bytes(&bytes, firsts.items, firsts.count * sizeof(*firsts.items));
	text_add_bytes(&bytes, packer.lines.items, packer.lines.count * sizeof(struct stored_line));
	text_add_bytes(&bytes, packer.strings.items, packer.strings.count);
	stored_lines_fini(&packer.lines);
	text_fini(&packer.strings);
	u64_map_fini(&packer.offset_by_place);
	u64_map_fini(&packer.offset_by_number);
	interner_fini(&packer.distinct);
	return bytes;
}
