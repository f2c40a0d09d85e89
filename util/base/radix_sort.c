#include "util/base/radix_sort.h"

enum {
	DIGIT_BITS = 8,
	PAIR_SIZE = 2 * sizeof(uint64_t)
};

static uint64_t key_at(const char *item)
{
	uint64_t key;

	memcpy(&key, item, sizeof(key));
	return key;
}

static inline __attribute__((always_inline)) void
sort_by_digit(char *to, const char *from, size_t count, size_t size, unsigned shift)
{
	size_t next[1 << DIGIT_BITS] = { 0 }, total = 0;

	for (size_t i = 0; i < count; i++)
		next[bits_at(key_at(from + i * size), shift, DIGIT_BITS)]++;
	for (size_t digit = 0; digit < ARRAY_LEN(next); digit++) {
		total += next[digit];
		next[digit] = total - next[digit];
	}
	for (const char *item = from; item != from + count * size; item += size)
		memcpy(to + next[bits_at(key_at(item), shift, DIGIT_BITS)]++ * size, item, size);
}

void radix_sort(void *items, size_t count, size_t item_size)
{
	char *from = items;
	uint64_t varying_bits = 0;
	bool is_sorted = true;

	for (size_t i = 1; i < count; i++) {
		uint64_t before = key_at(from + (i - 1) * item_size);
		uint64_t key = key_at(from + i * item_size);

		varying_bits |= before ^ key;
		is_sorted &= before <= key;
	}
	if (is_sorted)
		return;

	AUTO_FREE char *spare = xreallocarray(NULL, count, item_size);

	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		char *to = from == spare ? items : spare;

		if (!bits_at(varying_bits, shift, DIGIT_BITS))
			continue;
		// The commonest size is spelled out, so that moving an item is not a call.
		if (item_size == PAIR_SIZE)
			sort_by_digit(to, from, count, PAIR_SIZE, shift);
		else
			sort_by_digit(to, from, count, item_size, shift);
		from = to;
	}
	if (from == spare)
		memcpy(items, spare, count * item_size);
}
