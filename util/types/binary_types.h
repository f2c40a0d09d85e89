/** The types of one binary, and which of them lie at its fixed addresses. For one thread. */
#pragma once

#include "util/symbols/image_code.h"
#include "util/types/spot.h"

struct binary_types {
	struct image *image;
	const struct elf_file *file;  // that has the code
	struct split_dwarf *split;
	struct data_types types;  // whose index is NULL without DWARF
	uint64_t symbol_bias, thread_local_size;
	bool has_fixed_addresses;
	struct u64_map got;  // from the address of a slot to that of the variable
};

/** @code is any of the binary, from a file. */
void binary_types_init(struct binary_types *binary, const struct code *code);

/** @binary may be zeroed. */
void binary_types_fini(struct binary_types *binary);

/** Where @address is in a variable. The type is NULL if it is in none. */
struct spot binary_types_global(struct binary_types *binary, uint64_t address);

/** The same by the offset from the thread pointer, which only a program's own variables have. */
struct spot binary_types_thread_local(struct binary_types *binary, int64_t offset);

/** What the function at @address returns; or NULL. */
const struct data_type *binary_types_result(struct binary_types *binary, uint64_t address);
