#include "util/symbols/symbolizer.h"

#include <fcntl.h>
#include <unistd.h>

#include "util/symbols/debug_dirs.h"
#include "util/symbols/debuginfod.h"
#include "util/symbols/host_kernel.h"
#include "util/symbols/image.h"
#include "util/symbols/stored_root.h"

struct symbolizer {
	const struct recording *recording;
	struct image_sources sources;
	char *stored_root;

	pthread_mutex_t lock;
	VECTOR(struct image *) images;	// by the index of their DSO; NULL until asked for
};

static struct error *check_options(const struct symbol_options *options,
				   struct diagnostics *diagnostics)
{
	if (options->symfs && *options->symfs) {
		AUTO_CLOSE int fd = open(options->symfs, O_PATH | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0)  // no error, as scripts use a missing folder to turn symbols off
			diagnostics_warn(diagnostics, 1,
					 "--symfs: %s is not a folder, so no binary is found there",
					 options->symfs);
	}
	if (options->vmlinux) {
		struct elf_file *file = NULL;
		struct error *error = elf_file_open(options->vmlinux, &file);

		elf_file_free(file);
		return error_wrap(error, "--vmlinux: cannot read %s", options->vmlinux);
	}
	return NULL;
}

struct error *symbolizer_new(const struct symbol_options *options,
			     const struct recording *recording, struct diagnostics *diagnostics,
			     struct symbolizer **result)
{
	struct image_sources sources = {
		.options = *options,
		.recording = recording,
		.features = &recording->features,
		.kallsyms_path = options->kallsyms ? options->kallsyms : "/proc/kallsyms",
		.diagnostics = diagnostics,
	};
	struct error *error = check_options(options, diagnostics);

	if (error)
		return error;
	error = kallsyms_loader_new(sources.kallsyms_path, options->kallsyms, &sources.kallsyms);
	if (error)
		return error_wrap(error, "--kallsyms");

	struct symbolizer *symbolizer = xcalloc(1, sizeof(*symbolizer));

	symbolizer->recording = recording;
	symbolizer->sources = sources;
	symbolizer->sources.options.debug_dirs =
		debug_dirs_new(&options->debug_roots, options->jobs);
	symbolizer->sources.options.debuginfod = debuginfod_new();
	pthread_mutex_init(&symbolizer->lock, NULL);
	*result = symbolizer;
	return NULL;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	kallsyms_loader_free(symbolizer->sources.kallsyms);
	vector_each(image, &symbolizer->images)
		image_free(*image);
	vector_fini(&symbolizer->images);
	debug_dirs_free(symbolizer->sources.options.debug_dirs);
	debuginfod_free(symbolizer->sources.options.debuginfod);
	pthread_mutex_destroy(&symbolizer->lock);
	free(symbolizer->stored_root);
	free(symbolizer);
}

const char *symbolizer_find_stored_root(struct symbolizer *symbolizer)
{
	struct symbol_options *options = &symbolizer->sources.options;
	AUTO_FREE char *roots = xasprintf("%s/" STORED_ROOTS, options->buildid_dir);

	if (!*options->buildid_dir || access(roots, F_OK))
		return NULL;

	AUTO_FREE char *name = stored_root_name(symbolizer->recording);

	symbolizer->stored_root = xasprintf("%s/%s", options->buildid_dir, name);
	options->stored_root =
		access(symbolizer->stored_root, F_OK) ? NULL : symbolizer->stored_root;
	return options->stored_root;
}

static bool may_have_kernel_samples(const struct recording *recording)
{
	vector_each(event, &recording->events)
		if (!attr_has(&event->attr, ATTR_EXCLUDE_KERNEL))
			return true;
	return !recording->events.count;
}

// This is only a guess, as a pipe has no header yet. Whether the symbols fit is checked on use.
void symbolizer_prefetch_kernel(struct symbolizer *symbolizer)
{
	const struct symbol_options *options = &symbolizer->sources.options;
	const struct features *features = symbolizer->sources.features;
	bool may_be_host = !*features->os_release || host_kernel_has_release(features);

	if (may_have_kernel_samples(symbolizer->recording) &&
	    (options->kallsyms || (may_be_host && !options->symfs && !options->vmlinux)))
		kallsyms_loader_start(symbolizer->sources.kallsyms);
}

struct image *symbolizer_image(struct symbolizer *symbolizer, const struct dso *dso,
			       const struct dso *kernel)
{
	pthread_mutex_lock(&symbolizer->lock);
	if (dso->index >= symbolizer->images.count)
		vector_resize(&symbolizer->images, (size_t)dso->index + 1);
	if (!symbolizer->images.items[dso->index])
		symbolizer->images.items[dso->index] = image_new(dso);

	struct image *image = symbolizer->images.items[dso->index];

	pthread_mutex_unlock(&symbolizer->lock);
	image_load(image, &symbolizer->sources, kernel);
	return image;
}
