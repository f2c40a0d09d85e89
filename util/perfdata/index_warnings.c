#include "util/perfdata/indexer.h"

enum {
	KNOWN_SAMPLE_FIELDS = 25,
	KNOWN_READ_FIELDS = 5,
};

static void warn_of_losses(const struct recording *recording, struct diagnostics *diagnostics)
{
	uint64_t lost_samples = 0;

	vector_each(event, &recording->events)
		lost_samples += event->lost_samples;

	// The two are not added, because at its exit perf restates lost records as lost samples.
	uint64_t lost = max_u64(lost_samples, recording->lost_records);

	if (!lost)
		return;

	double share = (double)lost /
		       ((double)lost + (double)recording->record_counts[PERF_RECORD_SAMPLE]);

	WARN(diagnostics, lost == lost_samples ? "lost-samples" : "lost-samples/records", share,
	     .input = recording->path, .count = lost);
}

static void warn_of_skipped(const struct indexer *indexer, struct diagnostics *diagnostics)
{
	const struct recording *recording = indexer->recording;
	uint64_t orphans = recording->orphan_samples,
		 unknown = recording->record_counts[RECORD_UNKNOWN];

	if (orphans)
		WARN(diagnostics, "orphan-samples",
		     (double)orphans /
			     (double)max_u64(orphans, recording->record_counts[PERF_RECORD_SAMPLE]),
		     .input = recording->path, .count = orphans);
	if (unknown)
		WARN(diagnostics, "unknown-records", 0, .input = recording->path, .count = unknown,
		     .total = indexer->unknown_type);
	if (indexer->malformed)
		WARN(diagnostics, "damaged-records", 0, .input = recording->path,
		     .count = indexer->malformed);
}

static void warn_of_unknown_fields(const struct recording *recording,
				   struct diagnostics *diagnostics)
{
	vector_each(event, &recording->events) {
		const struct attr *attr = &event->attr;

		if (attr->sample_type >> KNOWN_SAMPLE_FIELDS ||
		    (attr->sample_type & PERF_SAMPLE_READ &&
		     attr->read_format >> KNOWN_READ_FIELDS))
			WARN(diagnostics, "unknown-fields", 1, .input = recording->path);
	}
}

void index_warnings_give(const struct indexer *indexer, struct diagnostics *diagnostics)
{
	warn_of_losses(indexer->recording, diagnostics);
	warn_of_skipped(indexer, diagnostics);
	warn_of_unknown_fields(indexer->recording, diagnostics);
}
