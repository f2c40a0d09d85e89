#include "cmd/common/protect.h"
#include "cmd/common/query_options.h"
#include "ui/heatmap/latency_heatmap.h"
#include "ui/latency/latency_output.h"

struct options {

	struct pairing_options pair;
	struct latency_options wanted;
	bool brief, hist;
	const char *sort, *format, *heatmap;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "sort", 's', CLI_STRING, AT(sort),
	  CLI_ONE_OF("ORDER", "inclusive", "exclusive", "calls", "min", "p50", "p90", "p99", "max",
		     "unpaired", "name"),
	  "(default: inclusive)" },
	{ "top", 'n', CLI_LIMIT, AT(wanted.row_limit), CLI_N_OR_ALL,
	  "show the first N functions (default: all)" },
	{ "brief", 'b', CLI_FLAG, AT(brief), NULL, "list no callers" },
	{ "tree", 0, CLI_FLAG, AT(wanted.wants_tree), NULL, "show the call paths, with their ids" },
	{ "hist", 0, CLI_FLAG, AT(hist), NULL, "show a histogram for each function" },
	{ "slowest", 0, CLI_COUNT, AT(wanted.slowest), CLI_VALUE("N"),
	  "show the N longest calls, with their times and stacks" },
	{ "heatmap", 0, CLI_STRING, AT(heatmap), CLI_FILE,
	  "also draw the calls as an SVG: time across, latency up" },
	CLI_TABLE_FORMAT_OPTION(AT(format)),
	{ 0 },
};

static enum latency_order order_named(const char *name)
{
	for (enum latency_order order = 0; order < LATENCY_ORDERS; order++)
		if (!strcmp(name, latency_order_name(order)))
			return order;
	abort();  // the parser has checked the name
}

/** One name for all the ways to spell @path, which need not exist yet. */
static char *resolve(const char *path)
{
	AUTO_FREE char *folder = xasprintf("%.*s.", (int)(base_name(path) - path), path);
	AUTO_FREE char *real_folder = realpath(folder, NULL);

	if (!strcmp(path, "-") || !real_folder)
		return xstrdup(path);
	return realpath(path, NULL) ?: xasprintf("%s/%s", real_folder, base_name(path));
}

static struct error *check(const struct options *options, const char *output,
			   enum table_format format)
{
	const struct latency_options *wanted = &options->wanted;

	if (!wanted->row_limit)
		return error_new("--top: 0 would show nothing; give a larger number, or 'all'");
	if (format == TABLE_CSV && wanted->wants_tree + options->hist + !!wanted->slowest > 1)
		return error_new("CSV holds one table; give one of --tree, --hist and --slowest");
	if (!options->heatmap)
		return NULL;

	AUTO_FREE char *map = resolve(options->heatmap);
	AUTO_FREE char *table = resolve(output ?: "-");

	if (!strcmp(map, table))
		return error_new("--heatmap: the table goes to '%s'; give -o another file",
				 options->heatmap);
	return NULL;
}

static void add_to_heatmap(void *heatmap, const struct pairing *pairing,
			   const struct paired_call *call)
{
	latency_heatmap_add(heatmap, pairing, call);
}

/** Draws the heat map too, if one is wanted. Its file is opened first, to fail before the work. */
static struct error *measure(struct latency *latency, const struct answer *answer,
			     struct options *options)
{
	if (!options->heatmap)
		return latency_measure(latency, answer, &options->pair, &options->wanted);

	AUTO(latency_heatmap_fini) struct latency_heatmap heatmap = { 0 };
	struct output svg = output_to_stdout();
	struct error *error = output_redirect(&svg, options->heatmap);

	options->wanted.observe = add_to_heatmap;
	options->wanted.observer = &heatmap;
	error = error ?: latency_measure(latency, answer, &options->pair, &options->wanted);
	if (!error)
		latency_heatmap_write(&heatmap, &latency->pairing,
				      base_name(answer->replay.recording->path), &svg);
	options->wanted.observer = NULL;
	return output_close(&svg, error);
}

static struct error *run(struct invocation *invocation, struct options *options)
{

	AUTO(latency_fini) struct latency latency = { 0 };
	struct latency_listing listing = { &latency, !options->brief, options->hist };
	enum table_format format = table_format_choose(options->format, invocation->given.output);
	struct error *error = check(options, invocation->given.output, format);

	options->wanted.order = order_named(options->sort ?: "inclusive");
	error = error ?: prepare_pairing(invocation, &options->pair);
	if (!error && !options->wanted.slowest)
		error = refuse_stack_options(invocation, "latency without --slowest");
	if (!error && options->heatmap)
		error = protect_inputs(invocation, options->heatmap);
	options->pair.wants_stacks = options->wanted.slowest;
	error = error ?: ask_for_samples(invocation, NULL) ?: measure(&latency, &invocation->answer, options);
	if (error)
		return error;
	if (format == TABLE_TEXT)
		latency_text_write(&listing, invocation_output(invocation));
	else
		latency_table_write(&listing, format, invocation_output(invocation));
	return NULL;
}

struct error *latency_command(struct invocation *invocation)
{
	struct options options = { .wanted.row_limit = CLI_ALL };
	const struct cli_group groups[] = {
		{ input_option_group, invocation },
		{ option_group, &options },
		{ pair_option_group, &options.pair },
		{ output_option_group, invocation },
		{ filter_option_group, invocation },
		{ symbol_option_group, invocation },
		{ 0 },
	};
	struct cli cli = { groups, .operands = &options.wanted.names };
	struct error *error = cli_parse(&cli, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	vector_fini(&options.wanted.names);
	return error;
}
