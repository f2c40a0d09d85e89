/** Loading the image of the vdso, the library that the kernel maps into every process. */
#pragma once

#include "util/symbols/image.h"

/** Wherever it came from, elf_rawfile() of `files.runtime` gives its bytes. */
void image_load_vdso(struct image *image, const struct image_sources *sources,
		     const struct dso *kernel);
