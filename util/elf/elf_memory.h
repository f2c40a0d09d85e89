/** An ELF file's data by address, as the program would see it if it were loaded unmoved. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/table.h"
#include "util/elf/elf_file.h"

struct elf_memory {
	const struct elf_file *file;
	struct cursor bytes;  // the whole file
	unsigned pointer_size;
	struct u64_map relocated;  // the pointers, by their address
};

void elf_memory_init(struct elf_memory *memory, const struct elf_file *file);
void elf_memory_fini(struct elf_memory *memory);

/** Reads the dynamic relocations: some linkers leave zeros where a PIE's pointers will be. */
void elf_memory_relocate(struct elf_memory *memory);

/** From @address to the end of its segment; overrun if the file has no bytes there. */
struct cursor elf_memory_at(const struct elf_memory *memory, uint64_t address);

/** These give 0 where the file has no bytes. */
uint32_t elf_memory_u32(const struct elf_memory *memory, uint64_t address);
uint64_t elf_memory_pointer(const struct elf_memory *memory, uint64_t address);
