/**
 * Charges the samples of a profile to the data that they touched. The work is done once for each
 * function that has samples, and binaries are taken side by side.
 */
#pragma once

#include "util/profile/profile.h"
#include "util/profile/request.h"
#include "util/replay/replay.h"
#include "util/types/data_access.h"

struct typing {
	const struct replay *replay;
	const struct profile *profile;
	VECTOR(struct typed_dso) dsos;	    // which own the types
	struct data_access (*of_frame)[2];  // the second is for a sample with the exact address
	struct x86_decoder *decoder;
};

/** Types the leaves of @entries. The profile must be that of @replay alone. */
MUST_CHECK struct error *typing_init(struct typing *typing, const struct replay *replay,
				     const struct profile *profile, const struct entry *entries,
				     size_t count);
void typing_fini(struct typing *typing);

const struct data_access *typing_of(const struct typing *typing, const struct entry *entry);

/** What the instruction at @offset in @function touches itself. */
struct data_access typing_of_instruction(struct typing *typing, const struct function *function,
					 uint64_t offset);

// The same as labels, for the sort keys.

bool typing_is_requested(const struct request *request);
MUST_CHECK struct error *typing_add_labels(const struct replay *replay, struct profile *profile);

/** Says what share of the entries has no type, and why, by their label "type_outcome". */
void typing_warn(const struct profile *profile, struct diagnostics *diagnostics);

/** The same by the samples of each outcome. */
void typing_warn_of(const uint64_t samples[DATA_OUTCOMES], struct diagnostics *diagnostics);
