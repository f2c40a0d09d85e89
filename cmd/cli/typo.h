/** Finding the name that a mistyped word was meant to be. */
#pragma once

#include <stddef.h>

/** Starts with only `typed` set. */
struct typo {
	const char *typed;
	const char *meant;  // the first of the nearest names, or NULL while none is near
	size_t edits;
};

void typo_consider(struct typo *typo, const char *name);
