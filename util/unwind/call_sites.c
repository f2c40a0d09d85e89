#include "util/unwind/call_sites.h"

#include "util/base/cursor.h"
#include "util/disasm/disassembler.h"
#include "util/disasm/x86.h"
#include "util/elf/elf_symbols.h"

enum {
	MAX_FUNCTION_SIZE = 1 << 18,
	X86_CALL = 0xe8,
	LONGEST_CALL = 7,
	AARCH64_BL = 0x25,  // the top six bits
};

static bool succeeds(struct error *error)
{
	bool is_fine = !error;

	error_free(error);
	return is_fine;
}

static struct site_list read_sites(struct arena *arena, struct image *image,
				   const struct symbol *function)
{
	AUTO_VECTOR VECTOR(struct call_site) found = { 0 };
	AUTO_FREE struct x86_decoder *x86 = NULL;  // used directly, it spends no time on text
	struct disassembler *other = NULL;
	struct code code;

	if (function->size > MAX_FUNCTION_SIZE ||
	    !succeeds(image_code(image, function->start, function->size, &code)) ||
	    !succeeds(code.machine == EM_AARCH64
			      ? disassembler_new(&code, false, &other)
			      : x86_decoder_new(code.machine == EM_X86_64, false, &x86)))
		return (struct site_list){ 0 };
	for (size_t at = 0; at < code.size;) {
		struct decoded decoded;

		if (other)
			decoded = disassembler_decode(other, at);
		else if (!x86_decode(x86, code.bytes + at, code.size - at, code.address + at, NULL,
				     &decoded))
			break;
		at += decoded.size;

		uint64_t distance = decoded.target - code.address;
		struct call_site site = { function->start + at, function->start + distance,
					  SITE_CALL };

		if (decoded.branch == BRANCH_JUMP)
			site.kind = SITE_JUMP;
		else if (decoded.kind == INSTRUCTION_LOAD_ADDRESS && decoded.target)
			site.kind = SITE_ADDRESS;
		else if (decoded.kind == INSTRUCTION_CALL && !decoded.branch)
			site.target = 0;
		else if (!decoded.branch)
			continue;
		if (site.kind == SITE_CALL || distance >= code.size)
			vector_push(&found, site);
	}
	if (other)
		disassembler_free(other);
	if (!found.count)
		return (struct site_list){ 0 };
	return (struct site_list){
		arena_copy(arena, found.items, found.count * sizeof(*found.items)), found.count
	};
}

struct site_list call_sites_of(struct call_sites *sites, struct image *image,
			       const struct symbol *function)
{
	uint64_t key[] = { (uintptr_t)image, function->start };
	uint32_t number = interner_add(&sites->functions, key, sizeof(key));

	if (number == sites->lists.count)
		vector_push(&sites->lists, read_sites(&sites->arena, image, function));
	return sites->lists.items[number];
}

/** `call *OPERAND` is ff, a byte with 2 in its middle field, and up to five more. */
bool follows_x86_indirect_call(const uint8_t *at)
{
	for (int size = 2; size <= 7; size++) {
		unsigned mode = at[1 - size] >> 6, base = at[1 - size] & 7;
		bool has_index = mode != 3 && base == 4;
		bool is_absolute = !mode && (has_index ? at[2 - size] & 7 : base) == 5;

		if (at[-size] == 0xff && (at[1 - size] >> 3 & 7) == 2 &&
		    size == 2 + has_index + (mode == 1) + 4 * (mode == 2 || is_absolute))
			return true;
	}
	return false;
}

bool call_sites_may_end_at(struct image *image, uint64_t end, uint64_t *target)
{
	uint8_t bytes[LONGEST_CALL + 1] = { 0 }, *at = bytes + LONGEST_CALL;
	struct code code;

	*target = 0;
	if (!image->files.runtime || end < LONGEST_CALL)
		return true;

	// A section may begin within reach, so fewer bytes are tried too.
	for (size_t size = LONGEST_CALL;
	     !succeeds(image_code(image, end - size, size, &code)) || code.size != size;)
		if (!--size)
			return false;
	memcpy(at - code.size, code.bytes, code.size);

	uint32_t word = load_u32(at - 4, HOST_IS_BIG_ENDIAN);

	if (code.machine == EM_AARCH64 && word >> 26 == AARCH64_BL)
		*target = end - 4 + ((int32_t)(word << 6) >> 4);
	if (code.machine == EM_AARCH64)	 // or blr, with or without authentication
		return *target || (word & 0xfefff000) == 0xd63f0000;
	if (at[-5] == X86_CALL)
		*target = end + (int32_t)word;
	return *target || follows_x86_indirect_call(at);
}

/** The key of a name is its image and then its bytes. No name is empty. */
static struct exported *export_slot(struct call_sites *sites, const struct image *image,
				    const char *name, size_t size)
{
	AUTO(text_fini) struct text key = { 0 };
	uintptr_t owner = (uintptr_t)image;

	text_add_bytes(&key, (const char *)&owner, sizeof(owner));
	text_add_bytes(&key, name, size);

	uint32_t number = interner_add(&sites->names, key.items, key.count);

	vector_resize(&sites->exports, interner_count(&sites->names));
	return &sites->exports.items[number];
}

static void read_exports(struct call_sites *sites, struct image *image)
{
	const struct elf_file *file = image->files.runtime;
	struct elf_symbol_table table =
		elf_symbol_table_open(file, elf_file_section(file, ".dynsym"));
	const char *name;
	GElf_Sym symbol;

	for (size_t i = 1; (name = elf_symbol_table_get(&table, i, &symbol)); i++) {
		unsigned type = GELF_ST_TYPE(symbol.st_info);

		if (!*name || !symbol.st_shndx || (type != STT_FUNC && type != STT_GNU_IFUNC))
			continue;

		struct exported *slot = export_slot(sites, image, name, strlen(name));

		// Of two versions of a name, as of memcpy, the resolver is the newer.
		vector_each(segment, &file->segments)
			if (symbol.st_value - segment->p_vaddr < segment->p_filesz &&
			    !slot->is_resolver)
				*slot = (struct exported){ symbol.st_value - segment->p_vaddr +
								   segment->p_offset,
							   type == STT_GNU_IFUNC };
	}
}

struct exported call_sites_find_export(struct call_sites *sites, struct image *image,
				       const char *name, size_t size)
{
	size_t known = sites->exports.count;

	export_slot(sites, image, "", 0);  // which marks the image as read
	if (sites->exports.count > known && image->files.runtime) {
		pthread_mutex_lock(&image->lock);
		read_exports(sites, image);
		pthread_mutex_unlock(&image->lock);
	}
	return *export_slot(sites, image, name, size);
}

void call_sites_fini(struct call_sites *sites)
{
	interner_fini(&sites->functions);
	interner_fini(&sites->names);
	vector_fini(&sites->lists);
	vector_fini(&sites->exports);
	arena_fini(&sites->arena);
}
