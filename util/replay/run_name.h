/** The value of the "run" label: different for each input, and the same for any copy of one. */
#pragma once

#include "util/base/text.h"
#include "util/perfdata/recording.h"

struct run_name {
	char text[17];	// 16 hex digits
};

/** @recording has been indexed. */
struct run_name run_name_of_recording(const struct recording *recording);

struct run_name run_name_of_bytes(const struct text *bytes);
