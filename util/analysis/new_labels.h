/** The labels that `export --label` gives to every sample, such as the host or the release. */
#pragma once

#include "util/analysis/subject.h"

/** How reports show a label that a sample lacks, and how --where asks for such samples. */
#define NO_LABEL_TEXT "N/A"

struct new_label {
	const char *key, *value;
};

DEFINE_VECTOR(new_labels, struct new_label);

/** @words are KEY=VALUE. Refuses a key or value that could not be sorted by or asked for later. */
MUST_CHECK struct error *new_labels_parse(struct new_labels *labels,
					  const struct string_vector *words, struct arena *arena);

/** Labels the selected entries. Another value that they had is replaced, with a warning. */
MUST_CHECK struct error *new_labels_apply(const struct new_labels *labels, struct subject *subject);
