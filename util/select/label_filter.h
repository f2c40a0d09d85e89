/**
 * Which samples count, by their labels. It takes the others out of each input as that is read, so
 * totals, and the runs of a comparison, are as if they had never been recorded.
 */
#pragma once

#include "util/base/diagnostics.h"
#include "util/profile/profile.h"

struct label_condition {
	const char *key;
	struct interner values;
	struct string_vector lists;  // of those, as they were typed
};

/** A sample passes if, for every key, it has one of the values. A zeroed filter passes all. */
struct label_filter {
	VECTOR(struct label_condition) conditions;

	struct arena arena;
};

/** What a filter has met, for messages. It starts zeroed. */
struct label_counts {
	VECTOR(struct label_count {
		struct interner found;	// the values
		uint64_t lacking;	// samples that had none
	}) of_condition;
	uint64_t judged, passed;  // samples
};

void label_counts_fini(struct label_counts *counts);

/** @value is NULL for a sample without the label. */
bool label_condition_holds(const struct label_condition *condition, const char *value);

/** @words are KEY=VALUE[,VALUE...], and must outlive the filter. */
MUST_CHECK struct error *label_filter_parse(struct label_filter *filter,
					    const struct string_vector *words);
void label_filter_fini(struct label_filter *filter);

/** Whether no sample can pass that has this label, whatever its others. */
bool label_filter_excludes(const struct label_filter *filter, const char *key, const char *value);

/** Removes the entries of a finished profile that do not pass. */
void label_filter_apply(const struct label_filter *filter, struct label_counts *counts,
			struct profile *profile);

/**
 * After the last input: refuses a key that no sample had, offering the @known ones, and warns of a
 * value that none had, and of samples that were left out for lack of a label.
 */
MUST_CHECK struct error *label_filter_conclude(const struct label_filter *filter,
					       const struct label_counts *counts,
					       const struct interner *known,
					       struct diagnostics *diagnostics);
