/** What `perfsift --version` prints. */
#pragma once

#include "util/base/text.h"

/** Adds the line "perfsift VERSION", and one for each library, as it is found at run time. */
void version_add(struct text *text);
