/** What `perfsift --version` prints. */
#pragma once

#include "util/base/text.h"

void version_add(struct text *text);
