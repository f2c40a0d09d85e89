/** What every unit test includes: cmocka, and a seeded generator for property tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "util/base/error.h"

/** Start one as `struct random random = { seed };`. Its numbers are the same on every machine. */
struct random {
	uint64_t state;
};

/** SplitMix64. */
static inline uint64_t random_u64(struct random *random)
{
	uint64_t value = random->state += UINT64_C(0x9e3779b97f4a7c15);

	value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
	return value ^ (value >> 31);
}

static inline uint64_t random_below(struct random *random, uint64_t limit)
{
	return random_u64(random) % limit;
}

/** Fails with the error's message, if there is one. */
#define assert_no_error(call)                                                     \
	do {                                                                      \
		struct error *unexpected_ = (call);                               \
		assert_string_equal(unexpected_ ? unexpected_->message : "", ""); \
	} while (0)

/** Expects an error whose message holds @words, and frees it. */
#define assert_error(call, words)                                       \
	do {                                                            \
		struct error *expected_ = (call);                       \
		assert_non_null(expected_);                             \
		if (!strstr(expected_->message, words))                 \
			assert_string_equal(expected_->message, words); \
		error_free(expected_);                                  \
	} while (0)
