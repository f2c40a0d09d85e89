/** A record as it lies in the file, for the few readers that want more than was decoded. */
#pragma once

#include "util/perfdata/recording.h"

/** A zeroed one is ready. */
struct record_bytes {
	struct raw_record raw;
	uint64_t offset;  // in its file, or among the decompressed records
	VECTOR(uint8_t) buffer;
};

/** Reads the record that @head came from again. False if the file no longer has it. */
bool record_bytes_read(struct record_bytes *bytes, const struct recording *recording,
		       const struct record_head *head);

static inline void record_bytes_fini(struct record_bytes *bytes)
{
	vector_fini(&bytes->buffer);
}
