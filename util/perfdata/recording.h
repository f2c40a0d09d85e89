/**
 * An open perf.data, in any of its layouts.
 *
 * recording_open() reads the header, and recording_index() hops over every record once: it keeps
 * the side-band, counts the rest, and divides the stream into chunks that can be read in any order
 * (chunk_reader.h). From then on the recording does not change, and any thread may read it.
 */
#pragma once

#include <time.h>

#include "util/base/arena.h"
#include "util/base/diagnostics.h"
#include "util/base/interner.h"
#include "util/perfdata/features.h"
#include "util/records/counters.h"
#include "util/records/event.h"
#include "util/records/record.h"
#include "util/records/record_type.h"

/** A stretch of a file that holds records. A directory recording has several. */
struct stream {
	int fd;
	uint64_t offset, end;
	bool is_cut;		  // records are missing from its end on
	struct timespec written;  // when its file last was, as it was opened
	uint64_t file_size;	  // likewise; 0 once it is a copy of our own
	uint32_t part;		  // the N of data.N
	const char *where;	  // follows an offset in a message: "", or such as " of data.1"
};

/** A run of whole records, decompressed already. */
struct chunk {
	int fd;
	uint64_t offset;
	uint32_t size;
	uint32_t sample_records;
	uint64_t first_position;     // of its first byte; positions rise from chunk to chunk
	uint64_t first_ns, last_ns;  // the least and the greatest time of its records' moments
	uint64_t untimed_ns;	     // the time of the moment of a record that has none
	size_t first_counter, counter_count;  // its part of the recording's counter_starts
};

/** The bytes of hardware trace that follow an AUXTRACE record. */
struct aux_data {
	int fd;
	uint64_t file_offset, size;
	uint64_t offset;     // in its buffer
	uint64_t reference;  // the TSC when it was copied
	uint32_t buffer;
	int32_t tid, cpu;  // or -1
};

enum {
	AUX_INFO_WORDS = 16
};

/** The user part of a call chain that came in a record of its own. */
struct deferred_chain {
	uint64_t cookie;
	int32_t tid;
	struct words chain;
};

static inline uint64_t deferred_chain_hash(const struct deferred_chain *deferred)
{
	return hash_pair(deferred->cookie, (uint32_t)deferred->tid);
}

static inline bool deferred_chain_equal(const struct deferred_chain *a,
					const struct deferred_chain *b)
{
	return a->cookie == b->cookie && a->tid == b->tid;
}

DEFINE_TABLE(deferred_table, struct deferred_chain, deferred_chain_hash, deferred_chain_equal);

struct recording {
	const char *path;	      // as given, for messages
	bool swap;		      // its byte order is not the host's
	struct features features;     // in a pipe, these two are known only after indexing
	VECTOR(struct event) events;  // in perf's order
	struct u64_map event_of_id;

	// The container.
	bool is_pipe;	     // in the pipe layout, wherever it was read from
	bool is_pprof;	     // no recording at all: only the path and the one stream are set
	bool has_old_magic;  // PERFFILE
	time_t modified;     // when the file was last written
	uint64_t data_offset, data_size;  // as the header of a file states them
	const char *kcore_folder;	  // where --kcore put kcore, kallsyms and modules; or NULL
	VECTOR(struct stream) streams;
	int decompressed_fd;   // -1 if nothing is compressed
	uint64_t stored_size;  // of its files, as they were given

	// What is wrong with it (damage.h).
	struct string_vector flaws;
	uint64_t lost_features;	 // a bit for each that the header lists and the file lacks

	// The index.
	VECTOR(struct chunk) chunks;
	VECTOR(struct sideband) sideband;  // MMAP(2), COMM, FORK, EXIT, KSYMBOL, CGROUP, by moment
	uint64_t first_sample_ns, last_sample_ns;
	uint64_t lost_records;			    // the sum of the LOST records
	bool incomplete;			    // cut short or damaged; a warning has said how
	uint64_t record_counts[RECORD_TYPE_LIMIT];  // by type; unknown types count as type 0
	uint64_t aux_bytes;			    // of hardware trace
	uint64_t orphan_samples;		    // skipped, because no event has their id

	// A hardware trace. Decoding it adds events and chunks, and widens the samples' span.
	uint32_t aux_kind;
	uint64_t aux_info[AUX_INFO_WORDS];
	VECTOR(struct aux_data) aux_data;
	const struct chunk_maker *maker;	       // or NULL
	uint64_t first_recorded_ns, last_recorded_ns;  // that span as it was

	// What lets a chunk be read without those before it.
	VECTOR(struct counter) counter_starts;
	struct u64_map
		counter_gains;	// if not empty, by a sample's position plus its readings left
	struct deferred_table deferred_chains;
	struct interner deferred_words;

	struct arena arena;  // all strings
};

/** Opens a directory, or a file or pipe that may be compressed; "-" is standard input. */
MUST_CHECK struct error *recording_open(const char *path, struct diagnostics *diagnostics,
					struct recording **result);

MUST_CHECK struct error *recording_index(struct recording *recording, unsigned jobs,
					 struct diagnostics *diagnostics);

/** Fails if any of its files has been written to since it was opened. */
MUST_CHECK struct error *recording_check_unchanged(const struct recording *recording);

void recording_free(struct recording *recording);

/** For the reader's own files: adds an event, with the ids that fill @ids. */
void recording_add_event(struct recording *recording, const struct attr *attr, struct cursor ids);

/** The event that has @id, or NULL. */
struct event *recording_event_of_id(const struct recording *recording, uint64_t id);

/** Advice against lost records that goes beyond what the recording was made with. Free it. */
char *recording_cure_for_losses(const struct recording *recording);
