/** The labels of a pprof file's samples, as those of a profile. */
#pragma once

#include "util/base/diagnostics.h"
#include "util/pprof/pprof_frames.h"
#include "util/pprof/run_parts.h"
#include "util/profile/request.h"

/** The labels that decide whether and how a sample counts; each may be LABEL_ABSENT. */
struct stored_facts {
	uint64_t time_ns, cpu, weight, tid;
	uint64_t run_hash;
	bool is_partial;
};

/** What an input's samples have, whatever was asked of it. */
struct label_survey {
	struct interner keys;
	struct run_parts parts;
	struct u64_map skipped;	 // the ids of the parts that are not to be read
	uint64_t run_hash;	 // of samples that name no run
};

/** What a string of the file means as the key of a label. */
struct stored_key {
	bool is_known;
	uint8_t fact;	   // an enum fact
	int16_t position;  // among the profile's labels; or -1
};

struct stored_labels {
	struct pprof_frames *frames;
	const struct request *request;
	struct label_survey *survey;
	uint64_t last_run, last_run_hash;  // the string that last named a run
	VECTOR(struct stored_key) keys;	   // for each string of the file
	// These have an item for each label of the profile.
	struct u64_vector defaults, values;
	VECTOR(bool) was_met;
};

/** Declares the request's labels in the profile. */
void stored_labels_init(struct stored_labels *labels, struct pprof_frames *frames,
			const struct request *request, struct label_survey *survey);
void stored_labels_fini(struct stored_labels *labels);

struct stored_facts stored_labels_facts(struct stored_labels *labels, const Pprof__Sample *sample);

/** Fills in the values. Follows stored_labels_facts() for the same sample. */
MUST_CHECK struct error *stored_labels_read(struct stored_labels *labels,
					    const Pprof__Sample *sample);

/** Warns of each label that the request needs and that no sample had. */
void stored_labels_warn(const struct stored_labels *labels, struct diagnostics *diagnostics);
