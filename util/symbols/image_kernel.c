
#include <glob.h>
#include <unistd.h>

#include "util/elf/elf_symbols.h"
#include "util/elf/relocatable.h"
#include "util/locate/host_kernel.h"
#include "util/locate/locate_kernel.h"
#include "util/symbols/image.h"

enum {
	PAGE_BYTES = 4096
};

/** Looking for a kallsyms file that lists @module, which is "" for the kernel itself. */
struct kallsyms_search {
	struct image *image;
	const struct image_sources *sources;
	const struct dso *kernel;  // or NULL
	const char *module;
	struct kallsyms_loader *loaders;
	const struct kallsyms *found;
};

static bool has_anchor(const struct dso *kernel)
{
	return kernel && kernel->anchor_name && kernel->anchor_address;
}

static struct kernel_marks marks_of_kallsyms(const struct kallsyms *kallsyms,
					     const struct dso *kernel)
{
	if (!kallsyms || !has_anchor(kernel))
		return (struct kernel_marks){ 0 };
	return (struct kernel_marks){ kallsyms_address_of(kallsyms, kernel->anchor_name),
				      kallsyms_ends(kallsyms).text, kallsyms_ends(kallsyms).data };
}

static PRINTF_LIKE(2, 3) void try_kallsyms(struct kallsyms_search *search, const char *format, ...)
{
	struct image *image = search->image;
	AUTO(text_fini) struct text text = { 0 };
	const char *failure;
	va_list args;

	if (search->found)
		return;
	va_start(args, format);
	text_vprintf(&text, format, args);
	va_end(args);

	const char *path = arena_strdup(&image->files.arena, text_string(&text));
	const struct kallsyms *kallsyms =
		kallsyms_loader_get(kallsyms_loader_for(search->loaders, path), &failure);
	const struct origin *origin = search->sources->options.origin;
	struct kernel_marks marks = marks_of_kallsyms(kallsyms, search->kernel);
	const char *contradiction = trust_kernel(origin, search->kernel, marks).reason;

	if ((!kallsyms || contradiction) && search->sources->options.kallsyms)
		WARN(search->sources->diagnostics, "unused-file", 1, .subjects = { path },
		     .detail = contradiction ?: failure);
	if (contradiction) {
		dso_files_note(&image->files, path, ATTEMPT_CONTRADICTED, contradiction);
		return;
	}
	if (kallsyms && !kallsyms_symtab(kallsyms, search->module))
		failure = *search->module ? "it does not list the module" : "it lists only modules";
	if (failure) {
		dso_files_note(&image->files, path,
			       access(path, F_OK) ? ATTEMPT_MISSING : ATTEMPT_UNUSABLE, failure);
		return;
	}
	dso_files_note(&image->files, path, ATTEMPT_ACCEPTED, NULL);
	image->symtab = kallsyms_symtab(kallsyms, search->module);
	image->kallsyms = kallsyms;
	image->symbols_path = path;
	search->found = kallsyms;
	// Within its last pages, a list is as good as whole.
	if (!*search->module && trust_kernel_is_cut(origin, search->kernel, marks) &&
	    kallsyms_ends(kallsyms).last - marks.anchor + UINT64_C(2) * PAGE_BYTES <
		    search->kernel->size)
		image->files.kallsyms_cut = kallsyms_ends(kallsyms).last;
	image->files.has_secret_kallsyms =
		!search->sources->options.kallsyms && !strcmp(path, HOST_KALLSYMS) &&
		origin->host == HOST_OTHER &&
		!(marks.anchor && marks.anchor == search->kernel->anchor_address);
}

