/** The stored form of a profile: see Documentation/reference/pprof.md. */
#pragma once

#include "util/select/subject.h"
#include "util/system/output.h"

void pprof_export_request(struct request *request);

/** Compresses, unless the file's name ends in .pb. */
MUST_CHECK struct error *pprof_export_write(const struct subject *subject, struct output *output);
