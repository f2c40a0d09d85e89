/**
 * The Firefox Profiler's processed format, in version 59; the viewer upgrades it to its own. It is
 * gzipped if the output's name ends in .gz. Needs tracks_request().
 */
#pragma once

#include "util/select/subject.h"
#include "util/system/output.h"

MUST_CHECK struct error *firefox_write(const struct subject *subject, struct output *output);
