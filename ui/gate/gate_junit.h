/** The gate's verdict as JUnit XML: a suite for each event, and a case for each row and budget. */
#pragma once

#include "util/gate/gate.h"

void gate_junit_write(const struct gate *gate, const struct diagnostics *diagnostics,
		      struct text *text);
