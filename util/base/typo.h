/** Finding the name that a mistyped word was meant to be. */
#pragma once

#include "util/base/error.h"

/** Starts with only `typed` set. */
struct typo {
	const char *typed;
	const char *meant;  // the first of the nearest names, or NULL while none is near
	size_t edits;
};

void typo_consider(struct typo *typo, const char *name);

/** "unknown NOUN 'TYPED'", with the name that was meant, or else all of @known: " a b c". */
MUST_CHECK struct error *typo_refuse(const char *noun, const char *typed, const char *known);
