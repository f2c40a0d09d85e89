#include "util/symbols/image.h"

#include "util/symbols/elf_symbols.h"
#include "util/symbols/host_kernel.h"
#include "util/symbols/plt.h"

struct image *image_new(const struct dso *dso)
{
	struct image *image = xcalloc(1, sizeof(*image));

	image->dso = dso;
	pthread_mutex_init(&image->lock, NULL);
	return image;
}

void image_free(struct image *image)
{
	if (!image)
		return;
	if (!image->borrows_symtab)
		symtab_free(image->symtab);
	symtab_free(image->stubs);
	lines_free(image->lines);
	dso_files_fini(&image->files);
	pthread_mutex_destroy(&image->lock);
	free(image);
}

static void load_elf_symbols(struct image *image)
{
	struct dso_files *files = &image->files;
	const struct elf_file *runtime = files->runtime ? files->runtime : files->symbols;
	AUTO_VECTOR struct raw_symbols symbols = { 0 };

	elf_symbols_read(files->symbols, runtime, &symbols);
	if (!symbols.count)
		return;
	plt_add_section_symbol(runtime, &symbols);
	image->symtab = symtab_new(&symbols, image->demangles, "");
	image->symbols_path = files->symbols->path;
	plt_read_stubs(runtime, image->symtab, &files->arena, &symbols);
	image->stubs = symtab_new(&symbols, image->demangles, "@plt");
}

static void load_file(struct image *image, const struct symbol_options *options)
{
	struct dso_files *files = &image->files;

	locate_file(options, image->dso, files);
	if (!files->symbols)
		return;
	image->layout = files->runtime ? files->runtime : files->symbols;
	image->demangles = options->demangle;
	load_elf_symbols(image);
}

/** Takes the symbols of @module from kallsyms, and returns that; NULL if it will not do. */
static const struct kallsyms *borrow_kallsyms(struct image *image,
					      const struct image_sources *sources,
					      const struct dso *kernel, const char *module)
{
	const char *path = sources->kallsyms_path, *failure;
	struct build_id recorded = kernel ? kernel->build_id : (struct build_id){ 0 };

	if (!sources->options.kallsyms && sources->options.symfs)
		return NULL;
	if (!sources->options.kallsyms && !host_kernel_matches(sources->features, &recorded)) {
		dso_files_note(&image->files, path, ATTEMPT_OTHER_BUILD,
			       "the running kernel is not the recorded one");
		return NULL;
	}

	const struct kallsyms *kallsyms = kallsyms_loader_get(sources->kallsyms, &failure);

	dso_files_note(&image->files, path, kallsyms ? ATTEMPT_ACCEPTED : ATTEMPT_UNUSABLE,
		       failure);
	if (!kallsyms) {
		diagnostics_warn(sources->diagnostics, 1, "%s is not used: %s", path, failure);
		return NULL;
	}
	image->symtab = kallsyms_symtab(kallsyms, module);
	image->borrows_symtab = true;
	image->symbols_path = image->symtab ? path : NULL;
	return kallsyms;
}

static bool has_anchor(const struct dso *kernel)
{
	return kernel->anchor_name && kernel->anchor_address;
}

/** What undoes KASLR for a source that has the anchor at @anchor, which is 0 if it lacks it. */
static uint64_t kernel_bias(const struct dso *kernel, uint64_t anchor)
{
	return anchor ? anchor - kernel->anchor_address : 0;
}

static void find_vmlinux(struct image *image, const struct image_sources *sources)
{
	const struct dso *dso = image->dso;
	struct dso_files *files = &image->files;
	struct build_id build_id = dso->build_id;

	if (!build_id.size && !sources->options.vmlinux &&
	    host_kernel_has_release(sources->features))
		build_id = host_kernel_build_id();
	locate_vmlinux(&sources->options, sources->features->os_release, &build_id, files);
	if (files->symbols && has_anchor(dso))
		image->line_bias =
			kernel_bias(dso, elf_symbols_value_of(files->symbols, dso->anchor_name));
	if (!files->symbols && sources->options.vmlinux) {
		const char *reason = files->attempts.items[0].reason;

		diagnostics_warn(sources->diagnostics, 1, "%s is not used: %s",
				 sources->options.vmlinux, reason ? reason : "it has no symbols");
	}
}

static void load_kernel(struct image *image, const struct image_sources *sources)
{
	const struct dso *dso = image->dso;

	find_vmlinux(image, sources);
	if (image->files.symbols && !sources->options.kallsyms) {
		image->symbol_bias = image->line_bias;
		load_elf_symbols(image);
		return;
	}

	const struct kallsyms *kallsyms = borrow_kallsyms(image, sources, dso, "");

	if (kallsyms && has_anchor(dso))
		image->symbol_bias =
			kernel_bias(dso, kallsyms_address_of(kallsyms, dso->anchor_name));
}

static void load_ksymbol(struct image *image)
{
	struct raw_symbols symbols = { 0 };

	vector_push(&symbols,
		    (struct raw_symbol){ .end = image->dso->size, .name = image->dso->name });
	image->symtab = symtab_new(&symbols, false, "");
}

static void load(struct image *image, const struct image_sources *sources, const struct dso *kernel)
{
	switch (image->dso->kind) {
	case DSO_FILE:
		load_file(image, &sources->options);
		break;
	case DSO_KERNEL:
		load_kernel(image, sources);
		break;
	case DSO_MODULE:
		image->symbol_bias = image->dso->start;
		borrow_kallsyms(image, sources, kernel, image->dso->name);
		break;
	case DSO_KSYMBOL:
		load_ksymbol(image);
		break;
	case DSO_VDSO:
	case DSO_JIT:
	case DSO_DATA:
		break;
	}
}

void image_load(struct image *image, const struct image_sources *sources, const struct dso *kernel)
{
	pthread_mutex_lock(&image->lock);
	if (!image->is_loaded)
		load(image, sources, kernel);
	image->is_loaded = true;
	pthread_mutex_unlock(&image->lock);
}

static bool to_address(const struct image *image, uint64_t offset, uint64_t bias, uint64_t *address)
{
	*address = offset + bias;
	return !image->layout || elf_file_address(image->layout, offset, address);
}

bool image_symbol(struct image *image, uint64_t offset, struct symbol *symbol)
{
	uint64_t address;

	if (!to_address(image, offset, image->symbol_bias, &address))
		return false;
	if (!symtab_find(image->stubs, address, symbol) &&
	    !symtab_find(image->symtab, address, symbol))
		return false;
	symbol->start += offset - address;
	return true;
}

size_t image_lines(struct image *image, uint64_t offset, struct source_line lines[MAX_INLINE_DEPTH])
{
	uint64_t address;

	if (!image->files.debug || !to_address(image, offset, image->line_bias, &address))
		return 0;
	pthread_mutex_lock(&image->lock);
	if (!image->lines)
		image->lines = lines_new(image->files.debug, image->demangles);

	size_t count = lines_find(image->lines, address, lines);

	pthread_mutex_unlock(&image->lock);
	return count;
}
