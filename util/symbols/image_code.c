#include "util/symbols/image_code.h"

#include "util/machine/jitdump.h"
#include "util/symbols/image_kernel.h"

enum {
	JITDUMP_MACHINE_AT = 12
};

static int compare_offset(const void *offset, const void *function)
{
	return COMPARE(*(const uint64_t *)offset, ((const struct jit_function *)function)->offset);
}

static bool find_in_jitdump(const struct jitdump *dump, uint64_t start, struct code *code)
{
	const struct jit_function *function =
		bsearch(&start, dump->functions.items, dump->functions.count, sizeof(*function),
			compare_offset);

	if (!function)
		return false;

	const uint8_t *bytes = (const uint8_t *)dump->bytes.items;
	bool is_big_endian = bytes[0] == 'J';

	*code = (struct code){
		.bytes = bytes + start,
		.size = function->size,
		.address = function->address,
		.path = dump->path,
		.machine =
			load_u32(bytes + JITDUMP_MACHINE_AT, is_big_endian != HOST_IS_BIG_ENDIAN),
		.is_big_endian = is_big_endian,
	};
	return true;
}

/** The symbol of a Thumb function has bit 0 set. */
static bool is_thumb(const struct elf_file *file, uint64_t address)
{
	vector_each(section, &file->sections) {
		uint32_t type = section->header.sh_type;
		Elf_Data *data =
			type == SHT_SYMTAB || type == SHT_DYNSYM ? elf_section_data(section) : NULL;
		GElf_Sym symbol;

		for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
			if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
			    symbol.st_value == (address | 1))
				return true;
	}
	return false;
}

static bool find_in_file(const struct elf_file *file, uint64_t address, uint64_t size,
			 struct code *code)
{
	if (!file)
		return false;
	vector_each(section, &file->sections) {
		const GElf_Shdr *header = &section->header;
		uint64_t at = address - header->sh_addr;

		if (header->sh_type != SHT_PROGBITS || !(header->sh_flags & SHF_EXECINSTR) ||
		    at >= header->sh_size)
			continue;

		const Elf_Data *data = elf_section_data(section);

		if (!data || at >= data->d_size)
			continue;
		*code = (struct code){
			.bytes = (const uint8_t *)data->d_buf + at,
			.size = size < data->d_size - at ? size : data->d_size - at,
			.address = address,
			.path = file->path,
			.machine = file->header.e_machine,
			.is_big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB,
			.is_unlinked = file->header.e_type == ET_REL,
		};
		return true;
	}
	return false;
}

static bool find_in_files(const struct image *image, uint64_t start, uint64_t size,
			  struct code *code)
{
	const struct dso_files *files = &image->files;
	uint64_t address = start + (image->dso->kind == DSO_KERNEL ? image_vmlinux_bias(image)
								   : image->line_bias);

	if (image->layout && !elf_file_address(image->layout, start, &address))
		return false;
	if (!find_in_file(files->runtime, address, size, code) &&
	    !find_in_file(files->symbols, address, size, code))
		return false;
	code->is_thumb =
		code->machine == EM_ARM && files->symbols && is_thumb(files->symbols, address);
	return true;
}

static struct error *explain_absence(const struct dso *dso)
{
	switch (dso->kind) {
	case DSO_KERNEL:
		return error_new("the kernel's code is in its vmlinux; name that with --vmlinux");
	case DSO_MODULE:
		return error_new("the code of %s is in its .ko file; see 'perfsift info'",
				 dso->name);
	case DSO_JIT:
		return error_new("a perf map holds no code; have the runtime write a jitdump");
	case DSO_KSYMBOL:
		return error_new("the code that the kernel generates is not recorded");
	default:
		return error_new(
			"no file that was found for %s holds its code; see 'perfsift info'",
			dso->path);
	}
}

struct error *image_code(struct image *image, uint64_t start, uint64_t size, struct code *code)
{
	pthread_mutex_lock(&image->lock);

	bool found = image->dso->kind == DSO_JITDUMP
			     ? find_in_jitdump(image->dso->jitdump, start, code)
			     : find_in_files(image, start, size, code);

	pthread_mutex_unlock(&image->lock);
	return found ? NULL : explain_absence(image->dso);
}
