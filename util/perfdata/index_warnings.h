/** Warnings of what the kernel lost, and of records that were skipped or may be misread. */
#pragma once

#include "util/perfdata/indexer.h"

/** @indexer has finished. */
void index_warnings_give(const struct indexer *indexer, struct diagnostics *diagnostics);
