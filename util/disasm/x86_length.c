#include "util/disasm/x86_length.h"

#include <stdbool.h>
#include <string.h>

enum {
	VEX2 = 0xc5,
	VEX3 = 0xc4,
	EVEX = 0x62,
	MAX_LENGTH = 15,
};

/** The bytes of the ModRM at @bytes, and of the SIB and displacement that it calls for. */
static size_t operand_length(const uint8_t *bytes)
{
	unsigned mode = bytes[0] >> 6, base = bytes[0] & 7;
	bool has_sib = mode != 3 && base == 4;

	if (has_sib)
		base = bytes[1] & 7;
	return 1 + has_sib + (mode == 1 ? 1 : mode == 2 || (!mode && base == 5) ? 4 : 0);
}

static bool has_immediate(unsigned map, uint8_t opcode)
{
	return map == 3 ||
	       (map == 1 && opcode && strchr("\x70\x71\x72\x73\xc2\xc4\xc5\xc6", opcode));
}

size_t x86_vector_length(const uint8_t *bytes, size_t left)
{
	uint8_t padded[MAX_LENGTH] = { 0 };

	memcpy(padded, bytes, left < MAX_LENGTH ? left : MAX_LENGTH);

	size_t prefix = *padded == VEX2 ? 2 : *padded == VEX3 ? 3 : *padded == EVEX ? 4 : 0;
	unsigned map = *padded == VEX2 ? 1 : padded[1] & (*padded == EVEX ? 7 : 31);
	uint8_t opcode = padded[prefix];
	bool is_vzero = map == 1 && opcode == 0x77;
	size_t length = prefix + 1 + (is_vzero ? 0 : operand_length(padded + prefix + 1)) +
			has_immediate(map, opcode);

	// The other maps are unassigned, or have immediates of other sizes.
	return prefix && map && map < 7 && map != 4 && length <= left ? length : 0;
}
