/** What is missing from annotations, or in doubt: one warning for each cause, however many. */
#pragma once

#include "util/annotate/annotation.h"

/** @annotations are the hottest first, and each warning names the first that it is about. */
void annotation_warnings_note(const struct annotation *annotations, size_t count,
			      struct diagnostics *diagnostics);
