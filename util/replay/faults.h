/** Why the names of a DSO are missing or in doubt, and what mends that. */
#pragma once

#include "util/base/warning.h"
#include "util/symbols/image.h"

enum fault {
	FAULT_NONE,
	FAULT_OTHER_BUILD,
	FAULT_CHANGED,
	FAULT_MISSING,
	FAULT_STRIPPED,
	FAULT_GAP,
	FAULT_KERNEL,
	FAULT_KERNEL_CUT,
	FAULT_JIT,
	FAULT_JIT_OTHER_RUN,
	FAULT_JIT_DOUBT,
	FAULT_NO_LINES,
	FAULT_GO_LAYOUT,
	FAULT_COUNT
};

/** @fault is not FAULT_NONE. */
const struct warning_kind *fault_text(enum fault fault);

static inline bool fault_is_doubt(enum fault fault)
{
	return fault == FAULT_JIT_DOUBT;
}

struct diagnosis {
	/** What is to blame for an address without a name. A doubt is about every address. */
	enum fault fault;
	const char *detail;  // for people, or NULL; it lasts as long as the image
	/** Callers count too. Not so for gaps in a table, or libc's start-up code would spoil all.
	 */
	bool spoils_stacks;
};

struct diagnosis fault_diagnose(const struct image *image);
