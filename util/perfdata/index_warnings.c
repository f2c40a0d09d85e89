#include "util/perfdata/indexer.h"

#include <inttypes.h>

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

	diagnostics_warn(
		diagnostics, share,
		"%s: %" PRIu64
		" %s%s lost while recording (%.1f%%); record again with a larger buffer (perf record -m 16M) or a lower rate (-F)",
		recording->path, lost, lost == lost_samples ? "sample" : "record",
		lost == 1 ? " was" : "s were", 100 * share);
}

static void warn_of_skipped(const struct indexer *indexer, struct diagnostics *diagnostics)
{
	const struct recording *recording = indexer->recording;
	uint64_t orphans = recording->orphan_samples,
		 unknown = recording->record_counts[RECORD_UNKNOWN];

	if (orphans)
		diagnostics_warn(
			diagnostics,
			(double)orphans /
				(double)max_u64(orphans,
						recording->record_counts[PERF_RECORD_SAMPLE]),
			"%s: skipped %" PRIu64
			" sample%s with an id that no event has; the file may be damaged",
			recording->path, orphans, text_plural(orphans));
	if (unknown)
		diagnostics_warn(
			diagnostics, 0,
			"%s: skipped %" PRIu64 " record%s of unknown type (such as %" PRIu32
			"), from a newer perf or another recorder",
			recording->path, unknown, text_plural(unknown), indexer->unknown_type);
	if (indexer->malformed)
		diagnostics_warn(
			diagnostics, 0,
			"%s: skipped %" PRIu64 " damaged record%s; some names may be missing",
			recording->path, indexer->malformed, text_plural(indexer->malformed));
}

static void warn_of_unknown_fields(const struct recording *recording,
				   struct diagnostics *diagnostics)
{
	vector_each(event, &recording->events) {
		const struct attr *attr = &event->attr;

		if (attr->sample_type >> KNOWN_SAMPLE_FIELDS ||
		    (attr->sample_type & PERF_SAMPLE_READ &&
		     attr->read_format >> KNOWN_READ_FIELDS))
			diagnostics_warn(
				diagnostics, 1,
				"%s: its samples have fields that this version does not know, so others may be misread; try a newer perfsift",
				recording->path);
	}
}

void index_warnings_give(const struct indexer *indexer, struct diagnostics *diagnostics)
{
	warn_of_losses(indexer->recording, diagnostics);
	warn_of_skipped(indexer, diagnostics);
	warn_of_unknown_fields(indexer->recording, diagnostics);
}
