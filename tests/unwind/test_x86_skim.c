#include "tests/support/unit.h"

#include "util/base/table.h"
#include "util/disasm/x86.h"

enum {
	TRIALS = 100000,
	ADDRESS = 0x401000
};

/** Few distinct bytes, so that heads recur with other displacements and immediates. */
static void make_code(uint64_t seed, uint8_t *bytes, size_t size)
{
	static const uint8_t usual[] = { 0x48, 0x66, 0x67, 0x0f, 0x8d, 0x8b, 0x84, 0x05, 0x04,
					 0x25, 0xe8, 0xe9, 0xeb, 0xc7, 0xf8, 0xc5, 0xff, 0xa1 };

	for (size_t i = 0; i < size; i++) {
		uint64_t random = hash_pair(seed, i);

		bytes[i] = random % 8 ? usual[(random >> 8) % ARRAY_LEN(usual)] : random >> 8;
	}
}

static void compare_with_decoding(bool is_64_bit)
{
	AUTO_FREE struct x86_decoder *decoder = NULL;
	size_t branches = 0;

	assert_null(x86_decoder_new(is_64_bit, false, &decoder));
	for (uint64_t trial = 0; trial < TRIALS; trial++) {
		struct decoded whole = { 0 }, skimmed;
		uint8_t bytes[16];
		size_t size = 1 + trial % sizeof(bytes);

		make_code(trial, bytes, size);

		bool is_valid = x86_decode(decoder, bytes, size, ADDRESS, NULL, &whole);

		assert_int_equal(x86_skim(decoder, bytes, size, ADDRESS, &skimmed), is_valid);
		if (!is_valid)
			continue;
		assert_int_equal(skimmed.size, whole.size);
		assert_int_equal(skimmed.branch, whole.branch);
		assert_int_equal(skimmed.kind == INSTRUCTION_CALL, whole.kind == INSTRUCTION_CALL);
		// A prefix can cut a target to fewer bits, which no compiler asks for.
		if (skimmed.target && !memchr(bytes, 0x66, size) && !memchr(bytes, 0x67, size))
			assert_int_equal(skimmed.target,
					 is_64_bit ? whole.target : (uint32_t)whole.target);
		branches += !!whole.branch;
	}
	assert_true(branches > TRIALS / 20);
}

static void skimming_agrees_with_decoding(void **state)
{
	compare_with_decoding(true);
	compare_with_decoding(false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(skimming_agrees_with_decoding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
