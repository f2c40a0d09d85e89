/** What every format of `perfsift stacks` shares: a stack's variants, and its frames in words. */
#pragma once

#include "util/stacks/stack_variants.h"

struct stack_style {
	unsigned fields;  // of enum frame_field
	enum chain_order order;
	const char *separator;	// NULL for a line a frame in text, and for ";" elsewhere
	uint64_t variant_limit;
	bool full_names;
};

struct stack_words {
	const struct distinct_stacks *stacks;
	const struct routines *routines;
	const struct stack_style *style;

	struct stack_variants variants;	 // of the stack at hand; none unless places are shown
	struct u32_vector sites;
	struct text frame, chain;
};

struct stack_words stack_words_of(const struct distinct_stacks *stacks,
				  const struct stack_style *style);
void stack_words_fini(struct stack_words *words);

/** Makes @stack the one at hand. */
void stack_words_take(struct stack_words *words, const struct distinct_stack *stack);

/** How many of its variants are to be shown. */
size_t stack_words_variant_count(const struct stack_words *words);

/** Sets the sites. A partial stack is marked in any case, so they have no root for that. */
void stack_words_find_sites(struct stack_words *words, uint32_t entry);

/** The frames with @separator between them, good until the next call. */
const char *stack_words_chain(struct stack_words *words, uint32_t entry, const char *separator);
