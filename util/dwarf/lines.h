/**
 * Source lines and inlined calls by ELF address. Only the compilation units that are hit are read,
 * and only for addresses that no earlier run has left in the disk cache. For one thread at a time.
 */
#pragma once

#include "util/elf/symbol.h"
#include "util/locate/dso_files.h"
#include "util/locate/symbol_options.h"
#include "util/machine/dso.h"

struct lines;

/**
 * Looks for whatever DWARF of @dso is not among @files yet, now and as it is needed. The arguments
 * must outlive the result, which finds nothing if there is no DWARF that can be read.
 */
struct lines *lines_new(const struct symbol_options *options, const struct dso *dso,
			struct dso_files *files, bool demangles);
void lines_free(struct lines *lines);

/** Whether @address would be the first to be read of a large, compressed file. */
bool lines_need_sweep(const struct lines *lines, uint64_t address);

/** Reads for all of @addresses at once, which is far faster than one by one. It spoils them. */
void lines_prepare(struct lines *lines, struct u64_vector *addresses);

/** About how many bytes it holds, beside the files. @lines may be NULL. */
uint64_t lines_memory(const struct lines *lines);

/** As image_lines(). The strings last until lines_free(). */
size_t lines_find(struct lines *lines, uint64_t address,
		  struct source_line found[MAX_INLINE_DEPTH]);

/** The checksum of a @file that lines_find() gave, or NULL. */
const uint8_t *lines_md5(const struct lines *lines, const char *file);
