/** perf's words for the parts of a sample that its text, its dump and its scripts all show. */
#pragma once

#include "util/base/text.h"
#include "util/records/event.h"
#include "util/records/record.h"

/** What perf calls the register at @bit of a sample's mask. @arch is as `uname -m` gives it. */
void register_name_add(const char *arch, unsigned bit, struct text *text);

/** Adds `NAME:0xVALUE ` for each. */
void registers_add(const char *arch, const struct registers *registers, struct text *text);

/** The addresses of these are named as code is. */
bool is_page_fault(const struct attr *attr);

void data_source_add(uint64_t source, struct text *text);
void page_size_add(uint64_t size, struct text *text);

/** Moves what was added from @start on to the right, so that it takes @width columns. */
void align_right(struct text *text, size_t start, size_t width);
