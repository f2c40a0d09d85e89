/** Folded stacks, turned into the pprof profile that holds the same. */
#pragma once

#include "util/perfdata/folded_text.h"

/** Replaces @bytes, whose lines have this @form. */
MUST_CHECK struct error *folded_stacks_to_pprof(struct text *bytes, enum folded_form form);
