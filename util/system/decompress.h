/**
 * Unpacking gzip, xz and zstd, in memory or from file to file. Any thread may call. libarchive
 * cannot do this job: it skips gzip's checksum, and drops sound data that comes before a cut.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"

/** Whether @bytes begin as one of the three formats does. Six bytes are enough to tell. */
bool decompress_recognises(const void *bytes, size_t size);

/**
 * Appends what @bytes hold to @text; several streams of one format may follow each other. Fails
 * if they are damaged or cut short, or if @text would outgrow @limit bytes, and leaves in @text
 * what was unpacked until then.
 */
MUST_CHECK struct error *decompress(const void *bytes, size_t size, size_t limit,
				    struct text *text);

/**
 * Writes what the file @from holds to @to, and fails past unpacked_size_limit(). If the data is
 * damaged or cut short, all that came before is written, and *@flaw is set to say so.
 */
MUST_CHECK struct error *decompress_file(int from, int to, struct error **flaw);
