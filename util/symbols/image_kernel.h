/** Loading the images of the kernel and its modules. */
#pragma once

#include "util/symbols/image.h"

void image_load_kernel(struct image *image, const struct image_sources *sources);
void image_load_module(struct image *image, const struct image_sources *sources,
		       const struct dso *kernel);

/** What turns the kernel's addresses into those of the vmlinux that has been found by now. */
uint64_t image_vmlinux_bias(const struct image *image);
