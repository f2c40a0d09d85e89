#include <ctype.h>

#include "cmd/gate_verdict.h"
#include "cmd/report_plan.h"
#include "ui/write/short_name.h"

#define DEFAULT_KEYS "dso,symbol"

struct options {
	struct string_vector ignored, budgets;
	double threshold, min_share;
	const char *sort, *format;
	bool children, exact_names, accepts_faster;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option side_option_group[] = {
	{ "base", 0, CLI_WORDS, offsetof(struct query_words, base), CLI_INPUT("FILE..."),
	  "the baseline's runs: recordings, pprof files or @LIST (repeatable)" },
	{ "candidate", 0, CLI_WORDS, offsetof(struct query_words, paths), CLI_INPUT("FILE..."),
	  "the runs to judge against them, given likewise" },
	{ 0 },
};

static const struct cli_option option_group[] = {
	{ "threshold", 0, CLI_PERCENT, AT(threshold), CLI_VALUE("P"),
	  "the least growth that fails, in percent (default: 5)" },
	{ "min-share", 0, CLI_PERCENT, AT(min_share), CLI_VALUE("P"),
	  "judge only rows of P percent of the run (default: 1)" },
	{ "ignore", 0, CLI_STRINGS, AT(ignored), CLI_VALUE("GLOB"),
	  "do not judge rows with a key that matches (repeatable)" },
	{ "budget", 0, CLI_STRINGS, AT(budgets), CLI_VALUE("GLOB=P"),
	  "fail if those rows are over P percent of the run (repeatable)" },
	{ "accept-faster", 0, CLI_FLAG, AT(accepts_faster), NULL,
	  "believe a far lower total, which a crash gives too" },
	{ "sort", 's', CLI_STRING, AT(sort), &cli_sort_keys,
	  "what makes a row (default: " DEFAULT_KEYS ")" },
	{ "children", 0, CLI_FLAG, AT(children), NULL, "add callees' cost to their callers" },
	{ "exact-names", 0, CLI_FLAG, AT(exact_names), NULL,
	  "match only equal names across builds" },
	{ "format", 0, CLI_STRING, AT(format),
	  CLI_ONE_OF("FORMAT", "text", "json", "markdown", "junit"),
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

static struct error *judge(struct invocation *invocation, const struct options *options,
			   struct gate_options rules)
{
	const char *sort = options->sort ?: DEFAULT_KEYS;
	AUTO_FREE char *all_keys =
		*sort == '+' ? xasprintf(DEFAULT_KEYS ",%s", sort + 1) : xstrdup(sort);
	struct row_options rows = { .layout.sort = all_keys,
				    .naming.merges_unnamed = true,
				    .graph = "none",
				    .children = options->children ? CLI_ON : CLI_OFF };
	struct query *query = &invocation->query;
	AUTO(report_plan_fini) struct report_plan plan = { 0 };

	invocation->given.shows_parents = true;
	query->comparison =
		(struct comparison_options){ .splits_runs = true,
					     .most_runs = MOST_RUNS_APART,
					     .matching.is_exact = options->exact_names };
	query->needs.stacks = query->needs.lines = true;  // for where a change comes from

	struct error *error = prepare_query(invocation)
				      ?: report_plan_read(&plan, invocation, &rows, UNKNOWN_TRAITS);

	if (error)
		return error;

	AUTO(report_fini) struct report report;
	AUTO(gate_fini) struct gate gate;

	report_plan_run(&plan, &invocation->answer, &report);
	rules.filter = &query->filter;
	error = gate_init(&gate, &invocation->answer.comparison, &report, &rules,
			  &invocation->diagnostics);
	return error ?: gate_verdict_write(invocation, options->format, &gate);
}

static struct error *run(struct invocation *invocation, const struct options *options,
			 const struct string_vector *strays)
{
	struct gate_options rules = { options->threshold / 100,
				      options->min_share / 100,
				      .ignored = options->ignored,
				      .has_exact_names = options->exact_names,
				      .accepts_faster = options->accepts_faster,
				      .shorten = short_name };

	gate_verdict_begin(invocation);
	if (strays->count)
		return error_new("'%s' is on neither side; put it after --base or --candidate",
				 strays->items[0]);
	if (!invocation->given.base.count || !invocation->given.paths.count)
		return error_new("gate needs both --base FILE... and --candidate FILE...");

	struct error *error = parse_budgets(&options->budgets, &invocation->arena, &rules)
				      ?: judge(invocation, options, rules);

	vector_fini(&rules.budgets);
	return error;
}

struct error *gate_command(struct invocation *invocation)
{
	struct options options = { .threshold = 5, .min_share = 1 };
	AUTO_VECTOR struct string_vector strays = { 0 };
	const struct cli_group groups[] = {
		{ side_option_group, &invocation->given },
		{ option_group, &options },
		{ output_option_group, invocation },
		{ RUN_OPTION_GROUP, invocation },
		{ share_option_group, invocation },
		{ filter_option_group, invocation },
		{ unfold_option_group, invocation },
		{ symbol_option_group, invocation },
		{ 0 },
	};
	struct error *error = cli_parse(&(struct cli){ groups, .operands = &strays }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options, &strays);
	vector_fini(&options.ignored);
	vector_fini(&options.budgets);
	return gate_verdict_end(invocation, options.format, error);
}
