/**
 * The data of the page, which payload.js reads: a line of JSON with the names and the counts, and
 * then columns of LEB128 numbers. A column at a time compresses far better than a row at a time.
 */
#pragma once

#include "util/analysis/subject.h"
#include "util/base/text.h"

void payload_add(struct text *payload, const struct subject *subject);
