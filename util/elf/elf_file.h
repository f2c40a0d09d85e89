/**
 * An ELF file of any class and byte order, mapped into memory. It holds no file descriptor, so any
 * number can be open. Its fields never change, but calls into libelf are for one thread at a time.
 */
#pragma once

#include <gelf.h>

#include "util/base/build_id.h"
#include "util/base/error.h"
#include "util/base/text.h"
#include "util/system/disk_cache.h"

struct elf_section {
	const char *name;  // never NULL
	GElf_Shdr header;
	Elf_Scn *handle;  // or else:
	Elf_Data *implied_data;
};

struct elf_file {
	char *path;
	Elf *elf;
	struct text bytes;	  // unless it is mapped
	struct file_stamp stamp;  // when it was opened; zeroed if it lies in another file
	GElf_Ehdr header;
	bool swap;		    // its byte order is not the host's
	bool has_implied_sections;  // as it lacks their headers
	struct build_id build_id;
	char *long_build_id;		      // all of it in hex, if that had to be cut; else NULL
	VECTOR(struct elf_section) sections;  // by index
	VECTOR(GElf_Phdr) segments;	      // those that are loaded
};

/** Opens a regular file, which may be compressed or a zip's member. The error gives the cause,
 * without the path. */
MUST_CHECK struct error *elf_file_open(const char *path, struct elf_file **result);

/** The same for a file that was unpacked from @path. On success it takes over @bytes. */
MUST_CHECK struct error *elf_file_from_memory(const char *path, struct text *bytes,
					      struct elf_file **result);
void elf_file_free(struct elf_file *file);

/** Adds what tells @file from any other to a key of the disk cache; false if nothing does. */
bool elf_file_add_key(const struct elf_file *file, struct text *key);

/** Whether it is still as it was opened. For both of these, @file may be NULL. */
bool elf_file_is_unchanged(const struct elf_file *file);

/** The section called @name, if its contents are in this file; else NULL. */
const struct elf_section *elf_file_section(const struct elf_file *file, const char *name);

/** The section at @index, or NULL. */
const struct elf_section *elf_file_section_at(const struct elf_file *file, size_t index);

/** The contents of @section, with tables in the host's byte order. NULL if it is, or has none. */
Elf_Data *elf_section_data(const struct elf_section *section);

/** The address at which the byte at @offset is loaded; false if it is not. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);

/** The GNU build-id among @size bytes of ELF notes, if there is one. */
struct build_id elf_notes_build_id(const void *notes, size_t size, bool swap);

/** The path and the id of the file that dwz moved a part of @file's DWARF to; or NULL. */
const char *elf_file_shared_dwarf(const struct elf_file *file, struct build_id *id);

bool elf_file_has_symtab(const struct elf_file *file);
bool elf_file_has_dwarf(const struct elf_file *file);
