#include "util/types/binary_types.h"

static void read_got(struct binary_types *binary, const struct elf_section *section)
{
	Elf_Data *relocations = elf_section_data(section);
	Elf_Data *symbols =
		elf_section_data(elf_file_section_at(binary->file, section->header.sh_link));
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; relocations && symbols && gelf_getrela(relocations, i, &relocation); i++)
		if (GELF_R_TYPE(relocation.r_info) == R_X86_64_GLOB_DAT &&
		    gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) &&
		    GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF)
			*u64_map_at(&binary->got, relocation.r_offset) = symbol.st_value;
}

/** On x86 a program's block ends at the thread pointer. */
static uint64_t thread_local_size(const struct elf_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_TLS)
			return (segment.p_memsz + (segment.p_align ?: 1) - 1) &
			       -(segment.p_align ?: 1);
	return 0;
}

void binary_types_init(struct binary_types *binary, const struct code *code)
{
	const struct elf_file *file = code->file;
	struct image *image = code->image;
	const struct elf_section *relocations = elf_file_section(file, ".rela.dyn");
	const struct dso *dso = image->dso;
	struct dso_files *files = &image->files;

	*binary = (struct binary_types){ image, file, .symbol_bias = code->symbol_bias,
					 .has_fixed_addresses = file->header.e_type == ET_EXEC };
	// The code of an object file, such as a module, has blanks for its addresses.
	if (file->header.e_type == ET_REL || (dso->kind != DSO_FILE && dso->kind != DSO_KERNEL))
		return;
	pthread_mutex_lock(&image->lock);
	locate_debug(image->options, dso, files);
	if (files->debug) {
		binary->split = split_dwarf_new(image->options, dso->path, files);
		binary->types.index =
			debug_index_new(files->debug, locate_shared(image->options, files),
					binary->split, image->options->jobs);
		binary->thread_local_size = thread_local_size(file);
		if (relocations)
			read_got(binary, relocations);
	}
	pthread_mutex_unlock(&image->lock);
}

void binary_types_fini(struct binary_types *binary)
{
	debug_index_free(binary->types.index);
	data_types_fini(&binary->types);
	split_dwarf_free(binary->split);
	u64_map_fini(&binary->got);
}

static struct spot variable_at(struct binary_types *binary, uint64_t address, bool is_thread_local)
{
	struct debug_index *index = binary->types.index;
	struct die die;
	uint64_t start;

	do {
		const struct data_type *type =
			debug_index_variable(index, address, is_thread_local, &die, &start)
				? data_type_of(&binary->types, die)
				: NULL;

		if (type && address - start < type->size)
			return (struct spot){ type, .offset = (int64_t)(address - start) };
	} while (debug_index_complete(index));
	return (struct spot){ 0 };
}

struct spot binary_types_global(struct binary_types *binary, uint64_t address)
{
	struct symbol symbol;

	// Literals and tables of jumps have no symbol, and no reason to read every unit for them.
	if (!binary->types.index ||
	    !image_symbol_at(binary->image, address + binary->symbol_bias, &symbol) ||
	    !symbol.is_object)
		return (struct spot){ 0 };
	return variable_at(binary, address, false);
}

struct spot binary_types_thread_local(struct binary_types *binary, int64_t offset)
{
	uint64_t address = binary->thread_local_size + offset;

	return offset < 0 && address < binary->thread_local_size
		       ? variable_at(binary, address, true)
		       : (struct spot){ 0 };
}

const struct data_type *binary_types_result(struct binary_types *binary, uint64_t address)
{
	struct die function;

	return binary->types.index && debug_index_function(binary->types.index, address, &function)
		       ? data_type_of(&binary->types, function)
		       : NULL;
}
