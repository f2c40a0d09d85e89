#include "util/symbols/image.h"

#include "util/elf/demangle.h"
#include "util/machine/jitdump.h"
#include "util/symbols/code_names.h"

struct image *image_new(const struct dso *dso, const struct symbol_options *options)
{
	struct image *image = xcalloc(1, sizeof(*image));

	image->dso = dso;
	image->options = options;
	// It is mostly held for microseconds, which is less than it costs to sleep and be woken.
	image->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	pthread_mutex_init(&image->names_lock, NULL);
	return image;
}

void image_free(struct image *image)
{
	if (!image)
		return;
	if (!image->kallsyms)
		symtab_free(image->symtab);
	symtab_free(image->stubs);
	symtab_free(image->recorded);
	go_table_free(image->go);
	perf_map_free(image->perf_map);
	lines_free(image->lines);
	symtab_free(image->marks);
	code_names_free(image->code_names);
	cache_entry_fini(&image->cached_symbols);
	dso_files_fini(&image->files);
	interner_fini(&image->kernel_names);
	pthread_mutex_destroy(&image->names_lock);
	pthread_mutex_destroy(&image->lock);
	free(image);
}

static void load_ksymbol(struct image *image)
{
	struct raw_symbols symbols = { 0 };

	vector_push(&symbols,
		    (struct raw_symbol){ .end = image->dso->size, .name = image->dso->name });
	image->symtab = symtab_new(&symbols, false, "");
}

static void load_go_table(struct image *image)
{
	const struct dso_files *files = &image->files;

	if (!files->runtime || (files->debug && elf_file_has_symtab(files->symbols)))
		return;
	image->go = go_table_new(files->runtime);
	if (image->go && !image->symbols_path)
		image->symbols_path = files->runtime->path;
}

static void load(struct image *image, const struct image_sources *sources, const struct dso *kernel)
{
	switch (image->dso->kind) {
	case DSO_FILE:
		image_load_file(image, sources);
		image->had_dwarf = image->files.debug;
		load_go_table(image);
		break;
	case DSO_JIT:
		image_load_perf_map(image, sources);
		break;
	case DSO_JITDUMP:
		image_load_jitdump(image, sources);
		break;
	case DSO_KERNEL:
		image_load_kernel(image, sources);
		break;
	case DSO_MODULE:
		image_load_module(image, sources, kernel);
		break;
	case DSO_VDSO:
		image_load_vdso(image, sources, kernel);
		break;
	case DSO_KSYMBOL:
		load_ksymbol(image);
		break;
	case DSO_DATA:
		break;
	}
}

void image_load(struct image *image, const struct image_sources *sources, const struct dso *kernel)
{
	pthread_mutex_lock(&image->lock);
	if (!image->is_loaded) {
		load(image, sources, kernel);
		image_load_recorded(image, sources);
		image->load_attempts = image->files.attempts.count;
	}
	image->is_loaded = true;
	pthread_mutex_unlock(&image->lock);
}

static bool to_address(const struct image *image, uint64_t offset, uint64_t bias, uint64_t *address)
{
	*address = offset + bias;
	return !image->layout || elf_file_address(image->layout, offset, address);
}

static void demangle_kernel_symbol(struct image *image, struct symbol *symbol)
{
	bool is_kernels = image->dso->kind == DSO_KERNEL || image->dso->kind == DSO_MODULE;
	AUTO_FREE char *name = is_kernels ? demangle(symbol->name) : NULL;

	if (!name)
		return;
	symbol->linkage = symbol->linkage ?: symbol->name;
	pthread_mutex_lock(&image->names_lock);
	symbol->name = interner_keep(&image->kernel_names, name);
	pthread_mutex_unlock(&image->names_lock);
}

