/**
 * Whether a file may be believed. Whatever takes names, lines or code from a file asks here first.
 *
 * A file is vouched for, plausible or contradicted. One that is contradicted is not used, as a
 * wrong name is worse than an address. Documentation/reference/symbols.md states the rules. Any
 * thread may call.
 */
#pragma once

#include "util/elf/elf_file.h"
#include "util/locate/origin.h"
#include "util/locate/symbol_options.h"
#include "util/machine/dso.h"

enum trust {
	TRUST_PLAUSIBLE,  // nothing contradicts it, as with most copies
	TRUST_VOUCHED,	  // by a build-id or a checksum, or as the very file of the recorded host
	TRUST_CONTRADICTED,  // never with --trust-files, but for another build-id
};

struct belief {
	enum trust trust;
	const char *reason;  // why it is contradicted, for people; a constant string
};

/**
 * By the inode and times of the file at @path alone, which is not opened. They vouch for the very
 * file that @dso mapped, and contradict any other that is at its path on the recorded host.
 */
struct belief trust_inode(const struct origin *origin, const struct dso *dso, const char *path);

/**
 * Whether the build-id of @dso may be another file's. The kernel's is sure, but perf lists that of
 * whatever is at the path when it ends: a later build, or the host's namesake of a container's
 * file.
 */
bool trust_doubts_build_id(const struct origin *origin, const struct dso *dso);

/** Whether @file, wherever it was found, is the one that the DSO_FILE @dso mapped. */
struct belief trust_binary(const struct origin *origin, const struct dso *dso,
			   const struct elf_file *file);

/** The perf map of the DSO_JIT @dso. Unless @is_hosts, it is a copy, which has times of its own. */
struct belief trust_perf_map(const struct origin *origin, const struct dso *dso, const char *path,
			     bool is_hosts);

struct belief trust_jitdump(const struct origin *origin, const struct dso *dso, const char *path);

/** Where a kallsyms file or a vmlinux has the DSO's anchor, _etext and _edata; 0 if it does not. */
struct kernel_marks {
	uint64_t anchor, text_end, data_end;
};

struct belief trust_kernel(const struct origin *origin, const struct dso *kernel,
			   struct kernel_marks marks);

/** Whether the recorded length of @kernel tells that symbols without _etext are not all of them. */
bool trust_kernel_is_cut(const struct origin *origin, const struct dso *kernel,
			 struct kernel_marks marks);

/** What is known of a source file, and of what was built from it. */
struct source_facts {
	const char *text;
	size_t size;
	int64_t modified_ns;
	bool is_in_named_folder;  // where a fresh checkout is newer than any binary
	const uint8_t *md5;	  // as DWARF has it; or NULL
	int64_t built_ns;	  // the binary was built by then; or 0
};

struct belief trust_source(const struct source_facts *facts, bool believes_all);

/**
 * Whether @path really lies under the current folder, or is or lies under what the user named: in
 * @options, or as @folder, which may be NULL. What is not vouched for goes into a page or an
 * archive only then, as a stranger's recording may name any file.
 */
bool trust_is_users_own(const struct symbol_options *options, const char *path, const char *folder);
