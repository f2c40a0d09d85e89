#include "util/symbols/image.h"

#include "util/elf/elf_symbols.h"
#include "util/elf/plt.h"

void image_load_elf_symbols(struct image *image)
{
	struct dso_files *files = &image->files;
	const struct elf_file *runtime = files->runtime ? files->runtime : files->symbols;
	AUTO_VECTOR struct raw_symbols symbols = { 0 };

	elf_symbols_read(files->symbols, runtime, &symbols);
	if (files->has_mini_symbols)
		elf_symbols_read(runtime, runtime, &symbols);
	if (!symbols.count)
		return;
	plt_add_section_symbol(runtime, &symbols);
	image->symtab = symtab_new(&symbols, image->demangles, "");
	image->symbols_path = files->symbols->path;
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