static bool symbol_at(struct image *image, uint64_t address, bool names_it, struct symbol *symbol)
{
	if (image->files.kallsyms_cut && address >= image->files.kallsyms_cut)
		return false;

	bool is_found =
		symtab_find(image->stubs, address, symbol) ||
		(names_it ? symtab_find : symtab_find_extent)(image->symtab, address, symbol);
	struct symbol of_go;

	if (is_found && image->options->demangle_kernel)
		demangle_kernel_symbol(image, symbol);
	// Go's table knows the real name of what the unwind tables can only bound.
	if (image->go && (!is_found || is_made_up_name(symbol->name, symbol->start)) &&
	    go_table_symbol(image->go, address, &of_go)) {
		*symbol = of_go;
		return true;
	}
	return is_found || image_jit_symbol(image, address, symbol);
}

bool image_symbol_at(struct image *image, uint64_t address, struct symbol *symbol)
{
	return symbol_at(image, address, true, symbol);
}

static bool symbol_of(struct image *image, uint64_t offset, bool names_it, struct symbol *symbol)
{
	uint64_t address;

	if (symtab_find(image->recorded, offset, symbol))
		return true;
	if (!to_address(image, offset, image->symbol_bias, &address) ||
	    !symbol_at(image, address, names_it, symbol))
		return false;
	symbol->start += offset - address;
	return true;
}

bool image_symbol(struct image *image, uint64_t offset, struct symbol *symbol)
{
	return symbol_of(image, offset, true, symbol);
}

bool image_symbol_extent(struct image *image, uint64_t offset, struct symbol *symbol)
{
	return symbol_of(image, offset, false, symbol);
}

static void lock_lines(struct image *image)
{
	pthread_mutex_lock(&image->lock);
	if (image->lines)
		return;
	image->lines = lines_new(image->options, image->dso, &image->files, image->demangles);
	if (image->dso->kind == DSO_KERNEL)
		image->line_bias = image_vmlinux_bias(image);
}

static bool takes_lines_from_dwarf(const struct image *image)
{
	return image->dso->kind != DSO_JITDUMP && (!image->go || image->had_dwarf);
}

bool image_lines_need_sweep(struct image *image, uint64_t offset)
{
	uint64_t address;

	if (!takes_lines_from_dwarf(image))
		return false;
	lock_lines(image);

	bool needs = to_address(image, offset, image->line_bias, &address) &&
		     lines_need_sweep(image->lines, address);

	pthread_mutex_unlock(&image->lock);
	return needs;
}

void image_prepare_lines(struct image *image, const struct u64_vector *offsets)
{
	AUTO_VECTOR struct u64_vector addresses = { 0 };
	uint64_t address;

	if (!takes_lines_from_dwarf(image))
		return;
	lock_lines(image);
	vector_each(offset, offsets)
		if (to_address(image, *offset, image->line_bias, &address))
			vector_push(&addresses, address);
	lines_prepare(image->lines, &addresses);
	pthread_mutex_unlock(&image->lock);
}

size_t image_lines(struct image *image, uint64_t offset, struct source_line lines[MAX_INLINE_DEPTH])
{
	uint64_t address;

	if (image->dso->kind == DSO_JITDUMP) {
		*lines = (struct source_line){ 0 };
		return jitdump_line(image->dso->jitdump, offset, &lines->file, &lines->line);
	}
	if (image->go && !image->had_dwarf)
		return to_address(image, offset, 0, &address)
			       ? go_table_lines(image->go, address, lines)
			       : 0;
	lock_lines(image);

	size_t count = to_address(image, offset, image->line_bias, &address)
			       ? lines_find(image->lines, address, lines)
			       : 0;

	pthread_mutex_unlock(&image->lock);
	return count;
}

const uint8_t *image_source_md5(struct image *image, const char *file)
{
	pthread_mutex_lock(&image->lock);

	const uint8_t *md5 = image->lines ? lines_md5(image->lines, file) : NULL;

	pthread_mutex_unlock(&image->lock);
	return md5;
}

bool image_may_pass_on(const struct image *image, const char *path)
{
	// Such code is in no file that a recording could name.
	if (image->dso->kind == DSO_VDSO || (image->kallsyms && ends_with(path, "/kcore")))
		return !image->files.has_secret_kallsyms;
	return image->files.trust == TRUST_VOUCHED ||
	       trust_is_users_own(image->options, path, NULL);
}
