/** The cells of the keys that few recordings have, most of them from the hardware. */
#pragma once

#include "util/keys/sort_keys.h"

/** A block of code, from the frames of the two labels: its last branch, and its start. */
struct cell block_cell(const struct key_input *input);
struct cell comm_without_digits_cell(const struct key_input *input);

void describe_address(uint64_t address, struct text *text);
void describe_page_size(uint64_t bytes, struct text *text);
void describe_transaction(uint64_t flags, struct text *text);
