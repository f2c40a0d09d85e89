#include "util/report/graph_options.h"

#include "util/base/text.h"

enum aspect {
	TYPE,
	ORDER,
	KEY,
	VALUE
};

static const struct word {
	const char *name;
	enum aspect aspect;
	int choice;
} known_words[] = {
	{ "graph", TYPE, GRAPH_ABSOLUTE },    { "flat", TYPE, GRAPH_FLAT },
	{ "fractal", TYPE, GRAPH_FRACTAL },   { "folded", TYPE, GRAPH_FOLDED },
	{ "none", TYPE, GRAPH_NONE },	      { "caller", ORDER, ORDER_CALLER },
	{ "callee", ORDER, ORDER_CALLEE },    { "function", KEY, GRAPH_BY_FUNCTION },
	{ "address", KEY, GRAPH_BY_ADDRESS }, { "srcline", KEY, GRAPH_BY_SRCLINE },
	{ "percent", VALUE, GRAPH_PERCENT },  { "period", VALUE, GRAPH_PERIOD },
	{ "count", VALUE, GRAPH_COUNT },
};

static bool apply_word(struct graph_options *options, const char *text)
{
	for (const struct word *word = known_words; word < known_words + ARRAY_LEN(known_words);
	     word++) {
		if (!starts_with(word->name, text))
			continue;
		if (word->aspect == TYPE)
			options->type = word->choice;
		else if (word->aspect == ORDER)
			options->order = word->choice;
		else if (word->aspect == KEY)
			options->key = word->choice;
		else
			options->value = word->choice;
		return true;
	}
	return false;
}

static bool apply_number(struct graph_options *options, const char *text, unsigned numbers_before)
{
	char *end;
	double number = strtod(text, &end);

	if (*end || numbers_before > 1 ||
	    !(number >= 0 && number <= (numbers_before ? UINT32_MAX : 100)))
		return false;
	if (numbers_before)
		options->print_limit = (uint64_t)number;
	else
		options->threshold_percent = number;
	return true;
}

struct error *graph_options_parse(struct graph_options *options, const char *words)
{
	AUTO_FREE char *copy = xstrdup(words);
	unsigned numbers = 0;
	char *rest;

	for (char *word = strtok_r(copy, ",", &rest); word; word = strtok_r(NULL, ",", &rest)) {
		if (starts_with("branch", word))
			return error_new("-g: for 'branch', give --branch-history");
		if (!apply_word(options, word) && !apply_number(options, word, numbers++))
			return error_new(
				"-g: cannot use '%s'; give graph|fractal|flat|folded|none, a threshold in percent, a print limit, caller|callee, function|address|srcline or percent|period|count",
				word);
	}
	return NULL;
}

const char *graph_options_word(size_t index)
{
	return index < ARRAY_LEN(known_words) ? known_words[index].name : NULL;
}
