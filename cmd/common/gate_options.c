#include "cmd/common/gate_options.h"

#include <ctype.h>

#include "cmd/common/report_plan.h"
#include "ui/write/short_name.h"

#define DEFAULT_KEYS "dso,symbol"
#define AT(member) offsetof(struct gate_words, member)

const struct cli_option gate_option_group[] = {
	{ "threshold", 0, CLI_PERCENT, AT(threshold), CLI_VALUE("P"),
	  "the least growth that fails, in percent (default: 5)" },
	{ "min-share", 0, CLI_PERCENT, AT(min_share), CLI_VALUE("P"),
	  "judge only rows of P percent of the run (default: 1)" },
	{ "ignore", 0, CLI_STRINGS, AT(rules.ignored), CLI_VALUE("GLOB"),
	  "do not judge rows with a key that matches (repeatable)" },
	{ "budget", 0, CLI_STRINGS, AT(budgets), CLI_VALUE("GLOB=P"),
	  "fail if those rows are over P percent of the run (repeatable)" },
	{ "accept-faster", 0, CLI_FLAG, AT(rules.accepts_faster), NULL,
	  "believe a far lower total, which a crash gives too" },
	{ "sort", 's', CLI_STRING, AT(sort), &cli_sort_keys,
	  "what makes a row (default: " DEFAULT_KEYS ")" },
	{ "children", 0, CLI_FLAG, AT(children), NULL, "add callees' cost to their callers" },
	{ "exact-names", 0, CLI_FLAG, AT(exact_names), NULL,
	  "match only equal names across builds" },
	{ "format", 0, CLI_STRING, AT(format),
	  CLI_ONE_OF("FORMAT", "text", "json", "markdown", "junit", "html"),
	  "(default: by the ending of -o, or text)" },
	{ 0 },
};

static const char *skip_spaces(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/**
 * Reads the first GLOB=PERCENT of a list, and returns what follows it, or NULL. A name may hold
 * both commas and =, so only = and a number before a comma or the end finishes one.
 */
static const char *parse_budget(const char *list, struct arena *arena, struct budget *budget)
{
	for (const char *equals = list; (equals = strchr(equals, '=')); equals++) {
		char *end;
		double percent = strtod(equals + 1, &end);
		const char *rest = skip_spaces(end);
		size_t length = equals - list;

		rest = skip_spaces(rest + (*rest == '%'));
		if (end == equals + 1 || (*rest && *rest != ','))
			continue;
		while (length && isspace((unsigned char)list[length - 1]))
			length--;
		*budget = (struct budget){ arena_string(arena, list, length), percent / 100 };
		return length && percent >= 0 && percent <= 100 ? rest + (*rest == ',') : NULL;
	}
	return NULL;
}

static struct error *parse_budgets(const struct string_vector *words, struct arena *arena,
				   struct gate_options *rules)
{
	vector_each(word, words) {
		const char *rest = *word;

		do {
			struct budget budget;

			rest = parse_budget(skip_spaces(rest), arena, &budget);
			if (!rest)
				return error_new(
					"--budget: '%s' is not GLOB=PERCENT, with a percentage from 0 to 100",
					*word);
			vector_push(&rules->budgets, budget);
		} while (*skip_spaces(rest));
	}
	return NULL;
}

struct error *gate_prepare(struct invocation *invocation, struct gate_words *words)
{
	struct query *query = &invocation->query;
	struct gate_options *rules = &words->rules;

	rules->threshold = words->threshold / 100;
	rules->min_share = words->min_share / 100;
	rules->filter = &query->filter;
	rules->shorten = short_name;
	rules->has_exact_names = words->exact_names;
	invocation->given.shows_parents = true;
	query->comparison = (struct comparison_options){ .splits_runs = true,
							 .most_runs = MOST_RUNS_APART,
							 .matching.is_exact = words->exact_names };
	query->needs.stacks = query->needs.lines = true;  // for where a change comes from
	return parse_budgets(&words->budgets, &invocation->arena, rules)
		       ?: prepare_query(invocation);
}

void gate_words_fini(struct gate_words *words)
{
	vector_fini(&words->budgets);
	vector_fini(&words->rules.ignored);
	vector_fini(&words->rules.budgets);
}

struct error *gate_judge(struct invocation *invocation, const struct gate_words *words,
			 gate_taker *take, void *context)
{
	const char *sort = words->sort ?: DEFAULT_KEYS;
	AUTO_FREE char *all_keys =
		*sort == '+' ? xasprintf(DEFAULT_KEYS ",%s", sort + 1) : xstrdup(sort);
	struct row_options rows = { .layout.sort = all_keys,
				    .naming.merges_unnamed = true,
				    .graph = "none",
				    .children = words->children ? CLI_ON : CLI_OFF };
	AUTO(report_plan_fini) struct report_plan plan = { 0 };
	struct error *error = report_plan_read(&plan, invocation, &rows, UNKNOWN_TRAITS);

	if (error)
		return error;

	AUTO(report_fini) struct report report;
	AUTO(gate_fini) struct gate gate;

	report_plan_run(&plan, &invocation->answer, &report);
	error = gate_init(&gate, &invocation->answer.comparison, &report, &words->rules,
			  invocation->query.diagnostics);
	return take(context, &gate, error);
}
