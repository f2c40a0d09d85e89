/** A recording in the JSON of `perf data convert --to-json`. */
#pragma once

#include "ui/script/sample_json.h"

/** @view says which samples to write. */
MUST_CHECK struct error *perf_json_write(const struct replay *replay, const struct window *window,
					 struct sample_view_options view, struct output *output);
