/** Whether a file that no build-id vouches for is still the one that was recorded. */
#pragma once

#include "util/perfdata/recording.h"
#include "util/symbols/image.h"

/** What the executable mappings of one path reached. */
struct mapped_extent {
	uint64_t last_offset, longest;
};

struct change_detector {
	const struct recording *recording;

	// Filled on first need, as most recordings have build-ids.
	struct interner paths;
	VECTOR(struct mapped_extent) extents;  // by the number of the path
};

/** How the file of @image shows that it has changed, for people; NULL if it does not. */
const char *change_detector_check(struct change_detector *detector, const struct image *image);

void change_detector_fini(struct change_detector *detector);
