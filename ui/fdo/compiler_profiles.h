/** The files that compilers optimise by. Documentation/guides/optimise.md says how they are used.
 */
#pragma once

#include "util/fdo/feedback.h"
#include "util/system/output.h"

/** LLVM's sample profile as text, for clang -fprofile-sample-use. */
MUST_CHECK struct error *llvm_profile_write(const struct feedback *feedback, struct output *output);

/** For gcc -fauto-profile, in the version that the release of gcc reads. */
MUST_CHECK struct error *gcc_profile_write(const struct feedback *feedback, struct output *output);

/** The fdata format, for llvm-bolt -data. */
MUST_CHECK struct error *bolt_profile_write(const struct feedback *feedback, struct output *output);