static void try_cached_kallsyms(struct kallsyms_search *search, const struct build_id *build_id)
{
	const char *cache = search->sources->options.buildid_dir;
	struct build_id_text id = build_id_format(build_id);
	AUTO(text_fini) struct text pattern = { 0 };
	glob_t copies;

	if (search->found || !*cache || !build_id->size)
		return;
	for (const char *at = cache; *at; at++)
		text_printf(&pattern, *at == '/' ? "%c" : "\\%c", *at);
	// Each copy of kcore is in a folder that is named for its time. The latest goes first.
	text_printf(&pattern, "/\\[kernel.kcore]/%s/*/kallsyms", id.hex);
	if (!glob(text_string(&pattern), 0, NULL, &copies)) {
		for (size_t i = copies.gl_pathc; i-- > 0;)
			try_kallsyms(search, "%s", copies.gl_pathv[i]);
		globfree(&copies);
	}
	try_kallsyms(search, "%s/[kernel.kallsyms]/%s/kallsyms", cache, id.hex);
	try_kallsyms(search, "%s/.build-id/%.2s/%s/kallsyms", cache, id.hex, id.hex + 2);
}

/** Takes the symbols of @module from a kallsyms file, and returns that; NULL if none will do. */
static const struct kallsyms *borrow_kallsyms(struct image *image,
					      const struct image_sources *sources,
					      const struct dso *kernel, const char *module)
{
	const struct symbol_options *options = &sources->options;
	struct kallsyms_search search = { image, sources, kernel, module, sources->kallsyms, NULL };
	struct build_id recorded = kernel ? kernel->build_id : (struct build_id){ 0 };

	if (options->kallsyms) {
		try_kallsyms(&search, "%s", options->kallsyms);
		return search.found;
	}
	search.loaders = sources->own_kallsyms;
	if (options->stored_root)
		try_kallsyms(&search, "%s" HOST_KALLSYMS, options->stored_root);
	if (sources->recording->kcore_folder)
		try_kallsyms(&search, "%s/kallsyms", sources->recording->kcore_folder);
	search.loaders = sources->kallsyms;
	if (!search.found && !options->symfs) {
		if (host_kernel_matches(sources->features, &recorded) ||
		    (options->trusts_files && !recorded.size))
			try_kallsyms(&search, HOST_KALLSYMS);
		else
			dso_files_note(&image->files, HOST_KALLSYMS, ATTEMPT_OTHER_BUILD,
				       "the running kernel is not the recorded one");
	}
	try_cached_kallsyms(&search, &recorded);
	return search.found;
}

/** What undoes KASLR for a source that has the anchor at @anchor, which is 0 if it lacks it. */
static uint64_t kernel_bias(const struct dso *kernel, uint64_t anchor)
{
	return anchor ? anchor - kernel->anchor_address : 0;
}

static uint64_t kallsyms_bias(const struct kallsyms *kallsyms, const struct dso *kernel)
{
	return has_anchor(kernel)
		       ? kernel_bias(kernel, kallsyms_address_of(kallsyms, kernel->anchor_name))
		       : 0;
}

uint64_t image_vmlinux_bias(const struct image *image)
{
	const struct elf_file *vmlinux = image->files.symbols;

	return vmlinux && has_anchor(image->dso)
		       ? kernel_bias(image->dso,
				     elf_symbols_value_of(vmlinux, image->dso->anchor_name))
		       : 0;
}

/** Without a build-id, its length is all that there is to go by. */
static void judge_vmlinux(struct image *image, const struct origin *origin)
{
	struct dso_files *files = &image->files;
	const struct elf_file *vmlinux = files->symbols;
	const struct dso *dso = image->dso;

	if (!vmlinux || !has_anchor(dso))
		return;

	struct kernel_marks marks = { elf_symbols_value_of(vmlinux, dso->anchor_name),
				      elf_symbols_value_of(vmlinux, "_etext"),
				      elf_symbols_value_of(vmlinux, "_edata") };
	const char *contradiction = trust_kernel(origin, dso, marks).reason;

	if (!contradiction)
		return;
	vector_each(attempt, &files->attempts)
		if (attempt->outcome == ATTEMPT_ACCEPTED)
			*attempt = (struct attempt){ attempt->path, ATTEMPT_CONTRADICTED,
						     contradiction, NULL };
	files->runtime = files->symbols = files->debug = NULL;
}

