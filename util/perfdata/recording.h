/**
 * An open perf.data, in any of its layouts.
 *
 * recording_open() reads the header, and recording_index() hops over every record once: it keeps
 * the side-band, counts the rest, and divides the stream into chunks that can be read in any order
 * (chunk_reader.h). From then on the recording does not change, and any thread may read it.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/diagnostics.h"
#include "util/perfdata/event.h"
#include "util/perfdata/record.h"

struct recorded_build_id {
	struct build_id id;
	const char *path;
	uint8_t cpumode;
};

/** What the recording says of its machine. A missing string is "". */
struct features {
	const char *hostname, *os_release, *perf_version, *arch, *cpu_description;
	struct string_vector command_line;
	VECTOR(struct recorded_build_id) build_ids;
	bool has_branch_stack;	// recorded with -b or -j
};

/** A run of whole records, decompressed already. */
struct chunk {
	int fd;
	uint64_t offset;
	uint32_t size;
	uint32_t sample_records;
	uint64_t first_position;     // of its first byte; positions rise from chunk to chunk
	uint64_t first_ns, last_ns;  // the least and the greatest time of its records' moments
};

struct recording {
	const char *path;	      // as given, for messages
	bool swap;		      // its byte order is not the host's
	struct features features;     // in a pipe, these two are known only after indexing
	VECTOR(struct event) events;  // in perf's order

	// The index.
	VECTOR(struct chunk) chunks;
	VECTOR(struct sideband) sideband;  // MMAP(2), COMM, FORK, EXIT, KSYMBOL, CGROUP, by moment
	uint64_t first_sample_ns, last_sample_ns;
	uint64_t lost_records;	// the sum of the LOST records
	bool incomplete;	// cut short or damaged; a warning has said how

	struct arena arena;  // all strings
};

/** Opens a file, a directory or a pipe; "-" is standard input. */
MUST_CHECK struct error *recording_open(const char *path, struct diagnostics *diagnostics,
					struct recording **result);

MUST_CHECK struct error *recording_index(struct recording *recording, unsigned jobs,
					 struct diagnostics *diagnostics);

void recording_free(struct recording *recording);
