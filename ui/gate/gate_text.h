/** The gate's verdict for a terminal or a job's log. */
#pragma once

#include "util/gate/gate.h"

/** It leaves the warnings to standard error. */
void gate_text_write(const struct gate *gate, const struct diagnostics *diagnostics,
		     struct text *text);
