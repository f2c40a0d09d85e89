/** The outermost layer of a pprof file, which is enough to tell one from a recording. */
#pragma once

#include "util/base/bounds.h"
#include "util/base/cursor.h"

enum {
	PPROF_SAMPLE_FIELD = 2,
	PPROF_WIRE_BYTES = 2,  // the wire type of a field that has a length
};

struct pprof_field {
	uint64_t number;
	unsigned wire_type;
	uint64_t value;	     // of a field that is a varint
	struct cursor body;  // of a field that has a length
};

/** Steps over one field of a protocol buffer. A bad one overruns the cursor. */
struct pprof_field pprof_wire_next(struct cursor *cursor);

/** Whether a pprof file can begin with these @size bytes, of which there are at least 6. */
bool pprof_wire_may_begin(const void *bytes, size_t size);

/** Whether unpacked @bytes begin as a profile does. There is no magic number to go by. */
bool pprof_wire_recognises(const void *bytes, size_t size);
