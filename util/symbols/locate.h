/**
 * Finding the ELF files of a DSO. A file is used only if it has the recorded build-id or, where
 * none was recorded, if it belongs with the file that is at the recorded path now.
 */
#pragma once

#include "util/symbols/elf_file.h"
#include "util/symbols/symbolizer.h"

enum attempt_outcome {
	ATTEMPT_ACCEPTED,
	ATTEMPT_MISSING,
	ATTEMPT_UNUSABLE,
	ATTEMPT_OTHER_BUILD,
};

struct attempt {
	const char *path;
	enum attempt_outcome outcome;
	const char *reason;  // why it was refused, for people; NULL if it was not
};

/** One file may fill several roles, and any may be NULL. A zeroed struct has nothing. */
struct dso_files {
	struct elf_file *runtime;  // what was mapped: code, segments, unwind tables
	struct elf_file *symbols;  // has the best symbol table
	struct elf_file *debug;	   // has DWARF

	VECTOR(struct attempt) attempts;  // in the order tried
	VECTOR(struct elf_file *) opened;
	struct arena arena;
};

/** Searches for the files of a DSO_FILE. */
void locate_file(const struct symbol_options *options, const struct dso *dso,
		 struct dso_files *files);

/** Searches for the vmlinux of a kernel of @release. @build_id is empty if it is not known. */
void locate_vmlinux(const struct symbol_options *options, const char *release,
		    const struct build_id *build_id, struct dso_files *files);

/** Notes that @path was tried. The strings are copied. */
void dso_files_note(struct dso_files *files, const char *path, enum attempt_outcome outcome,
		    const char *reason);

void dso_files_fini(struct dso_files *files);
