#include "util/itrace/blocks.h"

#include "util/disasm/x86.h"
#include "util/symbols/image_code.h"

enum {
	MOST_INSTRUCTIONS = 64,
	MOST_BLOCK_BYTES = MOST_INSTRUCTIONS * 15,
	WINDOW_BYTES = 16 * 1024,
	OVERWRITE_SIZE = 3,  // of a retpoline's mov, without its prefix
};

/** What has been looked up at an offset. */
struct found {
	uint64_t offset;
	uint32_t dso, mode;
	const void *item;  // or NULL
	size_t size;
};

static inline uint64_t found_hash(const struct found *found)
{
	return hash_pair(found->offset, found->dso);
}

static inline bool found_equal(const struct found *a, const struct found *b)
{
	return a->offset == b->offset && a->dso == b->dso && a->mode == b->mode;
}

DEFINE_TABLE(found_table, struct found, found_hash, found_equal);

struct blocks {
	const struct machine *machine;
	struct symbolizer *symbolizer;
	const char *chosen;
	struct x86_decoder *decoders[MODE_FOREIGN];

	pthread_mutex_t lock;  // for the rest
	struct found_table known, windows;
	struct arena arena;
};

struct error *blocks_new(const struct machine *machine, struct symbolizer *symbolizer,
			 const char *chosen, struct blocks **result)
{
	struct blocks *blocks = *result = xmalloc(sizeof(*blocks));

	*blocks = (struct blocks){ machine, symbolizer, chosen, .lock = PTHREAD_MUTEX_INITIALIZER };
	return x86_decoder_new(true, false, &blocks->decoders[MODE_64_BIT])
		       ?: x86_decoder_new(false, false, &blocks->decoders[MODE_32_BIT]);
}

void blocks_free(struct blocks *blocks)
{
	if (!blocks)
		return;
	free(blocks->decoders[MODE_64_BIT]);
	free(blocks->decoders[MODE_32_BIT]);
	found_table_fini(&blocks->known);
	found_table_fini(&blocks->windows);
	arena_fini(&blocks->arena);
	free(blocks);
}

static bool recall(struct blocks *blocks, const struct found_table *table, struct found *key)
{
	pthread_mutex_lock(&blocks->lock);

	const struct found *found = found_table_find(table, key);

	if (found)
		*key = *found;
	pthread_mutex_unlock(&blocks->lock);
	return found;
}

/** Sets the item of @place to up to @size bytes of code, if there is any. */
static void fetch(struct image *image, uint64_t size, struct found *place)
{
	struct code code;
	struct error *error = image_code(image, place->offset, size, &code);

	if (!error && (code.machine == EM_X86_64 || code.machine == EM_386)) {
		place->item = code.bytes;
		place->size = code.size;
	}
	error_free(error);
}

/** A kcore is copied from, and so is read by windows. A jitdump gives only whole functions. */
static struct cursor code_at(struct blocks *blocks, struct image *image, const struct dso *dso,
			     uint64_t offset, uint64_t function)
{
	struct found window = { dso->kind == DSO_JITDUMP ? function
							 : offset - offset % WINDOW_BYTES,
				.dso = dso->index };

	if (!recall(blocks, &blocks->windows, &window)) {
		fetch(image, WINDOW_BYTES + MOST_BLOCK_BYTES, &window);
		pthread_mutex_lock(&blocks->lock);
		found_table_intern(&blocks->windows, &window);
		pthread_mutex_unlock(&blocks->lock);
	}
	if (offset - window.offset >= window.size) {  // its section begins within the window
		window = (struct found){ .offset = offset };
		fetch(image, MOST_BLOCK_BYTES, &window);
	}
	if (!window.item)
		return (struct cursor){ 0 };
	return cursor_over((const uint8_t *)window.item + (offset - window.offset),
			   window.size - (offset - window.offset), false);
}

static enum block_kind kind_of_escape(uint8_t opcode, uint8_t modrm)
{
	if ((opcode & 0xf0) == 0x80)
		return BLOCK_CONDITIONAL;
	if (opcode == 0x05 || opcode == 0x34)
		return BLOCK_SYSCALL;
	if (opcode == 0x07 || opcode == 0x35)
		return BLOCK_SYSRET;
	// vmlaunch and vmresume
	return opcode == 0x01 && (modrm == 0xc2 || modrm == 0xc3) ? BLOCK_INDIRECT_JUMP
								  : BLOCK_PLAIN;
}

/** The classes of the processor's manual, which differ from a disassembler's, as for xbegin. */
static enum block_kind kind_of(const uint8_t *opcode, size_t size)
{
	uint8_t second = size > 1 ? opcode[1] : 0, operation = second >> 3 & 7;

