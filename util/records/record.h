/** The records of a recording, decoded into the host's byte order. */
#pragma once

#include <linux/perf_event.h>

#include "util/base/build_id.h"
#include "util/base/cursor.h"

/**
 * A record's place in the order in which records take effect: by time, then by position in the
 * file. The time is 0 throughout a recording that cannot be sorted, and a record without a time of
 * its own is placed just after those that perf would have released when it met it.
 */
struct moment {
	uint64_t time_ns;
	uint64_t position;
};

static inline bool moment_before(struct moment a, struct moment b)
{
	return a.time_ns < b.time_ns || (a.time_ns == b.time_ns && a.position < b.position);
}

/** The event of perf record --off-cpu, whose totals are given made-up times from here up. */
#define OFF_CPU_BPF_EVENT "offcpu-time"
#define OFF_CPU_TOTALS_NS UINT64_C(0xffffffff00000000)

static inline bool time_is_real(uint64_t time_ns)
{
	return time_ns && time_ns < OFF_CPU_TOTALS_NS;
}

/** An array of u64 that is still in the input's byte order, and perhaps unaligned. */
struct words {
	const uint8_t *bytes;
	uint32_t count;
	bool swap;
};

static inline uint64_t words_at(struct words words, size_t i)
{
	return load_u64(words.bytes + i * sizeof(uint64_t), words.swap);
}

/** The head of every record. For other records than samples, most of it comes from the trailer. */
struct record_head {
	struct moment moment;
	uint64_t time_ns;  // as recorded; 0 if there is none
	uint32_t type;	   // PERF_RECORD_*
	uint16_t misc;
	uint32_t event;		// position in the recording's events
	int32_t pid, tid, cpu;	// -1 if not recorded
};

static inline unsigned record_cpumode(const struct record_head *head)
{
	return head->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static inline bool record_is_mmap(const struct record_head *head)
{
	return head->type == PERF_RECORD_MMAP || head->type == PERF_RECORD_MMAP2;
}

struct registers {
	uint64_t abi;	// PERF_SAMPLE_REGS_ABI_*; 0 if there are none
	uint64_t mask;	// one value for each set bit, lowest first
	struct words values;
};

struct branch {
	uint64_t from, to;
	bool mispredicted, predicted, in_transaction, aborted;
	uint16_t cycles;
	uint8_t type, new_type, speculation;
};

/** What became of the user part of a chain. */
enum deferral {
	DEFERRAL_NONE,
	DEFERRAL_JOINED,
	DEFERRAL_MISSING,
};

enum traced_flag {
	TRACED_BRANCH = 1 << 0,	 // which every branch has
	TRACED_CALL = 1 << 1,
	TRACED_RETURN = 1 << 2,
	TRACED_CONDITIONAL = 1 << 3,
	TRACED_SYSCALL = 1 << 4,
	TRACED_ASYNC = 1 << 5,
	TRACED_INTERRUPT = 1 << 6,
	TRACED_ABORT = 1 << 7,	// of a transaction
	TRACED_BEGIN = 1 << 8,	// of tracing
	TRACED_END = 1 << 9,

	TRACED_ENTERS = 1 << 10,   // a function: by a call, a tail call or a signal
	TRACED_NESTS = 1 << 11,	   // it adds the frame at the sample's depth
	TRACED_LEAVES = 1 << 12,   // it drops that frame and those within it
	TRACED_UNWINDS = 1 << 13,  // it jumps into the middle of another function
};

/** What only the samples of a hardware trace have. */
struct traced {
	uint16_t flags;			// of the branch that was taken at the sample's ip
	bool follows_gap, is_cut;	// why the chain lacks its outer callers
	uint32_t depth;			// of the stack at a branch
	uint32_t instructions, cycles;	// since the last sample that had them; or 0
};

/** Why a stretch of a trace is not known. The numbers are perf's. */
enum trace_error {
	TRACE_DAMAGED = 3,
	TRACE_NO_CODE = 5,
	TRACE_MISMATCH,
	TRACE_OVERFLOW,
	TRACE_DATA_LOST,
	TRACE_ERRORS,
};

/** A sample. Its pointers borrow from the reader; what the event did not record is zero. */
struct sample {
	struct record_head head;
	uint64_t ip, addr, id;
	uint64_t period;  // the sample's weight by perf's rules, whatever fields it has

	/**
	 * Innermost first, with PERF_CONTEXT_* markers. A deferred user part is already joined on
	 * behind an ordinary PERF_CONTEXT_USER; if it never came, the cookie is gone all the same.
	 */
	struct words chain;
	enum deferral deferral;
	struct words branches;	// newest first, three words each: see sample_branch()
	const uint8_t *raw;
	uint32_t raw_size;
	struct registers user_registers, interrupt_registers;
	const uint8_t *stack;  // from the user stack pointer up, in the recording's byte order
	uint32_t stack_size;   // the bytes that are real
	uint32_t stack_room;   // the bytes that the dump could have held

	uint64_t weight;
	uint16_t instruction_latency, retire_latency;
	uint64_t data_source, transaction, physical_addr, cgroup;
	uint64_t data_page_size, code_page_size;
	struct traced traced;
};

static inline size_t sample_branch_count(const struct sample *sample)
{
	return sample->branches.count / 3;
}

struct branch sample_branch(const struct sample *sample, size_t i);

/** A record that describes the machine: MMAP, MMAP2, COMM, FORK, EXIT, KSYMBOL and the like. */
struct sideband {
	struct record_head head;
	int32_t pid, tid;  // whom the body is about; for SWITCH_CPU_WIDE, the other task
	const char *name;  // the path, command, symbol or cgroup path; "" if there is none
	union {
		struct {
			uint64_t start, length, file_offset;
			uint32_t major, minor;
			uint64_t inode, generation;  // 0 if not recorded
			struct build_id build_id;
			uint32_t protection;  // PROT_*; for a plain MMAP, made from misc
			uint32_t flags;	      // MAP_*
		} mmap;
		struct {
			int32_t parent_pid, parent_tid;
		} task;
		struct {
			uint64_t start;
			uint32_t length;
			uint16_t kind;
			bool removed;
		} ksymbol;
		struct {
			uint64_t offset, size, flags;
		} aux;
		struct {
			uint64_t ip;
			enum trace_error code;
		} trace_error;	// AUXTRACE_ERROR
		uint64_t cgroup_id;
		struct {
			uint64_t time_ns, id, stream_id;
		} throttle;	// and UNTHROTTLE
		uint64_t lost;	// LOST and LOST_SAMPLES
	};
};
