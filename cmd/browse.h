/** The interactive side of report: reads the input once, and plans each sheet that is wanted. */
#pragma once

#include "cmd/load.h"
#include "cmd/report_plan.h"

/** @sources is open and has not been read. @widths is what -w gave. */
MUST_CHECK struct error *browse(struct invocation *invocation,
				const struct load_options *load_options,
				const struct row_options *rows, struct u32_vector widths,
				struct sources *sources);
