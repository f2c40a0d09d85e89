/** A narrowing of a selection to one DSO and one thread, on top of whatever filters made it. */
#pragma once

#include "util/select/selection.h"

/** A zeroed one keeps everything. Names are the profile's own, and so are compared by pointer. */
struct zoom {
	const char *dso;  // a name or a path; or NULL
	bool kernel;

	const char *task_label;	 // "comm", "pid" or "tid"; or NULL
	const char *task_name;
	int32_t task_id;  // unless the label is comm
};

bool zoom_equal(const struct zoom *a, const struct zoom *b);

bool zoom_has_frame(const struct zoom *zoom, const struct profile *profile, frame_id frame);

/** Drops the samples outside @zoom, as --dsos, --comms, --pid and --tid would have. */
void zoom_narrow(const struct zoom *zoom, const struct profile *profile, bool is_relative,
		 struct selection *selection);
