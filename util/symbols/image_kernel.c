#include "util/symbols/image_kernel.h"

#include "util/symbols/elf_symbols.h"
#include "util/symbols/host_kernel.h"
#include "util/symbols/image_file.h"
#include "util/symbols/locate_kernel.h"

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

void image_load_kernel(struct image *image, const struct image_sources *sources)
{
	const struct dso *dso = image->dso;

	find_vmlinux(image, sources);
	if (image->files.symbols && !sources->options.kallsyms) {
		image->symbol_bias = image->line_bias;
		image_load_elf_symbols(image);
		return;
	}

	const struct kallsyms *kallsyms = borrow_kallsyms(image, sources, dso, "");

	if (kallsyms && has_anchor(dso))
		image->symbol_bias =
			kernel_bias(dso, kallsyms_address_of(kallsyms, dso->anchor_name));
}

void image_load_module(struct image *image, const struct image_sources *sources,
		       const struct dso *kernel)
{
	image->symbol_bias = image->dso->start;
	borrow_kallsyms(image, sources, kernel, image->dso->name);
}
