/** The gate's verdict for programs. Documentation/reference/schemas.md has the schema. */
#pragma once

#include "util/gate/gate.h"

void gate_json_write(const struct gate *gate, const struct diagnostics *diagnostics,
		     struct text *text);
