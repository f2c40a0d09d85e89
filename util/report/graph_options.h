/** What -g asks for. */
#pragma once

#include "util/select/sites.h"

enum graph_type {
	GRAPH_ABSOLUTE,
	GRAPH_FRACTAL,
	GRAPH_FLAT,
	GRAPH_FOLDED,
	GRAPH_NONE
};
enum graph_key {
	GRAPH_BY_FUNCTION,
	GRAPH_BY_ADDRESS,
	GRAPH_BY_SRCLINE
};
enum graph_value {
	GRAPH_PERCENT,
	GRAPH_PERIOD,
	GRAPH_COUNT
};

struct graph_options {
	enum graph_type type;
	enum chain_order order;
	enum graph_key key;
	enum graph_value value;
	double threshold_percent;
	uint64_t print_limit;  // of siblings, or of stacks when flat or folded; 0 for none
};

/** Changes @options as the comma-separated @words say. They may be in any order, and cut short. */
MUST_CHECK struct error *graph_options_parse(struct graph_options *options, const char *words);

/** Each word that graph_options_parse() knows, and then NULL. */
const char *graph_options_word(size_t index);
