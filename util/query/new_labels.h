/** Labels that the user gives to every sample of an input, such as its host or its release. */
#pragma once

#include "util/profile/profile.h"

struct new_label {
	const char *key, *value;
};

DEFINE_VECTOR(new_labels, struct new_label);

/**
 * Adds @word, which is KEY=VALUE and must outlive @labels. Refuses a key or a value that could not
 * be sorted by or asked for later.
 */
MUST_CHECK struct error *new_labels_add(struct new_labels *labels, const char *word,
					struct arena *arena);

bool new_labels_have(const struct new_labels *labels, const char *key);

/** Labels all entries of a finished profile. Returns whether that replaced any other value. */
bool new_label_apply(struct new_label label, struct profile *profile);
