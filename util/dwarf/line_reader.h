/**
 * Reads the units that addresses lie in, side by side, in one sweep over the file.
 *
 * The first batch is often the only one, so nothing is kept of its units but the answers. Later
 * ones keep their units, so that none is read more than twice. For one thread at a time.
 */
#pragma once

#include "util/dwarf/line_answers.h"
#include "util/dwarf/split_dwarf.h"

struct line_reader;

/** @shared and @split may be NULL. The arguments must outlive the result. */
struct line_reader *line_reader_new(const struct elf_file *debug, const struct elf_file *shared,
				    struct split_dwarf *split, unsigned jobs);
void line_reader_free(struct line_reader *reader);

/** Adds to @answers, which must be the same each time. @addresses rise, and none is known yet. */
void line_reader_read(struct line_reader *reader, const uint64_t *addresses, size_t count,
		      bool is_batch, struct line_answers *answers);

/** About how many bytes it holds. */
uint64_t line_reader_memory(const struct line_reader *reader);
