#include "util/perfdata/indexer.h"

#include <inttypes.h>

#include "util/base/text.h"

enum {
	KNOWN_SAMPLE_FIELDS = 25,
	KNOWN_READ_FIELDS = 5,
};

/** The bytes that perf record's -m asked for, as pages or with a unit; or 0. */
static uint64_t buffer_size(const struct string_vector *words)
{
	const char *value = "";

	// The options of the recorded program may follow, but only `--` says where.
	for (size_t i = 0; i < words->count && !*value && strcmp(words->items[i], "--") != 0; i++) {
		const char *word = words->items[i];
		const char *rest = starts_with(word, "--mmap-pages") ? word + strlen("--mmap-pages")
				   : starts_with(word, "-m")	     ? word + strlen("-m")
								     : NULL;

		if (rest)
			value = *rest		       ? rest + (*rest == '=')
				: i + 1 < words->count ? words->items[i + 1]
						       : "";
	}

	char *unit;
	uint64_t number = min_u64(strtoull(value, &unit, 10), UINT32_MAX);

	return number << (*unit == 'G'	 ? 30
			  : *unit == 'M' ? 20
			  : *unit == 'K' ? 10
			  : *unit == 'B' ? 0
					 : 12);
}

char *recording_cure_for_losses(const struct recording *recording)
{
	uint64_t mib = max_u64(buffer_size(&recording->features.command_line) >> 20, 4) * 4;
	bool has_rate = false;

	vector_each(event, &recording->events)
		has_rate |= event->sample_records && event->attr.type != PERF_TYPE_TRACEPOINT;
	return xasprintf("record again with a larger buffer (perf record -m %" PRIu64 "M) or %s",
			 mib, has_rate ? "a lower rate (-F)" : "fewer events (--filter)");
}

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
	AUTO_FREE char *cure = recording_cure_for_losses(recording);

	WARN(diagnostics, lost == lost_samples ? "lost-samples" : "lost-samples/records", share,
	     .input = recording->path, .count = lost, .cure = cure);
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
