/** speedscope's own JSON: one sampled profile for each thread and event. Needs tracks_request(). */
#pragma once

#include "util/select/subject.h"
#include "util/system/output.h"

MUST_CHECK struct error *speedscope_write(const struct subject *subject, struct output *output);
