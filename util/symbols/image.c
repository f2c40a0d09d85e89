#include "util/symbols/image.h"

#include "util/symbols/image_file.h"
#include "util/symbols/image_kernel.h"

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
		image_load_file(image, sources);
		break;
	case DSO_KERNEL:
		image_load_kernel(image, sources);
		break;
	case DSO_MODULE:
		image_load_module(image, sources, kernel);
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
