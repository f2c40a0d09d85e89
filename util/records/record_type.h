/** The record types that <linux/perf_event.h> lacks, and the header that all records share. */
#pragma once

#include "util/base/cursor.h"

enum record_type {
	RECORD_UNKNOWN = 0,
	RECORD_CALLCHAIN_DEFERRED = 22,

	// From here on, records are written by perf and not by the kernel. They have no trailer.
	RECORD_FIRST_USER_TYPE = 64,
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_ID_INDEX = 69,
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_AUXTRACE_ERROR = 72,
	RECORD_THREAD_MAP = 73,
	RECORD_STAT_CONFIG = 75,
	RECORD_STAT = 76,
	RECORD_STAT_ROUND = 77,
	RECORD_EVENT_UPDATE = 78,
	RECORD_TIME_CONV = 79,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	RECORD_TYPE_LIMIT = 87,
};

enum {
	RECORD_HEADER_SIZE = 8,
	RECORD_MAX_SIZE = UINT16_MAX,
};

/** The name that perf gives a type, such as "MMAP2"; NULL if there is no such type. */
const char *record_type_name(uint32_t type);

/** A record as it lies in the input. */
struct raw_record {
	const uint8_t *bytes;  // from its header on
	uint32_t type;
	uint16_t misc, size;
	bool swap;
};

/** Reads a header, which must be all there. The size is not yet checked. */
static inline struct raw_record raw_record_at(const uint8_t *bytes, bool swap)
{
	return (struct raw_record){ bytes, load_u32(bytes, swap), load_u16(bytes + 4, swap),
				    load_u16(bytes + 6, swap), swap };
}

/** The bytes from @offset on, which must not lie past the record's end. */
static inline struct cursor raw_record_from(struct raw_record record, size_t offset)
{
	return (struct cursor){ record.bytes + offset, record.bytes + record.size, record.swap,
				false };
}

static inline struct cursor raw_record_body(struct raw_record record)
{
	return raw_record_from(record, RECORD_HEADER_SIZE);
}
