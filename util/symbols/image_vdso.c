#include "util/symbols/image.h"

#include "util/base/cursor.h"
#include "util/elf/elf_symbols.h"
#include "util/locate/host_kernel.h"
#include "util/locate/search.h"

enum {
	MAX_WRAPPER_SIZE = 32,
	MAX_SYMBOLS = 256,  // a stripped vdso has a dozen
	// Version 1; a 4-byte pointer to .eh_frame; a 4-byte count; 4-byte offsets from the header.
	USUAL_EH_FRAME_HDR = 0x011b033b,
};

/** Why this process's own vdso cannot stand in for @dso; NULL if it can. */
static const char *check_own(const struct elf_file *own, const struct dso *dso,
			     const struct features *features, const struct dso *kernel)
{
	if (dso->build_id.size)
		return build_id_equal(&own->build_id, &dso->build_id)
			       ? NULL
			       : "the running kernel's vdso is not the recorded one";
	if (!host_kernel_matches(features, kernel ? &kernel->build_id : &dso->build_id))
		return "the running kernel is not the recorded one";
	if (dso->is_32_bit != (own->header.e_ident[EI_CLASS] == ELFCLASS32))
		return "the recorded process had another word size";
	return NULL;
}

static void try_own(struct image *image, const struct features *features, const struct dso *kernel)
{
	AUTO(text_fini) struct text bytes = host_vdso();
	const char *path = image->dso->path;
	struct elf_file *own = NULL;
	struct error *error = elf_file_from_memory(path, &bytes, &own);

	if (error) {
		dso_files_note(&image->files, path, ATTEMPT_MISSING, "this process has no vdso");
		error_free(error);
		return;
	}

	const char *failure = check_own(own, image->dso, features, kernel);

	dso_files_note(&image->files, path, failure ? ATTEMPT_OTHER_BUILD : ATTEMPT_ACCEPTED,
		       failure);
	vector_push(&image->files.opened, own);
	if (!failure)
		dso_files_fill_roles(&image->files, own);
}

static void locate_vdso(struct image *image, const struct image_sources *sources,
			const struct dso *kernel)
{
	const struct symbol_options *options = &sources->options;
	const struct dso *dso = image->dso;
	struct dso_files *files = &image->files;
	struct search search = { .options = options, .files = files, .build_id = dso->build_id };

	search.root = options->symfs ?: "";
	if (options->stored_root)
		dso_files_fill_roles(files, search_recorded(&search, dso->path));
	search_build_id_paths(&search);
	if (!files->runtime)
		try_own(image, sources->features, kernel);
	if (files->runtime)
		search.build_id = files->runtime->build_id;
	search_build_id_paths(&search);
	search_debug_dirs_and_servers(&search, &files->runtime);
}

/** Where the last instruction of @function jumps to, or 0 if it is no jump. */
static uint64_t tail_call_of(const struct elf_file *file, const struct raw_symbol *function)
{
	const struct elf_section *text = elf_file_section(file, ".text");
	const Elf_Data *data = elf_section_data(text);
	uint16_t machine = file->header.e_machine;
	size_t size = machine == EM_AARCH64 ? 4 : 5;

	if (!data || function->end - function->start < size)
		return 0;

	struct cursor code = cursor_over(data->d_buf, data->d_size, HOST_IS_BIG_ENDIAN);

	cursor_take(&code, function->end - size - text->header.sh_addr);
	if (machine == EM_AARCH64) {
		uint32_t instruction = cursor_u32(&code);

		return instruction >> 26 == 5
			       ? function->end - size + (int32_t)(instruction << 6) / 16
			       : 0;
	}
	if ((machine == EM_X86_64 || machine == EM_386) && cursor_u8(&code) == 0xe9)
		return function->end + (int32_t)cursor_u32(&code);
	return 0;
}

/** The end of the function that .eh_frame_hdr lists as beginning at @start; 0 if it lists none. */
static uint64_t function_end(const struct elf_file *file, uint64_t start)
{
	const struct elf_section *section = elf_file_section(file, ".eh_frame_hdr");
	const struct elf_section *text = elf_file_section(file, ".text");
	const Elf_Data *data = elf_section_data(section);

	if (!data || data->d_size < 4 ||
	    load_u32(data->d_buf, !HOST_IS_BIG_ENDIAN) != USUAL_EH_FRAME_HDR)
		return 0;

	struct cursor table = cursor_over(data->d_buf, data->d_size, file->swap);
	bool is_listed = false;

	cursor_take(&table, 8);
	for (size_t left = cursor_fit(&table, cursor_u32(&table), 8); left; left--) {
		uint64_t address = section->header.sh_addr + (int32_t)cursor_u32(&table);

		cursor_take(&table, 4);
		if (is_listed)
			return address;
		is_listed = address == start;
	}
	return is_listed ? text->header.sh_addr + text->header.sh_size : 0;
}

/** An exported function is often no more than a jump to its body, which has no symbol. */
static void name_bodies(const struct elf_file *file, struct raw_symbols *symbols)
{
	size_t exported = symbols->count;

	for (size_t i = 0; i < exported && exported <= MAX_SYMBOLS; i++) {
		struct raw_symbol body = symbols->items[i];

		if (body.is_object || body.end - body.start > MAX_WRAPPER_SIZE)
			continue;
		body.start = tail_call_of(file, &body);
		body.end = body.start ? function_end(file, body.start) : 0;
		for (size_t j = 0; j < exported; j++)
			if (symbols->items[j].start == body.start)
				body.end = 0;
		if (body.end > body.start)
			vector_push(symbols, body);
	}
}

void image_load_vdso(struct image *image, const struct image_sources *sources,
		     const struct dso *kernel)
{
	struct dso_files *files = &image->files;
	AUTO_VECTOR struct raw_symbols symbols = { 0 };

	locate_vdso(image, sources, kernel);
	files->symbols = files->symbols ?: files->runtime;
	if (!files->symbols)
		return;
	image->layout = files->runtime ?: files->symbols;
	elf_symbols_read(files->symbols, image->layout, &symbols);
	name_bodies(image->layout, &symbols);
	image->symtab =
		symtab_new_of_program(&symbols, false, function_bounds_new(image->layout), false);
	image->symbols_path = files->symbols->path;
}
