/** Valgrind's callgrind format, for KCachegrind and callgrind_annotate. */
#pragma once

#include "util/select/subject.h"
#include "util/system/output.h"

void callgrind_request(struct request *request);
MUST_CHECK struct error *callgrind_write(const struct subject *subject, struct output *output);
