/** The options that a command refuses by name, most of them perf's, each with its reason. */
#pragma once

#include "util/base/error.h"

/** NULL unless @command leaves out @option, which is -x, --name or --no-name. */
MUST_CHECK struct error *left_out_refuse(const char *command, const char *option,
					 bool may_be_abbreviated);
