#include "util/base/build_id.h"

#include <stdio.h>

struct build_id build_id_from(const void *bytes, size_t size)
{
	struct build_id id = { .size = (uint8_t)min_u64(size, BUILD_ID_MAX_SIZE) };

	if (id.size)
		memcpy(id.bytes, bytes, id.size);
	return id;
}

struct build_id_text build_id_format(const struct build_id *id)
{
	struct build_id_text text = { "" };

	for (size_t i = 0; i < id->size; i++)
		snprintf(&text.hex[2 * i], 3, "%02x", id->bytes[i]);
	return text;
}
