#include "util/base/vector.h"

void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	*capacity = max_u64(max_u64(*capacity * 2, 4), wanted);
	return xreallocarray(items, *capacity, item_size);
}
