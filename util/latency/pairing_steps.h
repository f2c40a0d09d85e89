/** The part of pairing that runs on all cores: from records to the steps that threads take. */
#pragma once

#include "util/base/cache_line.h"
#include "util/latency/pairing_sources.h"
#include "util/replay/ordered_stream.h"
#include "util/select/sample_view.h"

struct pairing_step {
	const union record *record;
	const struct pairing_source *source;  // NULL unless the record is a sample
	uint64_t lane;			      // the thread, or a hash of the key
	const char *comm;
	int32_t number;	 // of the system call, if the source has one
	bool is_32_bit_task;
	bool is_shown;			    // by the filter
	uint32_t first_place, place_count;  // its stack, among the decoder's places
};

DEFINE_VECTOR(places, struct place);

/** One for each worker. */
struct step_decoder {
	// Of the last batch. Counters come before the entry or exit that they were read with.
	VECTOR(struct pairing_step) steps;
	struct places places;

	const struct pairing_sources *sources;

	bool wants_stacks, may_have_32_bit_tasks;
	const struct intervals *cpus;
	struct sample_view *view;
	struct text text;
	GAP_BETWEEN_WORKERS;
};

/** One decoder for each of the replay's jobs. */
struct step_decoder *step_decoders_new(const struct answer *answer,
				       const struct pairing_sources *sources,
				       const struct pairing_options *options);
void step_decoders_free(struct step_decoder *decoders);

void step_decoder_run(struct step_decoder *decoder, const struct batch *batch);
