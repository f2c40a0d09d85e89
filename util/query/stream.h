/** The records of an answer's recording that its filter shows, in time order, on all cores. */
#pragma once

#include "util/perfdata/chunk_reader.h"
#include "util/query/query.h"
#include "util/select/sample_view.h"

/** Records come in batches. A worker takes one batch, and then waits for its turn to finish it. */
struct stream_consumer {
	uint64_t other_records;	 // a RECORD_BIT() for each type that is wanted beside the samples
	struct sample_needs needs;
	void *context;
	/** May be NULL. Sees @record before the filter, and @next or NULL; false leaves it out. */
	bool (*peek)(void *context, unsigned worker, const union record *record,
		     const union record *next);
	/** Runs side by side with other workers, which are fewer than the subject's jobs. */
	void (*take)(void *context, unsigned worker, struct sample_view *view,
		     const union record *record);
	/** Runs for one batch at a time, in order. False ends the stream. */
	bool (*finish)(void *context, unsigned worker);
	bool keeps_file_order;
};

/** Follows query_samples(). */
MUST_CHECK struct error *query_stream(const struct answer *answer,
				      const struct stream_consumer *consumer);
