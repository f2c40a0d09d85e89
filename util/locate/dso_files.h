/** The files that were found for a DSO, and those that were tried. */
#pragma once

#include "util/base/arena.h"
#include "util/locate/trust.h"

enum attempt_outcome {
	ATTEMPT_ACCEPTED,
	ATTEMPT_MISSING,
	ATTEMPT_UNUSABLE,
	ATTEMPT_OTHER_BUILD,
	ATTEMPT_CONTRADICTED,  // by anything but a build-id
};

struct attempt {
	const char *path;
	enum attempt_outcome outcome;
	const char *reason;  // why it was refused, for people; NULL if it was not
	// Where under the stored root it would be looked for. NULL if that is @path without its
	// root.
	const char *recorded_path;
};

/** One file may fill several roles, and any may be NULL. A zeroed struct has nothing. */
struct dso_files {
	struct elf_file *runtime;  // what was mapped: code, segments, unwind tables
	struct elf_file *symbols;  // has the best symbol table
	struct elf_file *debug;	   // has DWARF
	bool has_mini_symbols;	   // @symbols lies inside @runtime, and only adds to its .dynsym

	// Of @runtime, or else of @symbols or of a JIT's file. TRUST_CONTRADICTED if there is none
	// for that reason, which also rules out whatever the recorded build-id would find.
	enum trust trust;
	bool is_hosts;	// vouched for, and this host's own: so are the sources that it names
	bool has_secret_kallsyms;  // the running kernel's, whose addresses the recording lacks
	uint64_t kallsyms_cut;	// the last symbol, whose end is unknown, of a list cut short; or 0

	VECTOR(struct attempt) attempts;  // in the order tried
	VECTOR(struct elf_file *) opened;
	struct arena arena;
};

/** Gives @file, which may be NULL, each open role that it can fill. */
void dso_files_fill_roles(struct dso_files *files, struct elf_file *file);

/** Notes that @path was tried. The strings are copied. */
void dso_files_note(struct dso_files *files, const char *path, enum attempt_outcome outcome,
		    const char *reason);

/** Gives the latest attempt a recorded path, which is copied. */
void dso_files_note_recorded_path(struct dso_files *files, const char *recorded_path);

bool dso_files_was_tried(const struct dso_files *files, const char *path);

void dso_files_fini(struct dso_files *files);
