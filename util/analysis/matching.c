#include "util/analysis/matching.h"

void match_builds(struct profile *profile, UNUSED const uint32_t *side_of_event,
		  UNUSED struct matching_options options)
{
	vector_each(frame, &profile->frames) {
		const struct function *function = frame_function(profile, frame);

		frame->offset = function ? frame->offset - function->start : 0;
		frame->is_return &= function != NULL;
	}
	vector_each(function, &profile->functions)
		function->start = 0;
}
