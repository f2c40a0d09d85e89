#include "util/symbols/code_names.h"

#include <inttypes.h>

#include "util/elf/demangle.h"
#include "util/elf/elf_memory.h"
#include "util/elf/elf_symbols.h"
#include "util/machine/jitdump.h"

/** A relocation in the code of a module. */
struct blank {
	const char *name;		    // of its symbol; "" for a section
	const struct elf_section *section;  // of the same; NULL if that is in another file
	uint64_t address, addend;
	uint32_t type;
};

struct code_names {
	struct symtab *extra;  // the slots of the GOT, or a jitdump's functions by address
	VECTOR(struct blank) blanks;
	struct u64_map blank_at;  // from an address to a position in @blanks
};

void code_names_free(struct code_names *names)
{
	if (!names)
		return;
	symtab_free(names->extra);
	vector_fini(&names->blanks);
	u64_map_fini(&names->blank_at);
	free(names);
}

static int compare_starts(const void *left, const void *right, UNUSED void *context)
{
	const struct raw_symbol *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

/** Memory that held several functions in turn gets no name, as any of them may be meant. */
static void read_placements(const struct jitdump *dump, struct raw_symbols *symbols)
{
	AUTO_VECTOR struct raw_symbols all = { 0 };
	uint64_t reach = 0;

	vector_each(placement, &dump->placements) {
		const struct jit_function *function = &dump->functions.items[placement->function];

		vector_push(&all, (struct raw_symbol){ .start = placement->address,
						       .end = placement->address + function->size,
						       .name = function->name });
	}
	vector_sort(&all, compare_starts, NULL);
	vector_each(symbol, &all) {
		if (symbol->start >= reach &&
		    (symbol == &vector_last(&all) || symbol[1].start >= symbol->end))
			vector_push(symbols, *symbol);
		reach = max_u64(reach, symbol->end);
	}
}

/** A slot is named by its relocation's symbol, or else by the address that it comes to hold. */
static void read_slots(struct image *image, const struct elf_file *file,
		       struct raw_symbols *symbols)
{
	const struct elf_section *got = elf_file_section(file, ".got");
	const Elf_Data *slots = elf_section_data(got);
	struct elf_symbol_table imports =
		elf_symbol_table_open(file, elf_file_section(file, ".dynsym"));
	AUTO(elf_memory_fini) struct elf_memory memory = { 0 };
	AUTO(u64_map_fini) struct u64_map import_at = { 0 };
	GElf_Rela relocation;
	GElf_Sym import;
	struct symbol own;

	if (!slots)
		return;
	elf_memory_init(&memory, file);
	for (int table = 0; table < 2; table++) {
		Elf_Data *data =
			elf_section_data(elf_file_section(file, table ? ".rela.plt" : ".rela.dyn"));

		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
			if (relocation.r_offset - got->header.sh_addr >= slots->d_size)
				continue;
			*u64_map_at(&import_at, relocation.r_offset) =
				GELF_R_SYM(relocation.r_info);
			*u64_map_at(&memory.relocated, relocation.r_offset) = relocation.r_addend;
		}
	}
	for (size_t at = 0; at < slots->d_size; at += memory.pointer_size) {
		uint64_t slot = got->header.sh_addr + at, held = elf_memory_pointer(&memory, slot);
		const char *name =
			elf_symbol_table_get(&imports, u64_map_get(&import_at, slot, 0), &import);

		if ((!name || !*name) && image_symbol_at(image, held, &own) && own.start == held)
			name = own.name;
		if (name && *name)
			vector_push(symbols, (struct raw_symbol){ .start = slot,
								  .end = slot + memory.pointer_size,
								  .name = name });
	}
}

static void read_blanks(const struct elf_file *file, const struct elf_section *relocations,
			struct code_names *names)
{
	const struct elf_section *code = elf_file_section_at(file, relocations->header.sh_info);
	struct elf_symbol_table table =
		elf_symbol_table_open(file, elf_file_section_at(file, relocations->header.sh_link));
	Elf_Data *data = code && (code->header.sh_flags & SHF_EXECINSTR)
				 ? elf_section_data(relocations)
				 : NULL;
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; data && elf_relocation_get(data, i, &relocation); i++) {
		const char *name =
			elf_symbol_table_get(&table, GELF_R_SYM(relocation.r_info), &symbol);

		// Without its addend, a section says nothing.
		if (!name || (!*name && (data->d_type == ELF_T_REL || !symbol.st_shndx)))
			continue;
		*u64_map_at(&names->blank_at, code->header.sh_addr + relocation.r_offset) =
			names->blanks.count;
		vector_push(
			&names->blanks,
			(struct blank){
				name,
				symbol.st_shndx ? elf_file_section_at(file, symbol.st_shndx) : NULL,
				elf_symbol_address(file, &symbol),
				relocation.r_addend,
				GELF_R_TYPE(relocation.r_info),
			});
	}
}

