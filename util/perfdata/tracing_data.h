/** The description of the kernel's tracepoints that perf copies into a recording. */
#pragma once

#include "util/base/arena.h"
#include "util/base/cursor.h"
#include "util/base/table.h"

/** Text from the kernel's tracing folder. A NUL follows it. */
struct tracing_text {
	const char *text;
	size_t size;
};

struct tracepoint_format {
	const char *system, *name;
	struct tracing_text source;  // its `format` file
};

/** Zeroed if the recording has none. */
struct tracing_data {
	bool big_endian;
	uint8_t long_size;  // that of perf; the header page has the kernel's
	uint32_t page_size;
	struct tracing_text header_page;
	VECTOR(struct tracepoint_format) formats;
	struct u64_map format_of_id;
	struct tracing_text printk_formats;  // lines of `0xADDRESS : "text"`
	struct tracing_text comms;	     // lines of `PID COMM`
};

/** Keeps as much as is sound, with its text in @arena. Overruns @blob if that is not all. */
void tracing_data_decode(struct tracing_data *data, struct cursor *blob, struct arena *arena);

/** The format of the tracepoint whose attr has the config @id, or NULL. */
const struct tracepoint_format *tracing_data_find(const struct tracing_data *data, uint64_t id);

void tracing_data_fini(struct tracing_data *data);
