/** What each record adds to a recording's index. For index.c, which finds the records. */
#pragma once

#include "util/base/text.h"
#include "util/perfdata/decode.h"
#include "util/perfdata/recording.h"
#include "util/perfdata/sample_runs.h"

/** The kernel stopped sampling an event on one CPU or in one thread, or began again. */
struct throttle {
	uint64_t stream_id, time_ns;
	uint32_t event;
	bool is_end;
};

struct indexer {
	struct recording *recording;
	struct sample_runs *foreseen;  // in the bytes that are being taken; or NULL
	struct id_memo memo;
	struct counter_table counters;
	bool has_late_readings;	 // of a counter, that were taken before an earlier one
	VECTOR(struct throttle) throttles;
	uint64_t malformed;	// side-band records that had to be skipped
	uint32_t unknown_type;	// the last one met
	struct text copy;	// of the current record, unless it is a sample

	struct chunk chunk;  // the one that is growing
	bool chunk_has_untimed;

	// At a FINISHED_ROUND, perf releases all records up to the latest time of the round before.
	uint64_t latest_ns, last_round_ns, released_ns;
};

void indexer_init(struct indexer *indexer, struct recording *recording);

/**
 * Takes the records at the start of @bytes, which were read from @fd at @offset, and returns how
 * many bytes they fill. It stops at one that is cut, or is no record, or carries a payload.
 */
size_t indexer_take(struct indexer *indexer, const uint8_t *bytes, size_t size, int fd,
		    uint64_t offset);

/** Ends the last chunk, and puts the side-band in order. */
void indexer_finish(struct indexer *indexer);
void indexer_fini(struct indexer *indexer);

/** The readings in a sample of @event, which has its fixed fields. */
struct readings indexer_readings(const struct event *event, struct raw_record record);

/** Reads the chunks again, to work out what each counter gained in the order of time. */
MUST_CHECK struct error *counter_order_restore(const struct indexer *indexer);

/** Warns of the samples that were not taken while an event was throttled. */
void throttling_warn(struct indexer *indexer, struct diagnostics *diagnostics);

static inline bool record_carries_payload(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2 || type == RECORD_AUXTRACE ||
	       type == RECORD_TRACING_DATA;
}

/** Text that strays into a pipe, and most other damage, reads as a record with an enormous type. */
static inline bool record_is_junk(struct raw_record record)
{
	return record.size < RECORD_HEADER_SIZE || record.type > UINT16_MAX;
}

/** Applies a record of a user type, if it is of use. False if it is too short for its type. */
bool metadata_take(struct recording *recording, struct raw_record record);

/**
 * Warnings of what the kernel lost, and of records that were skipped or may be misread. @indexer
 * has finished.
 */
void index_warnings_give(const struct indexer *indexer, struct diagnostics *diagnostics);
