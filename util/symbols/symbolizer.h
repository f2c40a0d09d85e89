/**
 * Names and source lines for offsets in DSOs.
 *
 * The symbolizer finds the right files for a DSO and loads them when first asked, once, as an
 * *image*. Any thread may call any function here; different images load side by side. Every string
 * stays good until symbolizer_free().
 */
#pragma once

#include "util/elf/symbol.h"
#include "util/locate/symbol_options.h"
#include "util/machine/jitdump.h"
#include "util/perfdata/recording.h"

struct symbol_cache;
struct symbolizer;
struct image;

/** @cache must outlive it. Fails if the cache's options name a file that cannot be read. */
MUST_CHECK struct error *symbolizer_new(struct symbol_cache *cache,
					const struct recording *recording,
					struct diagnostics *diagnostics,
					struct symbolizer **result);
void symbolizer_free(struct symbolizer *symbolizer);

/**
 * Works out the origin, which files are judged by, and looks for a stored root. Call it once the
 * recording is indexed, and before any image is asked for. Returns where its jitdumps may be.
 */
struct jit_roots symbolizer_begin(struct symbolizer *symbolizer);

/** With the recording's origin and stored root. */
const struct symbol_options *symbolizer_options(const struct symbolizer *symbolizer);

/**
 * Starts on the kernel's symbols in the background, as /proc/kallsyms is slow to read. It needs
 * only the recording's header, so it can be called before the recording is indexed, or while it is.
 */
void symbolizer_prefetch_kernel(struct symbolizer *symbolizer);

/**
 * The image of @dso, which must outlive the symbolizer. If no file will do, the image is empty.
 * @kernel is the machine's DSO_KERNEL, if it has one, since modules share its symbol source.
 */
struct image *symbolizer_image(struct symbolizer *symbolizer, const struct dso *dso,
			       const struct dso *kernel);

/** Finds the symbol that covers @offset; false in a gap. */
bool image_symbol(struct image *image, uint64_t offset, struct symbol *symbol);

/** The same and quicker, as the name may be empty. That of a PLT stub never is. */
bool image_symbol_extent(struct image *image, uint64_t offset, struct symbol *symbol);

/** Whether @offset would be the first to be read of a file that is slow to read in any order. */
bool image_lines_need_sweep(struct image *image, uint64_t offset);

/** Makes image_lines() quick for these @offsets, as they are all read in one sweep. */
void image_prepare_lines(struct image *image, const struct u64_vector *offsets);

/**
 * Fills @lines with the source position of @offset, innermost first: one entry for each inlined
 * call, and the last for the real function. Returns how many, which is 0 without line information.
 * Past MAX_INLINE_DEPTH the middle is left out.
 */
size_t image_lines(struct image *image, uint64_t offset,
		   struct source_line lines[MAX_INLINE_DEPTH]);
