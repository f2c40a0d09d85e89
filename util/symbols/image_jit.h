/** The images of generated code, from a runtime's perf map or its jitdump. */
#pragma once

#include "util/symbols/image.h"

/** A file that is used in spite of a doubt is noted as accepted, with the doubt as its reason. */
void image_load_perf_map(struct image *image, const struct image_sources *sources);
void image_load_jitdump(struct image *image, const struct image_sources *sources);
