#include <strings.h>

#include "cmd/common/query_options.h"
#include "ui/memory/sharing_output.h"

enum {
	USUAL_LINE_SIZE = 64,
	LARGEST_LINE_SIZE = 2048,  // so that a pair lies in one page
};

struct options {
	struct sharing_options wanted;
	struct sharing_style style;
	struct string_vector words;
	const char *keys, *display, *graph, *format;
	uint64_t node_info;
	bool double_lines, stdio;
};

// In the order of their enums.
static const char *const key_names[] = { "pid", "tid", "iaddr", "dso", NULL };
static const char *const measure_names[] = { "tot", "lcl", "rmt", "peer", NULL };

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "coalesce", 'c', CLI_STRING, AT(keys),
	  CLI_VALUE("KEYS", .kind = CLI_IS_LIST, .choices = key_names),
	  "what makes a row, beside the offset (default: iaddr)" },
	{ "display", 'd', CLI_STRING, AT(display),
	  CLI_VALUE("KIND", .kind = CLI_IS_CHOICE, .choices = measure_names),
	  "what lines are sorted by (default: tot; peer for Arm)" },
	{ "call-graph", 'g', CLI_OPTIONAL_STRING, AT(graph),
	  CLI_VALUE("WORDS", .kind = CLI_IS_LIST, .choice = graph_options_word, .is_long = true),
	  "such as graph,0.5,caller or none" },
	{ "node-info", 'N', CLI_REPEATS, AT(node_info), NULL,
	  "show each node's share; if given twice, its CPUs" },
	{ "double-cl", 0, CLI_FLAG, AT(double_lines), NULL,
	  "take pairs of lines, as the prefetcher does" },
	{ "show-all", 0, CLI_FLAG, AT(wanted.shows_all), NULL, "show the lines below 0.05% too" },
	{ "stats", 0, CLI_FLAG, AT(style.only_totals), NULL, "show only the totals" },
	{ "full-symbols", 0, CLI_FLAG, AT(style.full_symbols), NULL, "do not cut long names" },
	{ "no-source", 0, CLI_FLAG, AT(style.hides_source), NULL, "leave out the source lines" },
	CLI_TABLE_FORMAT_OPTION(AT(format)),
	{ "stdio", 0, CLI_FLAG, AT(stdio), NULL, "print text, which is the default" },
	{ 0 },
};

static size_t position_among(const char *const *names, const char *name)
{
	size_t position = 0;

	while (names[position] && strcasecmp(names[position], name) != 0)
		position++;
	return position;
}

/** Leaves the keys in @spelt as the table has them. */
static struct error *parse_keys(struct options *options, struct text *spelt)
{
	AUTO_FREE char *copy = xstrdup(options->keys ?: "iaddr");
	char *rest = copy;

	for (const char *key; (key = list_next(&rest, ""));) {
		size_t position = position_among(key_names, key);

		if (!strcasecmp(key, "offset"))
			continue;
		if (!key_names[position])
			return error_new("--coalesce: '%s' is not one of pid, tid, iaddr and dso",
					 key);
		options->wanted.keys |= 1U << position;
		text_printf(spelt, "%s%s", spelt->count ? "," : "", key_names[position]);
	}
	options->style.keys = text_string(spelt);
	return NULL;
}

static struct error *check_words(const struct string_vector *words)
{
	if (words->count && !strcmp(words->items[0], "record"))
		return error_new("perfsift does not record; use 'perf c2c record'");
	if (words->count != 1 || strlen(words->items[0]) < 3 ||
	    !starts_with("report", words->items[0]))
		return error_new("usage: perfsift c2c report [options]");
	return NULL;
}

static struct error *measure(struct invocation *invocation, struct options *options,
			     struct sharing *sharing)
{
	struct answer *answer = &invocation->answer;

	if (!answer->replay.recording)
		return error_new("c2c reads one recording, and no stored profile");

	const struct features *features = &answer->replay.recording->features;
	uint64_t size = features->cache_line_size;
	bool is_arm = !strcmp(features->arch, "aarch64") || !strcmp(features->arch, "arm64");

	if (__builtin_popcountll(size) != 1 || size > LARGEST_LINE_SIZE)
		size = starts_with(features->arch, "ppc64") ? 2 * USUAL_LINE_SIZE : USUAL_LINE_SIZE;
	options->wanted.measure = position_among(measure_names, options->display
									?: is_arm ? "peer"
										  : "tot");
	return sharing_measure(sharing, &invocation->query, answer, &options->wanted,
			       size << options->double_lines);
}

static struct error *run(struct invocation *invocation, struct options *options)
{
	AUTO(text_fini) struct text keys = { 0 };
	AUTO(sharing_fini) struct sharing sharing = { 0 };
	struct query *query = &invocation->query;
	struct graph_options *graph = &options->wanted.graph;
	enum table_format format = table_format_choose(options->format, invocation->given.output);

	*graph = (struct graph_options){ .order = ORDER_CALLEE, .threshold_percent = 0.5 };

	struct error *error = check_words(&options->words)
				      ?: parse_keys(options, &keys)
					 ?: graph_options_parse(graph, options->graph ?: "");

	if (format != TABLE_TEXT || options->style.only_totals)
		graph->type = GRAPH_NONE;
	options->style.nodes = min_u64(options->node_info, NODES_WITH_CPUS);
	query->needs.symbols = !options->style.only_totals;
	query->needs.lines = query->needs.symbols && options->wanted.keys & SHARING_BY_CODE &&
			     !options->style.hides_source;
	query->needs.lines |= graph->type != GRAPH_NONE && graph->key == GRAPH_BY_SRCLINE;
	query->most_kept_open = 1;
	invocation->given.no_itrace = true;
	error = error ?: prepare_query(invocation) ?: query_open(query, query->needs.symbols, &invocation->answer) ?: measure(invocation, options, &sharing);
	if (error)
		return error;
	if (format == TABLE_TEXT)
		sharing_text_write(&sharing, &options->style, invocation_output(invocation));
	else
		sharing_table_write(&sharing, &options->style, format,
				    invocation_output(invocation));
	return NULL;
}

struct error *c2c_command(struct invocation *invocation)
{
	struct options options = { 0 };
	const struct cli_group groups[] = SAMPLE_GROUPS(invocation, { option_group, &options },
							{ output_option_group, invocation });
	struct error *error =
		cli_parse(&(struct cli){ groups, .operands = &options.words }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	vector_fini(&options.words);
	return error;
}
