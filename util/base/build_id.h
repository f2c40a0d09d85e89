/** The GNU build-id that names one build of a binary. */
#pragma once

#include <string.h>

#include "util/base/macros.h"

enum {
	BUILD_ID_MAX_SIZE = 20
};  // all that a recording keeps of a longer one

struct build_id {
	uint8_t size;			   // 0: there is none
	uint8_t bytes[BUILD_ID_MAX_SIZE];  // zero past the size
};

struct build_id_text {
	char hex[2 * BUILD_ID_MAX_SIZE + 1];
};

struct build_id build_id_from(const void *bytes, size_t size);
struct build_id_text build_id_format(const struct build_id *id);

/** Sizes are not compared, because old recordings pad a short id with zeros to 20 bytes. */
static inline bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}
