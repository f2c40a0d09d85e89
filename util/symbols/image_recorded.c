/** Names from the symbols that the recorder itself stored. */
#include "util/symbols/image.h"

// The tables have only what was hit, so the next symbol may be far from one that has no size.
enum {
	MAX_UNSIZED_BYTES = 4 << 10,
	MAX_UNSIZED_KERNEL_BYTES = 256 << 10,  // none of hiperf's has one
};

/** Such symbols say more than a recorder's, which are neither all there nor always mangled. */
static bool has_better_symbols(const struct image *image, const struct symbol_options *options)
{
	const struct elf_file *file = image->files.symbols;

	if (image->kallsyms)
		return options->kallsyms;
	return file && elf_file_has_symtab(file) &&
	       (image->dso->build_id.size || (image->dso->kind == DSO_KERNEL && options->vmlinux));
}

/** Adds the symbols for @path. If @base is not 0, they count from there and not as the table says.
 */
static void add_table(struct raw_symbols *symbols, const struct features *features,
		      const struct dso *dso, const char *path, uint64_t base)
{
	const struct recorded_symbols *all = &features->recorded_symbols;
	const struct recorded_table *table = recorded_symbols_find(all, path);

	if (!table)
		return;

	bool marks_thumb = features->from_hiperf && (starts_with(features->arch, "arm") ||
						     starts_with(features->arch, "aarch64"));
	uint64_t bias = base ?: table->code_address - table->code_offset;
	uint64_t unsized =
		strcmp(path, RECORDED_KERNEL) ? MAX_UNSIZED_BYTES : MAX_UNSIZED_KERNEL_BYTES;

	for (size_t i = 0; i < table->count; i++) {
		const struct recorded_symbol *symbol = &all->symbols.items[table->first + i];
		uint64_t start = (symbol->start & ~(uint64_t)marks_thumb) - bias;

		if (!base || start < dso->size)
			vector_push(symbols,
				    (struct raw_symbol){ .start = start,
							 .end = start + (symbol->size ?: unsized),
							 .name = symbol->name,
							 .is_unsized = !symbol->size });
	}
}

void image_load_recorded(struct image *image, const struct image_sources *sources)
{
	const struct features *features = sources->features;
	const struct dso *dso = image->dso;
	struct raw_symbols symbols = { 0 };

	if (!features->recorded_symbols.tables.count ||
	    has_better_symbols(image, &sources->options))
		return;
	add_table(&symbols, features, dso,
		  dso->kind == DSO_KERNEL ? RECORDED_KERNEL
		  : dso->kind == DSO_JIT  ? base_name(dso->path)
					  : dso->path,
		  0);
	// Without the module's file, a recorder names its code from kallsyms.
	if (!symbols.count && dso->kind == DSO_MODULE && dso->start)
		add_table(&symbols, features, dso, RECORDED_KERNEL, dso->start);
	if (!symbols.count)
		return;
	image->recorded = symtab_new(&symbols, sources->options.demangle, "");
	image->symbols_path = image->symbols_path ?: sources->recording->path;
}
