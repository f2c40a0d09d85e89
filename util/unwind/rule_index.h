/**
 * The rules that are known, by offset. Unlike the tree's usual table, it can be searched without a
 * lock while one thread adds to it. A zeroed index is empty.
 */
#pragma once

#include "util/unwind/rule.h"

struct rule_index {
	_Atomic(struct rule_slots *) slots;
	size_t count;
};

/** NULL if there is none, and perhaps if it is just being added. Any thread may call. */
const struct rule *rule_index_find(const struct rule_index *index, uint64_t offset);

/** @offset must be new. For one thread at a time. */
void rule_index_add(struct rule_index *index, uint64_t offset, const struct rule *rule);

void rule_index_fini(struct rule_index *index);
