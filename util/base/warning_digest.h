/**
 * The warnings of many inputs, folded into a few. Two are alike if they are of one kind and, unless
 * they are summaries, have the same subjects. A zeroed digest is empty.
 */
#pragma once

#include "util/base/diagnostics.h"
#include "util/base/interner.h"

enum {
	ALIKE_WARNINGS_SHOWN = 3  // one by one; any more make a single line
};

struct alike_warnings {
	size_t count;
	struct warning heaviest[ALIKE_WARNINGS_SHOWN];
};

struct warning_digest {
	struct interner keys;
	VECTOR(struct alike_warnings) groups;  // by the number of the key
	struct arena arena;
};

/**
 * Adds what was said of an input. Among equal shares, the input that was added first leads. Of one
 * that is not used, only warnings about options are kept, as no other input may repeat them.
 */
void warning_digest_add(struct warning_digest *digest, const struct diagnostics *said,
			bool is_input_used);

void warning_digest_tell(const struct warning_digest *digest, struct diagnostics *diagnostics);
void warning_digest_fini(struct warning_digest *digest);
