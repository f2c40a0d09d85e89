/**
 * A large compressed section, of which only the parts that are asked for are kept.
 *
 * Reading forwards costs one pass. To go back, deflate resumes from one of the states that were
 * saved on the way, and zstd begins again. Once that has cost a few passes, the section is inflated
 * whole, so no order of reading is much slower than that would have been. Any thread may call.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/elf/elf_file.h"

struct section_stream;

/** @packed lies in @file, and inflates to @size bytes. */
struct section_stream *section_stream_new(const struct elf_file *file, struct cursor packed,
					  bool is_zstd, uint64_t size);
void section_stream_free(struct section_stream *stream);

/** The @size bytes at @offset, which may be put in @buffer. Fewer at the end, or at damage. */
struct cursor section_stream_read(struct section_stream *stream, uint64_t offset, uint64_t size,
				  struct text *buffer);

/** The string at @offset, which lasts as long as @stream; or NULL. */
const char *section_stream_string(struct section_stream *stream, uint64_t offset);

/** About how many bytes it holds. */
uint64_t section_stream_memory(const struct section_stream *stream);

/** Gives back the memory of @bytes of @file, which are read again if they are needed. */
void section_release(const struct elf_file *file, const uint8_t *bytes, size_t size);
