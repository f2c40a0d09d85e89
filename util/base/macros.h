/** Attributes and small macros that the whole tree uses. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define MUST_CHECK __attribute__((warn_unused_result))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
/** Calls @fini on the variable's address when it leaves scope. */
#define AUTO(fini) __attribute__((cleanup(fini)))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/** -1, 0 or 1, as a comparator returns them. Evaluates its arguments twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define NS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/** The @width bits of @word that start at bit @position; @width is below 64. */
static inline uint64_t bits_at(uint64_t word, unsigned position, unsigned width)
{
	return (word >> position) & ((UINT64_C(1) << width) - 1);
}
