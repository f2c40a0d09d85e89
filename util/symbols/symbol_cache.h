/**
 * What the symbolizers of several recordings share: the symbol options, the kernel's symbols, and
 * the images that do not depend on the recording. Any thread may call.
 */
#pragma once

#include "util/symbols/image.h"

/** What the options point to must stay good while images are being loaded. */
struct symbol_cache *symbol_cache_new(const struct symbol_options *options);
void symbol_cache_free(struct symbol_cache *cache);

/**
 * Fills in the part of @sources that is the same for every recording. Fails if the options name a
 * file that cannot be read.
 */
MUST_CHECK struct error *symbol_cache_join(struct symbol_cache *cache,
					   struct image_sources *sources);

/** Ends a join, after which the images that were given to @sources must not be used. */
void symbol_cache_release(struct symbol_cache *cache, const struct image_sources *sources);

/** The shared image of @dso, perhaps not loaded yet; NULL if the recording needs its own. */
struct image *symbol_cache_image(struct symbol_cache *cache, const struct image_sources *sources,
				 const struct dso *dso);
