/** The interactive side of report: reads the input once, and plans each sheet that is wanted. */
#pragma once

#include "cmd/common/code_options.h"
#include "cmd/common/report_plan.h"

/** The first input is open and has not been read. @widths is what -w gave. */
MUST_CHECK struct error *browse(struct invocation *invocation, const struct row_options *rows,
				const struct code_options *code, struct u32_vector widths);
