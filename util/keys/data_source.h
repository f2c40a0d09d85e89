/** Words for the parts of a sample's data source, which says where a load or store was served. */
#pragma once

#include "util/base/text.h"

void data_source_operation(uint64_t source, struct text *text);
void data_source_level(uint64_t source, struct text *text);
void data_source_snoop(uint64_t source, struct text *text);
void data_source_tlb(uint64_t source, struct text *text);
void data_source_locked(uint64_t source, struct text *text);
void data_source_blocked(uint64_t source, struct text *text);
