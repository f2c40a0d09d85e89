/** The things that a profile holds, and what makes two of them the same. */
#pragma once

#include "util/base/table.h"
#include "util/base/text.h"
#include "util/symbols/symbolizer.h"

// Wrapped, so that one cannot be passed for another. In each, 0 stands for "none".
// clang-format off
typedef struct { uint32_t n; } dso_id;
typedef struct { uint32_t n; } function_id;
typedef struct { uint32_t n; } frame_id;
typedef struct { uint32_t n; } stack_id;
typedef struct { uint32_t n; } labels_id;
// clang-format on

struct weight {
	uint64_t samples, period;
};

static inline void weight_add(struct weight *sum, struct weight more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

#define BRANCHES_MARK "branches:"

struct profile_event {
	const char *name;
	const char *unit;	 // of its periods: count, nanoseconds, or what a pprof file says
	uint32_t leader;	 // the first event of its group, which may be itself
	const char *group_name;	 // in a leader; NULL for a group without a name
	const char *processor;	 // the model that it was recorded on; NULL or "" if unknown
	uint64_t lost_samples;
	bool has_stacks;
	bool is_tracepoint;
	bool counts_branches;  // for storage: those of the event that is named after BRANCHES_MARK
};

struct profile_dso {
	const char *name, *path;
	enum dso_kind kind;
	struct build_id build_id;
	const struct dso *origin;  // while the machine that it came from lasts; else NULL
	uint32_t side;		   // keeps the builds of a comparison apart until they are matched
	bool is_one_build;  // once they are matched: all sides are known to have run the same file
	uint64_t code_address, code_offset;  // where its code is linked, and lies in the file; or 0
};

/** A symbol, or a JIT's copy of a method. identity.h says which of them are one function. */
struct function {
	const char *name;
	dso_id dso;
	bool is_object;
	uint64_t start, size;  // as offsets in the DSO
	const char *linkage;   // NULL if it was stored without one
	const char *unit;      // the source file of a local function; or NULL
	uint32_t input;	       // differs between the profiles that were merged
	uint64_t twin;	// in a comparison, in place of a start that tells it from another; or 0
};

/** A place in the code. */
struct frame {
	uint64_t offset;  // in the DSO; a return address is moved back by 1, into its call
	dso_id dso;
	function_id function;
	uint32_t first_line;  // in the profile's lines: innermost first, the real function's last
	uint16_t line_count;
	uint8_t cpumode;  // PERF_RECORD_MISC_*
	bool is_return : 1;
	bool is_restored : 1;  // a caller, or a gap, that the recorded chain lacked
};

/** The offset as it was recorded, which is the one to show. */
static inline uint64_t frame_address(const struct frame *frame)
{
	return frame->offset + frame->is_return;
}

/** A stack is its innermost frame and the stack of that frame's caller, whose id is lower. */
struct stack_node {
	stack_id caller;
	frame_id frame;
};

enum label_type {
	LABEL_NUMBER,
	LABEL_STRING,  // the value is a number from the profile's strings
	LABEL_FRAME,   // the value is a frame id
};

struct label {
	const char *name;
	enum label_type type;
};

/** The value of a label that a sample does not have. */
#define LABEL_ABSENT UINT64_MAX

struct entry {
	uint32_t event : 30;
	uint32_t is_hidden : 1;	  // by a filter that saw its stack before pruning it
	uint32_t is_partial : 1;  // unwinding stopped short of the stack's root
	frame_id leaf;	// the sample's own address; usually the stack's innermost frame too
	stack_id stack;
	labels_id labels;
	struct weight weight;
};

// Names are compared by pointer, as the profile has interned them by then.

static inline uint64_t profile_dso_hash(const struct profile_dso *dso)
{
	return hash_pair(hash_pair((uintptr_t)dso->path, (uintptr_t)dso->origin),
			 hash_bytes(dso->build_id.bytes, sizeof(dso->build_id.bytes)));
}

static inline bool profile_dso_equal(const struct profile_dso *a, const struct profile_dso *b)
{
	return a->path == b->path && a->name == b->name && a->origin == b->origin &&
	       a->side == b->side && build_id_equal(&a->build_id, &b->build_id);
}

static inline uint64_t function_hash(const struct function *function)
{
	return hash_pair(hash_pair((uintptr_t)function->name, function->dso.n),
			 hash_pair((uintptr_t)function->linkage, function->start + function->twin));
}

static inline bool function_equal(const struct function *a, const struct function *b)
{
	// A unit has its folders only where an input needed them.
	return a->name == b->name && a->dso.n == b->dso.n && a->start == b->start &&
	       a->linkage == b->linkage && a->twin == b->twin &&
	       !strcmp(base_name(a->unit ?: ""), base_name(b->unit ?: ""));
}

static inline uint64_t frame_hash(const struct frame *frame)
{
	return hash_pair(frame->offset, (uint64_t)frame->dso.n << 32 | frame->function.n);
}

static inline bool frame_equal(const struct frame *a, const struct frame *b)
{
	return a->offset == b->offset && a->dso.n == b->dso.n && a->function.n == b->function.n &&
	       a->cpumode == b->cpumode && a->is_return == b->is_return &&
	       a->is_restored == b->is_restored;
}

static inline uint64_t stack_node_hash(struct stack_node node)
{
	return hash_u64((uint64_t)node.caller.n << 32 | node.frame.n);
}

static inline bool stack_node_equal(struct stack_node a, struct stack_node b)
{
	return a.caller.n == b.caller.n && a.frame.n == b.frame.n;
}

static inline uint64_t entry_hash(const struct entry *entry)
{
	return hash_pair((uint64_t)entry->stack.n << 32 | entry->leaf.n,
			 (uint64_t)entry->event << 32 | entry->labels.n);
}

static inline bool entry_equal(const struct entry *a, const struct entry *b)
{
	return a->stack.n == b->stack.n && a->leaf.n == b->leaf.n && a->labels.n == b->labels.n &&
	       a->event == b->event && a->is_partial == b->is_partial;
}

DEFINE_TABLE(profile_dso_table, struct profile_dso, profile_dso_hash, profile_dso_equal);
DEFINE_TABLE(function_table, struct function, function_hash, function_equal);
DEFINE_TABLE(frame_table, struct frame, frame_hash, frame_equal);
DEFINE_TABLE(entry_table, struct entry, entry_hash, entry_equal);
