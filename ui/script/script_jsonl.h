/** Every sample of a recording in time order, as a JSON object on a line of its own. */
#pragma once

#include "ui/script/script_text.h"

/** The counterpart of script_text_write(). */
MUST_CHECK struct error *script_jsonl_write(const struct answer *answer,
					    const struct script_style *style,
					    struct output *output);