static struct code_names *read_names(const struct code *code)
{
	struct code_names *names = xcalloc(1, sizeof(*names));
	struct image *image = code->image;
	struct raw_symbols symbols = { 0 };
	bool is_jitted = image->dso->kind == DSO_JITDUMP;

	if (is_jitted) {
		read_placements(image->dso->jitdump, &symbols);
	} else if (code->file && code->file->header.e_type == ET_REL) {
		vector_each(section, &code->file->sections)
			if (section->header.sh_type == SHT_RELA ||
			    section->header.sh_type == SHT_REL)
				read_blanks(code->file, section, names);
	} else if (code->file && image->layout) {
		read_slots(image, code->file, &symbols);
	}
	names->extra = symtab_new(&symbols, image->options->demangle, is_jitted ? "" : "@got");
	return names;
}

static const struct code_names *names_of(const struct code *code)
{
	struct image *image = code->image;

	pthread_mutex_lock(&image->lock);
	if (!image->code_names)
		image->code_names = read_names(code);
	pthread_mutex_unlock(&image->lock);
	return image->code_names;
}

static const char *with_offset(const char *name, uint64_t offset, struct arena *arena)
{
	if ((int64_t)offset < 0)
		return arena_printf(arena, "%s-0x%" PRIx64, name, -offset);
	return offset ? arena_printf(arena, "%s+0x%" PRIx64, name, offset)
		      : arena_strdup(arena, name);
}

/** Constants have no symbols. */
static const char *name_by_section(const struct elf_file *file, uint64_t address,
				   struct arena *arena)
{
	vector_each(section, &file->sections) {
		const GElf_Shdr *header = &section->header;

		if ((header->sh_flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_TLS)) == SHF_ALLOC &&
		    address - header->sh_addr < header->sh_size)
			return with_offset(section->name, address - header->sh_addr, arena);
	}
	return NULL;
}

const char *code_name_address(const struct code *code, uint64_t address, struct arena *arena)
{
	struct image *image = code->image;
	struct symbol symbol;

	address += code->symbol_bias;
	// The functions of a jitdump do not lie in it as they did in memory.
	if (symtab_find(names_of(code)->extra, address, &symbol) ||
	    (image->dso->kind != DSO_JITDUMP && image_symbol_at(image, address, &symbol)) ||
	    (image->kallsyms && !code->file &&
	     symtab_find(kallsyms_symtab(image->kallsyms, ""), address, &symbol)))
		return with_offset(symbol.name, address - symbol.start, arena);
	return code->file ? name_by_section(code->file, address - code->symbol_bias, arena) : NULL;
}

/** A distance counts from the blank, but x86 adds it to the instruction's end, s390 to its start.
 */
static uint64_t addend_of(const struct blank *blank, uint16_t machine, size_t at, size_t size)
{
	if (machine == EM_X86_64 && blank->type != R_X86_64_64 && blank->type != R_X86_64_32 &&
	    blank->type != R_X86_64_32S)
		return blank->addend + size - at;
	return blank->addend - (machine == EM_S390 ? at : 0);
}

static const char *name_blank(const struct code *code, const struct blank *blank, uint64_t addend,
			      struct arena *arena, uint64_t *target)
{
	bool is_code = blank->section && (blank->section->header.sh_flags & SHF_EXECINSTR);

	*target = is_code ? blank->address + addend : 0;
	if (*blank->name) {
		AUTO_FREE char *plain =
			code->image->options->demangle ? demangle(blank->name) : NULL;

		return with_offset(plain ?: blank->name, addend, arena);
	}
	return code_name_address(code, blank->address + addend, arena)
		       ?: with_offset(blank->section ? blank->section->name : "", addend, arena);
}

const char *code_name_blank(const struct code *code, uint64_t address, size_t size,
			    struct arena *arena, uint64_t *target)
{
	const struct code_names *names = names_of(code);

	for (size_t at = 0; at < size; at++) {
		uint64_t position = u64_map_get(&names->blank_at, address + at, UINT64_MAX);

		if (position >= names->blanks.count)
			continue;

		const struct blank *blank = &names->blanks.items[position];

		return name_blank(code, blank, addend_of(blank, code->machine, at, size), arena,
				  target);
	}
	return NULL;
}
