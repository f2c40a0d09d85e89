/**
 * Something that was mapped, as the recording identifies it. An address within a DSO is given as
 * an *offset*, which is the same in every process; its meaning depends on the kind.
 */
#pragma once

#include "util/base/build_id.h"

#define PERF_MAP_PATH "/tmp/perf-%d.map"

enum dso_kind {
	DSO_FILE,     // offsets are file offsets
	DSO_VDSO,     // from the start of the image
	DSO_JIT,      // the generated code of one process; run-time addresses
	DSO_JITDUMP,  // the functions of one jitdump; file offsets, at which it has their code
	DSO_DATA,     // anonymous data, such as [heap], which has no symbols; run-time addresses
	DSO_KERNEL,   // run-time addresses
	DSO_MODULE,   // from the start of the module's .text
	DSO_KSYMBOL,  // one BPF program or trampoline, which is its own symbol; from its start
};

struct dso {
	uint32_t index;	 // counts from 0 within the machine
	enum dso_kind kind;
	const char *path;	     // as recorded; /tmp/perf-PID.map for DSO_JIT
	const char *name;	     // as reports show it: libc.so.6, [ext4], [JIT] tid 7
	struct build_id build_id;    // the one that a file must have, if any was recorded
	uint64_t inode, generation;  // 0 if not recorded
	uint64_t device;	     // likewise
	int32_t pid;		     // DSO_JIT and DSO_JITDUMP
	bool is_32_bit;		     // DSO_VDSO

	// DSO_FILE and DSO_JITDUMP: what util/locate/trust.h judges a file by.
	bool has_listed_id;   // the build-id is from the table that perf wrote last, by path alone
	bool shares_path;     // with another inode
	bool is_superseded;   // which took the path later, or for which another build-id is listed
	bool is_overwritten;  // a later process announced the same inode as its dump
	uint64_t first_mapped_ns, last_mapped_ns;
	uint64_t last_code_offset, longest_code;  // of its executable mappings

	// DSO_FILE and DSO_JIT: the root of a running container that maps it; or NULL.
	const char *container_root;
	int32_t inner_pid;  // DSO_JIT: that of its process in there; or 0

	// DSO_JIT: if its memory has a name of its own or was inherited, it is named by these, in
	// turn: the process's plain DSO_JIT, and the parent's at the fork or NULL.
	const struct dso *own_jit, *parent_jit;

	// DSO_JIT: the programs that have one pid in turn are its generations, and share a perf
	// map. A later one began at first_mapped_ns. One is superseded if a later had code within
	// these.
	uint64_t code_start, code_end;

	// DSO_JITDUMP: the file. DSO_JIT: that of the same process, or NULL.
	struct jitdump *jitdump;

	uint64_t start, size;  // DSO_KERNEL, DSO_MODULE and DSO_KSYMBOL: where it was loaded

	// DSO_KERNEL: a symbol such as _text and its run-time address, which undoes KASLR; or 0.
	const char *anchor_name;
	uint64_t anchor_address;
};
