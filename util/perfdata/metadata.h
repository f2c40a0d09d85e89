/** The records that tell of the recording itself: mostly what a pipe has in place of a header. */
#pragma once

#include "util/perfdata/recording.h"

/** Applies a record of a user type, if it is of use. False if it is too short for its type. */
bool metadata_take(struct recording *recording, struct raw_record record);
