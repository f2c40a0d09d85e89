#include "util/unwind/call_sites.h"

#include "util/base/cursor.h"
#include "util/base/interner.h"
#include "util/base/meters.h"
#include "util/disasm/disassembler.h"
#include "util/disasm/x86.h"
#include "util/elf/elf_symbols.h"

enum {
	MAX_FUNCTION_SIZE = 1 << 18,
	X86_CALL = 0xe8,
	LONGEST_CALL = 7,
	AARCH64_BL = 0x25,  // the top six bits
};

DEFINE_VECTOR(site_vector, struct call_site);

struct call_sites {
	struct image *image;
	pthread_mutex_t lock;
	struct u64_map functions;  // from a start to a position among the lists
	VECTOR(struct site_list) lists;
	struct arena arena;
	uint64_t hits;
	struct x86_decoder *x86;  // used directly, it spends no time on text; NULL until needed

	struct interner names;	// of the exports
	VECTOR(struct exported) exports;
};

struct call_sites *call_sites_new(struct image *image)
{
	struct call_sites *sites = xcalloc(1, sizeof(*sites));

	sites->image = image;
	sites->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	return sites;
}

static bool succeeds(struct error *error)
{
	bool is_fine = !error;

	error_free(error);
	return is_fine;
}

static struct x86_decoder *x86_for(struct call_sites *sites, const struct code *code)
{
	pthread_mutex_lock(&sites->lock);
	if (!sites->x86)
		error_free(x86_decoder_new(code->machine == EM_X86_64, false, &sites->x86));

	struct x86_decoder *x86 = sites->x86;

	pthread_mutex_unlock(&sites->lock);
	return x86;
}

static void read_sites(struct call_sites *sites, const struct symbol *function,
		       struct site_vector *found)
{
	struct x86_decoder *x86 = NULL;
	struct disassembler *other = NULL;
	struct code code;

	if (function->size > MAX_FUNCTION_SIZE ||
	    !succeeds(image_code(sites->image, function->start, function->size, &code)))
		return;
	if (code.machine == EM_AARCH64)
		error_free(disassembler_new(&code, false, &other));
	else
		x86 = x86_for(sites, &code);
	if (!other && !x86)
		return;
	for (size_t at = 0; at < code.size;) {
		struct decoded decoded;

		if (other)
			decoded = disassembler_decode(other, at);
		else if (!x86_skim(x86, code.bytes + at, code.size - at, code.address + at,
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
			vector_push(found, site);
	}
	if (other)
		disassembler_free(other);
}

struct site_list call_sites_of(struct call_sites *sites, const struct symbol *function)
{
	AUTO_VECTOR struct site_vector found = { 0 };

	pthread_mutex_lock(&sites->lock);

	uint64_t number = u64_map_get(&sites->functions, function->start, UINT64_MAX);

	if (number == UINT64_MAX) {
		// Two workers may read one function, but neither waits for the other.
		pthread_mutex_unlock(&sites->lock);
		read_sites(sites, function, &found);
		pthread_mutex_lock(&sites->lock);

		size_t size = found.count * sizeof(*found.items);

		number = *u64_map_at(&sites->functions, function->start) = sites->lists.count;
		vector_push(&sites->lists,
			    (struct site_list){ arena_copy(&sites->arena, found.items, size),
						found.count });
	} else {
		sites->hits++;
	}

	struct site_list list = sites->lists.items[number];

	pthread_mutex_unlock(&sites->lock);
	return list;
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

static struct exported *export_slot(struct call_sites *sites, const char *name, size_t size)
{
	uint32_t number = interner_add(&sites->names, name, size);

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

		struct exported *slot = export_slot(sites, name, strlen(name));

		// Of two versions of a name, as of memcpy, the resolver is the newer.
		vector_each(segment, &file->segments)
			if (symbol.st_value - segment->p_vaddr < segment->p_filesz &&
			    !slot->is_resolver)
				*slot = (struct exported){ symbol.st_value - segment->p_vaddr +
								   segment->p_offset,
							   type == STT_GNU_IFUNC };
	}
}

struct exported call_sites_find_export(struct call_sites *sites, const char *name, size_t size)
{
	struct image *image = sites->image;

	pthread_mutex_lock(&sites->lock);
	if (!sites->exports.count && image->files.runtime) {
		pthread_mutex_lock(&image->lock);
		read_exports(sites, image);
		pthread_mutex_unlock(&image->lock);
	}

	struct exported found = *export_slot(sites, name, size);

	pthread_mutex_unlock(&sites->lock);
	return found;
}

void call_sites_free(struct call_sites *sites)
{
	meters_count("call sites", sites->hits, sites->lists.count);
	u64_map_fini(&sites->functions);
	interner_fini(&sites->names);
	vector_fini(&sites->lists);
	vector_fini(&sites->exports);
	arena_fini(&sites->arena);
	free(sites->x86);
	free(sites);
}
