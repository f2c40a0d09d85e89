/**
 * The rules of one DSO. Each is worked out once, for all processes and all workers, from the first
 * source that has it: .eh_frame, .debug_frame, .ARM.exidx, or what is known of stubs and roots.
 */
#pragma once

#include "util/symbols/symbolizer.h"
#include "util/unwind/rule.h"

struct rule_book;

/** @image must outlive the book. */
struct rule_book *rule_book_new(struct image *image, const struct arch *arch);
void rule_book_free(struct rule_book *book);

/** Never NULL, and good as long as the book. Any thread may call. */
const struct rule *rule_book_find(struct rule_book *book, uint64_t offset);
