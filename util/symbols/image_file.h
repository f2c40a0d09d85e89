/** Loading the image of a program or a library. */
#pragma once

#include "util/symbols/image.h"

void image_load_file(struct image *image, const struct image_sources *sources);

/** Reads the symbols and PLT stubs of the files that the image has found. */
void image_load_elf_symbols(struct image *image);
