#include "cmd/common/gate_options.h"
#include "cmd/common/gate_verdict.h"

static const struct cli_option side_option_group[] = {
	{ "base", 0, CLI_WORDS, offsetof(struct query_words, base), CLI_INPUT("FILE..."),
	  "the baseline's runs: recordings, pprof files or @LIST (repeatable)" },
	{ "candidate", 0, CLI_WORDS, offsetof(struct query_words, paths), CLI_INPUT("FILE..."),
	  "the runs to judge against them, given likewise" },
	{ 0 },
};

static struct error *find_sides(struct query_words *given, const struct string_vector *operands)
{
	if (operands->count && (given->base.count || given->paths.count))
		return error_new("'%s' is on neither side; put it after --base or --candidate",
				 operands->items[0]);
	// What bench saved gives each side its own runs.
	vector_extend(&given->base, operands->items, operands->count);
	vector_extend(&given->paths, operands->items, operands->count);
	if (!given->base.count || !given->paths.count)
		return error_new(
			"gate needs both --base FILE... and --candidate FILE..., or a file from bench --save");
	return NULL;
}

struct judging {
	struct invocation *invocation;
	const char *format;
	const struct string_vector *operands;
};

static struct error *write_verdict(void *context, struct gate *gate, struct error *error)
{
	const struct judging *judging = context;

	if (!error && judging->operands->count && !gate->pair_count)
		return error_new(
			"'%s' is on neither side, and has no pairs from bench; put it after --base or --candidate",
			judging->operands->items[0]);
	return error ?: gate_verdict_write(judging->invocation, judging->format, gate);
}

struct error *gate_command(struct invocation *invocation)
{
	struct gate_words words = DEFAULT_GATE_WORDS;
	AUTO_VECTOR struct string_vector operands = { 0 };
	const struct cli_group groups[] = {
		{ side_option_group, &invocation->given }, { gate_option_group, &words },
		{ output_option_group, invocation },	   { RUN_OPTION_GROUP, invocation },
		{ share_option_group, invocation },	   { filter_option_group, invocation },
		{ unfold_option_group, invocation },	   { symbol_option_group, invocation },
		{ verbose_option_group, invocation },	   { 0 },
	};
	struct error *error = cli_parse(&(struct cli){ groups, .operands = &operands }, invocation);

	if (!error && !invocation->asked_for_help) {
		gate_verdict_begin(invocation);
		error = find_sides(&invocation->given, &operands)
				?: gate_prepare(invocation, &words)
				?: gate_judge(invocation, &words, write_verdict,
					      &(struct judging){ invocation, words.format, &operands });
	}
	gate_words_fini(&words);
	return gate_verdict_end(invocation, words.format, error);
}
