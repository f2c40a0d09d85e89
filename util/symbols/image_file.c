#include "util/symbols/image.h"

#include "util/elf/elf_symbols.h"
#include "util/elf/plt.h"

/** gold, lld and mold can fold identical functions, and they sign their work. GNU ld cannot. */
static bool has_folding_linker(const struct elf_file *file)
{
	const Elf_Data *comment = elf_section_data(elf_file_section(file, ".comment"));

	return elf_file_section(file, ".note.gnu.gold-version") ||
	       (comment && (memmem(comment->d_buf, comment->d_size, "LLD ", 4) ||
			    memmem(comment->d_buf, comment->d_size, "mold ", 5)));
}

void image_load_elf_symbols(struct image *image)
{
	struct dso_files *files = &image->files;
	const struct elf_file *runtime = files->runtime ? files->runtime : files->symbols;
	AUTO_VECTOR struct raw_symbols symbols = { 0 };
	struct function_bounds *bounds = image->dso->kind == DSO_FILE && files->runtime
						 ? function_bounds_new(runtime)
						 : NULL;

	elf_symbols_read(files->symbols, runtime, &symbols);
	if (files->has_mini_symbols)
		elf_symbols_read(runtime, runtime, &symbols);
	if (symbols.count)
		image->symbols_path = files->symbols->path;
	else if (!bounds)
		return;
	plt_add_section_symbol(runtime, &symbols);
	image->symtab = image->dso->kind == DSO_FILE
				? symtab_new_of_program(&symbols, image->demangles, bounds,
							has_folding_linker(files->symbols))
				: symtab_new(&symbols, image->demangles, "");
	plt_read_stubs(runtime, image->symtab, &files->arena, &symbols);
	image->stubs = symtab_new(&symbols, image->demangles, "@plt");
}

void image_load_file(struct image *image, const struct image_sources *sources)
{
	const struct symbol_options *options = &sources->options;
	struct dso_files *files = &image->files;

	locate_file(options, image->dso, files);
	if (!files->symbols)
		return;
	image->layout = files->runtime ? files->runtime : files->symbols;
	image->demangles = options->demangle;
	image_load_elf_symbols(image);
}
