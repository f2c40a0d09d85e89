/**
 * The sample pass for what needs the state of every thread: the wall views, and the parallelism of
 * recorded samples. Workers turn the ordered stream into steps and unwind their stacks, on all
 * cores. The steps are then followed in turn.
 */
#pragma once

#include "util/aggregate/sample_pass.h"

/** Gives the request's wall view. */
MUST_CHECK sample_reader wall_pass_read;

/** Gives the recorded samples, each with how many threads were running. */
MUST_CHECK sample_reader wall_pass_read_samples;
