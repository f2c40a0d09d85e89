/** The length of x86-64's vector instructions, many of which capstone does not know. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/** Of the VEX or EVEX instruction at @bytes; 0 if it is neither, or is longer than @left. */
size_t x86_vector_length(const uint8_t *bytes, size_t left);
