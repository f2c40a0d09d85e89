/** x86 instructions, by Zydis. Any thread may use a decoder. */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"
#include "util/disasm/decoded.h"

struct x86_decoder;

/** Fails if Zydis is not installed. The result is for free(). */
MUST_CHECK struct error *x86_decoder_new(bool is_64_bit, bool is_intel,
					 struct x86_decoder **result);

/**
 * Decodes the instruction that begins the @size @bytes at @address; false if none does. Its text
 * replaces what @text holds, and is not made if that is NULL.
 */
bool x86_decode(const struct x86_decoder *decoder, const uint8_t *bytes, size_t size,
		uint64_t address, struct text *text, struct decoded *decoded);

/**
 * Many times as quick, once a decoder has seen some code. It fills in only the size, the branch,
 * the kind of a call or a lea, and the target of a branch or a lea.
 */
bool x86_skim(struct x86_decoder *decoder, const uint8_t *bytes, size_t size, uint64_t address,
	      struct decoded *decoded);
