/** Loading the images of the kernel and its modules. */
#pragma once

#include "util/symbols/image.h"

void image_load_kernel(struct image *image, const struct image_sources *sources);
void image_load_module(struct image *image, const struct image_sources *sources,
		       const struct dso *kernel);
