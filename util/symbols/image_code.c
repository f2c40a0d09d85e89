#include "util/symbols/image_code.h"

#include "util/elf/elf_symbols.h"
#include "util/machine/jitdump.h"
#include "util/symbols/image.h"
#include "util/system/file.h"
#include <errno.h>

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

	*code = (struct code){
		.bytes = bytes + start,
		.size = function->size,
		.address = function->address,
		.path = dump->path,
		.machine = dump->machine,
		.is_big_endian = bytes[0] == 'J',
	};
	return true;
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
			.file = file,
		};
		return true;
	}
	return false;
}

static bool find_in_files(struct image *image, uint64_t start, uint64_t size, struct code *code)
{
	const struct dso_files *files = &image->files;
	uint64_t address = start + (image->dso->kind == DSO_KERNEL ? image_vmlinux_bias(image)
								   : image->line_bias);

	if (image->layout && !elf_file_address(image->layout, start, &address))
		return false;
	if (!find_in_file(files->runtime, address, size, code) &&
	    !find_in_file(files->symbols, address, size, code))
		return false;
	code->symbol_bias = image->layout ? 0 : start + image->symbol_bias - address;
	if (!image->marks && files->symbols &&
	    (code->machine == EM_ARM || code->machine == EM_AARCH64)) {
		struct raw_symbols marks = { 0 };

		elf_symbols_read_marks(files->symbols, &marks);
		image->marks = symtab_new(&marks, false, "");
	}
	return true;
}

static struct error *explain_absence(const struct dso *dso)
{
	switch (dso->kind) {
	case DSO_KERNEL:
		return error_new(
			"the kernel's code is in its vmlinux; name that with --vmlinux, or record with --kcore");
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

enum {
	MAX_FUNCTION_SIZE = 1 << 20  // kallsyms gives no sizes, so a gap can pass for a function
};

static bool find_segment(Elf *elf, uint64_t address, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(elf, i, segment); i++)
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return true;
	return false;
}

/** Reads up to @size bytes at @address into @arena. The error gives the cause, without the path. */
static struct error *kcore_read(const char *path, uint64_t address, uint64_t size,
				struct arena *arena, struct code *code)
{
	AUTO_CLOSE int fd = file_open_regular(path);

	if (fd < 0)
		return error_new("%s", errno == EINVAL ? "not a regular file" : strerror(errno));

	// /proc/kcore spans terabytes and cannot be mapped, so elf_file_open() will not do.
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	GElf_Ehdr header;
	GElf_Phdr segment;
	bool is_listed = gelf_getehdr(elf, &header) && find_segment(elf, address, &segment);

	elf_end(elf);
	if (!is_listed)
		return error_new("it lacks the address");

	uint64_t at = address - segment.p_vaddr;
	size_t wanted = min_u64(min_u64(size, MAX_FUNCTION_SIZE), segment.p_filesz - at);
	uint8_t *bytes = arena_alloc(arena, wanted);
	ssize_t got = file_read_at(fd, bytes, wanted, segment.p_offset + at);

	if (got <= 0)
		return error_new("%s", got ? strerror(errno) : "it is cut short");
	*code = (struct code){
		.bytes = bytes,
		.size = got,
		.address = address,
		.path = path,
		.machine = header.e_machine,
		.is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
	};
	return NULL;
}

/** Only the kallsyms of the same boot has a kcore's addresses, and the two are kept together. */
static struct error *find_in_kcore(struct image *image, uint64_t start, uint64_t size,
				   struct code *code)
{
	const char *kallsyms = image->symbols_path;
	struct arena *arena = &image->files.arena;
	const char *path =
		arena_printf(arena, "%.*skcore", (int)(base_name(kallsyms) - kallsyms), kallsyms);
	struct error *error = kcore_read(path, start + image->symbol_bias, size, arena, code);

	if (!error)
		return NULL;

	struct error *absence = explain_absence(image->dso);
	struct error *both = error_new("%s (%s: %s)", absence->message, path, error->message);

	error_free(absence);
	error_free(error);
	return both;
}

struct error *image_code(struct image *image, uint64_t start, uint64_t size, struct code *code)
{
	pthread_mutex_lock(&image->lock);

	bool found = image->dso->kind == DSO_JITDUMP
			     ? find_in_jitdump(image->dso->jitdump, start, code)
			     : find_in_files(image, start, size, code);
	struct error *error = found		? NULL
			      : image->kallsyms ? find_in_kcore(image, start, size, code)
						: explain_absence(image->dso);

	pthread_mutex_unlock(&image->lock);
	code->image = image;
	return error;
}

enum code_kind code_kind_at(const struct code *code, size_t at, size_t *size)
{
	uint64_t address = code->address + at;
	struct symbol mark;

	*size = code->size - at;
	if (!code->file || !symtab_find(code->image->marks, address, &mark))
		return CODE_PLAIN;
	*size = min_u64(*size, mark.start + mark.size - address);
	return mark.name[1] == 'd' ? CODE_DATA : mark.name[1] == 't' ? CODE_THUMB : CODE_PLAIN;
}