static void find_vmlinux(struct image *image, const struct image_sources *sources)
{
	const struct dso *dso = image->dso;
	struct dso_files *files = &image->files;
	struct build_id build_id = dso->build_id;

	if (!build_id.size && !sources->options.vmlinux &&
	    host_kernel_matches(sources->features, &build_id))
		build_id = host_kernel_build_id();
	locate_vmlinux(&sources->options, sources->features->os_release, &build_id, files);
	if (dso->build_id.size)
		files->trust = TRUST_VOUCHED;
	else
		judge_vmlinux(image, sources->options.origin);
	if (!files->symbols && sources->options.vmlinux) {
		const char *reason = files->attempts.items[0].reason;

		WARN(sources->diagnostics, "unused-file", 1,
		     .subjects = { sources->options.vmlinux },
		     .detail = reason ?: "it has no symbols");
	}
}

void image_load_kernel(struct image *image, const struct image_sources *sources)
{
	const struct kallsyms *kallsyms = NULL;

	find_vmlinux(image, sources);
	if (sources->options.kallsyms || !image->files.symbols)
		kallsyms = borrow_kallsyms(image, sources, image->dso, "");
	if (kallsyms) {
		image->symbol_bias = kallsyms_bias(kallsyms, image->dso);
		return;
	}
	locate_in_debug_dirs_and_servers(&sources->options, image->dso, &image->files);
	image->symbol_bias = image_vmlinux_bias(image);
	if (image->files.symbols)
		image_load_elf_symbols(image);
}

/**
 * Where @module begins according to @kallsyms. Each module is put in a new place at every boot and
 * every load, always on a page boundary, and begins with its code.
 */
static uint64_t module_start(const struct kallsyms *kallsyms, const struct dso *module,
			     const struct dso *kernel)
{
	uint64_t first = kallsyms_first_code(kallsyms, module->name);

	if (!first || (first - module->start < module->size && !kallsyms_bias(kallsyms, kernel)))
		return module->start;
	return first - first % PAGE_BYTES + module->start % PAGE_BYTES;
}

static void find_module(struct image *image, const struct image_sources *sources,
			const struct dso *kernel)
{
	const struct dso *dso = image->dso;
	struct dso_files *files = &image->files;
	struct build_id build_id = dso->build_id;

	// An update may have replaced the file under a kernel that is still running.
	if (!build_id.size && !sources->options.symfs && !sources->options.stored_root && kernel &&
	    host_kernel_matches(sources->features, &kernel->build_id))
		build_id = host_module_build_id(dso->name);
	locate_module(&sources->options, sources->features->os_release, dso, &build_id, files);
	if (build_id.size)
		files->trust = TRUST_VOUCHED;
	if (!files->symbols || relocatable_has_code(files->symbols))
		return;
	dso_files_note(files, files->symbols->path, ATTEMPT_UNUSABLE,
		       "it does not tell where the kernel puts its code");
	files->symbols = files->debug = NULL;
}

void image_load_module(struct image *image, const struct image_sources *sources,
		       const struct dso *kernel)
{
	const struct kallsyms *kallsyms = NULL;

	find_module(image, sources, kernel);
	image->line_bias = image->symbol_bias = MODULE_BASE;
	if (sources->options.kallsyms || !image->files.symbols)
		kallsyms = borrow_kallsyms(image, sources, kernel, image->dso->name);
	if (kallsyms) {
		image->symbol_bias = module_start(kallsyms, image->dso, kernel);
		return;
	}
	locate_in_debug_dirs_and_servers(&sources->options, image->dso, &image->files);
	if (image->files.symbols)
		image_load_elf_symbols(image);
}
