/** The options that gate and bench share, and the way from the query's inputs to a verdict. */
#pragma once

#include "cmd/common/query_options.h"
#include "util/gate/gate.h"

struct gate_words {
	struct string_vector budgets;
	double threshold, min_share;  // in percent
	const char *sort, *format;
	bool children, exact_names;
	struct gate_options rules;  // which gate_prepare() completes
};

#define DEFAULT_GATE_WORDS                     \
	{                                      \
		.threshold = 5, .min_share = 1 \
	}

extern const struct cli_option gate_option_group[];

/** In place of prepare_query(). */
MUST_CHECK struct error *gate_prepare(struct invocation *invocation, struct gate_words *words);
void gate_words_fini(struct gate_words *words);

/** Gets a gate, or the @error for which the inputs cannot be compared. */
typedef struct error *gate_taker(void *context, struct gate *gate, struct error *error);

/** Reads the inputs into the invocation's answer, and returns what @take does. */
MUST_CHECK struct error *gate_judge(struct invocation *invocation, const struct gate_words *words,
				    gate_taker *take, void *context);