	if ((*opcode & 0xf0) == 0x70 || (*opcode & 0xfc) == 0xe0)
		return BLOCK_CONDITIONAL;
	switch (*opcode) {
	case 0x0f:
		return kind_of_escape(second, size > 2 ? opcode[2] : 0);
	case 0xe8:
		return BLOCK_CALL;
	case 0xe9:
	case 0xeb:
		return BLOCK_JUMP;
	case 0xc2:
	case 0xc3:
		return BLOCK_RETURN;
	case 0x9a:
	case 0xcc:
	case 0xcd:
	case 0xf1:
		return BLOCK_INTERRUPT;
	case 0xca:
	case 0xcb:
	case 0xcf:
		return BLOCK_INTERRUPT_RETURN;
	case 0xea:
		return BLOCK_INDIRECT_JUMP;
	case 0xff:
		return operation == 2			  ? BLOCK_INDIRECT_CALL
		       : operation == 3			  ? BLOCK_INTERRUPT
		       : operation == 4 || operation == 5 ? BLOCK_INDIRECT_JUMP
							  : BLOCK_PLAIN;
	default:
		return BLOCK_PLAIN;
	}
}

static bool is_prefix(uint8_t byte)
{
	return (byte & 0xf0) == 0x40 || (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 ||
	       byte == 0xf0 || byte == 0xf2 || byte == 0xf3;
}

/** Whether it is `mov %reg, (%rsp)`. */
static bool replaces_return_address(const uint8_t *opcode, size_t size)
{
	return size == OVERWRITE_SIZE && opcode[0] == 0x89 && (opcode[1] & 0xc7) == 0x04 &&
	       opcode[2] == 0x24;
}

/** @opcode begins a direct branch, and its distance fills the rest of the @size bytes. */
static int32_t jump_of(const uint8_t *opcode, size_t size)
{
	const uint8_t *end = opcode + size;

	return size == 2  ? (int8_t)end[-1]
	       : size < 5 ? (int16_t)load_u16(end - 2, HOST_IS_BIG_ENDIAN)
			  : (int32_t)load_u32(end - 4, HOST_IS_BIG_ENDIAN);
}

static void decode(struct x86_decoder *decoder, struct cursor code, struct block *block,
		   uint8_t sizes[MOST_INSTRUCTIONS])
{
	struct decoded decoded;
	bool is_retpoline = false;

	while (block->kind == BLOCK_PLAIN && block->count < MOST_INSTRUCTIONS &&
	       cursor_left(&code) && x86_skim(decoder, code.at, cursor_left(&code), 0, &decoded)) {
		size_t size = decoded.size;
		const uint8_t *opcode = cursor_take(&code, size);

		sizes[block->count++] = (uint8_t)size;
		block->size += size;
		for (; size > 1 && is_prefix(*opcode); size--)
			opcode++;
		block->kind = kind_of(opcode, size);
		if (block->kind != BLOCK_PLAIN && block->kind <= BLOCK_CONDITIONAL)
			block->jump = jump_of(opcode, size);
		if (block->kind == BLOCK_RETURN && is_retpoline)
			block->kind = BLOCK_RETPOLINE;
		is_retpoline = replaces_return_address(opcode, size);
	}
}

static bool is_listed(const char *list, const char *name)
{
	for (const char *end; list; list = *end ? end + 1 : NULL) {
		list += strspn(list, " ");
		end = strchrnul(list, ',');

		size_t size = end - list;

		while (size && list[size - 1] == ' ')
			size--;
		if (!strncmp(list, name, size) && !name[size])
			return true;
	}
	return false;
}

static void place_in_function(const struct blocks *blocks, struct image *image, struct block *block)
{
	struct symbol symbol;

	if (!image_symbol(image, block->offset, &symbol) || symbol.size > UINT32_MAX)
		return;
	block->function_at = (uint32_t)(block->offset - symbol.start);
	block->function_size = (uint32_t)symbol.size;
	// The part that a compiler has moved out of a function is jumped to, but not called.
	block->starts_function = !block->function_at && !strstr(symbol.name, ".cold");
	block->is_chosen = !block->function_at && is_listed(blocks->chosen, symbol.name);
}

const struct block *blocks_find(struct blocks *blocks, const struct dso *dso, uint64_t offset,
				enum code_mode mode)
{
	struct found key = { offset, dso->index, .mode = mode };

	if (mode == MODE_FOREIGN || recall(blocks, &blocks->known, &key))
		return key.item;

	struct image *image =
		symbolizer_image(blocks->symbolizer, dso, machine_kernel(blocks->machine));
	struct block block = { .mode = mode, .dso = dso, .offset = offset };
	uint8_t sizes[MOST_INSTRUCTIONS];

	place_in_function(blocks, image, &block);
	decode(blocks->decoders[mode],
	       code_at(blocks, image, dso, offset, offset - block.function_at), &block, sizes);
	// An interrupt may have come between a retpoline's last two instructions.
	if (block.kind == BLOCK_RETURN && block.count == 1 && block.function_at > OVERWRITE_SIZE) {
		struct cursor before = code_at(blocks, image, dso, offset - OVERWRITE_SIZE,
					       offset - block.function_at);

		if (replaces_return_address(before.at,
					    min_u64(cursor_left(&before), OVERWRITE_SIZE)))
			block.kind = BLOCK_RETPOLINE;
	}
	pthread_mutex_lock(&blocks->lock);

	struct found *found = found_table_upsert(&blocks->known, &key);

	if (!found->item && block.count) {
		struct block *kept = arena_alloc(&blocks->arena, sizeof(*kept) + block.count);

		memcpy(kept, &block, sizeof(block));
		memcpy(kept->sizes, sizes, block.count);
		found->item = kept;
	}
	key = *found;
	pthread_mutex_unlock(&blocks->lock);
	return key.item;
}
