/** What a recording holds, and for each DSO where its names came from or why they did not. */
#pragma once

#include "util/profile/profile.h"
#include "util/profile/request.h"
#include "util/replay/faults.h"
#include "util/replay/replay.h"

struct inventory_event {
	const char *name;
	struct weight weight;
	uint64_t lost_samples;
	const struct attr *attr;
};

struct inventory_dso {
	const struct dso *dso;
	const struct image *image;
	uint64_t samples;  // whose own address is in it; 0 if it only holds callers
	uint64_t unnamed;  // of those

	const char *symbols_path, *lines_path, *unwind_path;  // NULL where nothing was found
	const char *unwind_section;
	enum fault fault;	   // the gravest
	const char *fault_detail;  // or NULL
};

/** It borrows from the replay. */
struct inventory {
	const struct recording *recording;
	uint64_t samples;
	uint64_t unmapped_samples;  // at addresses that were in no mapping
	uint64_t duration_ns;	    // from the first sample to the last
	VECTOR(struct inventory_event) events;
	VECTOR(struct inventory_dso) dsos;  // those that occur in any frame, the heaviest first
};

/** What the profile must have been made with. */
#define INVENTORY_REQUEST ((struct request){ .stacks = true, .symbols = true, .lines = true })

void inventory_init(struct inventory *inventory, const struct replay *replay,
		    const struct profile *profile);
void inventory_fini(struct inventory *inventory);
