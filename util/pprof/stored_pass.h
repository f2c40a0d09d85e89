/** The sample pass for a pprof file: the profile that a request would have got of its recording. */
#pragma once

#include "util/pprof/stored_labels.h"

/** Fills the empty @profile and @survey, and warns of the labels that were asked for and are not
 * there. */
MUST_CHECK struct error *stored_pass_run(const struct pprof_file *file,
					 const struct request *request,
					 struct diagnostics *diagnostics, struct profile *profile,
					 struct label_survey *survey);
