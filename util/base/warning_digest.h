/**
 * The warnings of many inputs, boiled down to a few lines. Two are alike if they have one topic, or
 * differ only in their input's name and in numbers. A zeroed digest is empty.
 */
#pragma once

#include "util/base/diagnostics.h"
#include "util/base/interner.h"

enum {
	ALIKE_WARNINGS_SHOWN = 3  // one by one; any more make a single line
};

struct alike_warnings {
	bool has_topic;
	size_t count;
	struct input_warning {
		const char *input, *message;
		double share;
	} heaviest[ALIKE_WARNINGS_SHOWN];
};

struct warning_digest {
	struct interner patterns;
	VECTOR(struct alike_warnings) kinds;  // by the number of the pattern
	struct arena arena;
};

/**
 * Adds what was said of @input. Among equal shares, the input that was added first leads. Of one
 * that is not used, only warnings about options are kept, as no other input may repeat them.
 */
void warning_digest_add(struct warning_digest *digest, const char *input,
			const struct diagnostics *said, bool is_input_used);

void warning_digest_tell(const struct warning_digest *digest, struct diagnostics *diagnostics);
void warning_digest_fini(struct warning_digest *digest);
