#include "util/symbols/image.h"

#include "util/base/meters.h"
#include "util/elf/elf_symbols.h"
#include "util/elf/plt.h"

enum {
	WORTH_CACHING_BYTES = 1 << 20
};

/** gold, lld and mold can fold identical functions, and they sign their work. GNU ld cannot. */
static bool has_folding_linker(const struct elf_file *file)
{
	const Elf_Data *comment = elf_section_data(elf_file_section(file, ".comment"));

	return elf_file_section(file, ".note.gnu.gold-version") ||
	       (comment && (memmem(comment->d_buf, comment->d_size, "LLD ", 4) ||
			    memmem(comment->d_buf, comment->d_size, "mold ", 5)));
}

static struct cursor bytes_of(const struct elf_file *file)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);

	return cursor_over(bytes, size, false);
}

/** False if the table is not for the disk cache. A small one is read as fast as it is mapped. */
static bool add_key(const struct image *image, struct text *key)
{
	const struct dso_files *files = &image->files;
	const struct elf_section *table = elf_file_section(files->symbols, ".symtab")
						  ?: elf_file_section(files->symbols, ".dynsym");

	text_add(key, "symbols");
	return image->options->disk_cache && image->dso->kind == DSO_FILE && table &&
	       table->header.sh_size >= WORTH_CACHING_BYTES &&
	       elf_file_add_key(files->symbols, key) && elf_file_add_key(files->runtime, key);
}

static bool map_symbols(struct image *image, const struct text *key, struct function_bounds *bounds)
{
	const struct elf_file *file = image->files.symbols;

	image->cached_symbols = disk_cache_get(image->options->disk_cache, key);

	struct cursor bytes =
		cursor_over(image->cached_symbols.bytes, image->cached_symbols.size, false);

	image->symtab = symtab_over_program(&bytes, bytes_of(file), image->demangles, bounds,
					    has_folding_linker(file));
	meters_count("symbols on disk", !!image->symtab, !image->symtab);
	if (image->symtab)
		image->symbols_path = file->path;
	return image->symtab;
}

static void save_symbols(const struct image *image, const struct text *key)
{
	const struct dso_files *files = &image->files;
	AUTO(text_fini) struct text bytes = { 0 };

	if (!elf_file_is_unchanged(files->symbols) || !elf_file_is_unchanged(files->runtime))
		return;
	symtab_pack(image->symtab, bytes_of(files->symbols), &bytes);
	disk_cache_put(image->options->disk_cache, key, bytes.items, bytes.count);
}

static void read_symbols(struct image *image, const struct elf_file *runtime,
			 struct function_bounds *bounds)
{
	struct dso_files *files = &image->files;
	AUTO_VECTOR struct raw_symbols symbols = { 0 };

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
}

void image_load_elf_symbols(struct image *image)
{
	struct dso_files *files = &image->files;
	const struct elf_file *runtime = files->runtime ? files->runtime : files->symbols;
	AUTO_VECTOR struct raw_symbols symbols = { 0 };
	struct function_bounds *bounds = image->dso->kind == DSO_FILE && files->runtime
						 ? function_bounds_new(runtime)
						 : NULL;
	AUTO(text_fini) struct text key = { 0 };
	bool is_cached = add_key(image, &key);

	if (!is_cached || !map_symbols(image, &key, bounds)) {
		read_symbols(image, runtime, bounds);
		if (is_cached && image->symbols_path)
			save_symbols(image, &key);
	}
	if (!image->symtab)
		return;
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
