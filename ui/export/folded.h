/** Folded stacks: `command;outermost;...;innermost PERIOD`, a line for each distinct stack. */
#pragma once

#include "ui/export/exporters.h"

void folded_request(struct request *request);
MUST_CHECK struct error *folded_write(const struct subject *subject, struct output *output);
