/** An unwind expression as libdw hands it over: operations of one byte, with two operands each. */
#include "util/unwind/frame_state.h"

#include "tests/fuzz/frame/binary.h"
#include "tests/fuzz/frame/fuzz.h"

/** One byte, unless that is INT8_MIN and eight follow. */
static uint64_t read_operand(struct cursor *input)
{
	int64_t small = (int8_t)cursor_u8(input);  // NOLINT(*-signed-char-misuse,cert-str34-c)

	return small == INT8_MIN ? cursor_u64(input) : (uint64_t)small;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = cursor_over(data, size, false);
	AUTO_VECTOR VECTOR(Dwarf_Op) ops = { 0 };
	uint64_t result;

	while (cursor_left(&input)) {
		vector_push(&ops, (Dwarf_Op){ .atom = cursor_u8(&input) });
		vector_last(&ops).number = read_operand(&input);
		vector_last(&ops).number2 = read_operand(&input);
	}
	for (int abi = PERF_SAMPLE_REGS_ABI_32; abi <= PERF_SAMPLE_REGS_ABI_64; abi++) {
		struct frame_state state = frame_over(arch_find("arm", abi), data, size);

		expression_evaluate(&state, ops.items, ops.count, &result);
	}
	return 0;
}
