/** A recording in the JSON of `perf data convert --to-json`. */
#pragma once

#include "ui/script/sample_json.h"

MUST_CHECK struct error *perf_json_write(const struct answer *answer, struct output *output);
