#include "util/unwind/call_sites.h"

#include "util/base/cursor.h"
#include "util/disasm/disassembler.h"
#include "util/elf/elf_symbols.h"

enum {
	MAX_FUNCTION_SIZE = 1 << 18,
	X86_CALL = 0xe8,
	X86_CALL_SIZE = 5,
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
	struct disassembler *disassembler;
	struct code code;

	if (function->size > MAX_FUNCTION_SIZE ||
	    !succeeds(image_code(image, function->start, function->size, &code)) ||
	    !succeeds(disassembler_new(&code, false, &disassembler)))
		return (struct site_list){ 0 };
	for (size_t at = 0; at < code.size;) {
		struct decoded decoded = disassembler_decode(disassembler, at);
		uint64_t distance = decoded.target - code.address;

		at += decoded.size;
		if (decoded.branch == BRANCH_CALL || (decoded.target && distance >= code.size))
			vector_push(&found,
				    (struct call_site){
					    function->start + at,
					    decoded.target ? function->start + distance : 0,
					    decoded.branch == BRANCH_CALL   ? SITE_CALL
					    : decoded.branch == BRANCH_JUMP ? SITE_JUMP
									    : SITE_ADDRESS });
	}
	disassembler_free(disassembler);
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

uint64_t call_sites_target_before(struct image *image, uint64_t end)
{
	struct code code;

	if (end < X86_CALL_SIZE ||
	    !succeeds(image_code(image, end - X86_CALL_SIZE, X86_CALL_SIZE, &code)) ||
	    code.size != X86_CALL_SIZE)
		return 0;

	uint32_t word = load_u32(code.bytes + 1, HOST_IS_BIG_ENDIAN);

	if (code.machine == EM_AARCH64)
		return word >> 26 == AARCH64_BL ? end - 4 + ((int32_t)(word << 6) >> 4) : 0;
	return code.bytes[0] == X86_CALL ? end + (int32_t)word : 0;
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
