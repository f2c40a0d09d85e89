#include <unistd.h>

#include "cmd/common/query_options.h"
#include "ui/stacks/function_output.h"

enum {
	DEFAULT_CALLS = 5,
	DEFAULT_STACKS = 3
};

struct options {
	struct string_vector names;
	uint64_t limit, calls, stacks;
	bool brief;
	enum cli_choice full_names;
	const char *sort, *sort_event, *format;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "top", 'n', CLI_LIMIT, AT(limit), CLI_N_OR_ALL,
	  "show the first N functions (default: all)" },
	{ "sort", 's', CLI_STRING, AT(sort),
	  CLI_ONE_OF("COST", "inclusive", "exclusive", "innermost", "children", "self"),
	  "the last two being report's words for the first two (default: inclusive)" },
	{ "sort-event", 0, CLI_STRING, AT(sort_event), CLI_VALUE("NAME"),
	  "sort by the cost in this event (default: the first)" },
	{ "calls", 0, CLI_LIMIT, AT(calls), CLI_N_OR_ALL,
	  "list N callers and N callees (default: all, or 5 in the text of every function)" },
	{ "stacks", 0, CLI_LIMIT, AT(stacks), CLI_N_OR_ALL,
	  "list the ids of the N heaviest stacks (default: 3)" },
	{ "brief", 'b', CLI_FLAG, AT(brief), NULL, "list no callers, callees or stacks" },
	{ "full-names", 0, CLI_CHOICE, AT(full_names), NULL,
	  "keep long template names (default: --full-names, except on a terminal)" },
	CLI_TABLE_FORMAT_OPTION(AT(format)),
	{ 0 },
};

static enum cost_kind cost_named(const char *name)
{
	static const char *const in_report[COST_KINDS] = { "children", "self", "innermost" };

	for (enum cost_kind kind = 0; kind < COST_KINDS; kind++)
		if (!strcmp(name, cost_kind_name(kind)) || !strcmp(name, in_report[kind]))
			return kind;
	abort();  // the parser has checked the name
}

static struct error *find_sort_event(const struct subject *subject, const char *name,
				     uint32_t *event)
{
	struct error *error = selection_find_event(&subject->profile, name, event);

	if (!error && *event && !subject_shows_event(subject, *event - 1))
		error = error_new("no sample of '%s' is shown", name);
	return error_wrap(error, "--sort-event");
}

static bool is_named(const struct routines *routines, const struct routine *routine,
		     const char *name, bool exactly)
{
	if (!exactly)
		return strstr(routine->name, name);
	return !strcmp(routine->name, name) ||
	       identity_has_name(site_names(routines->sites.profile, routine->example), name);
}

/** Marks the routines called @name or, if there are none, those whose names hold it. */
static struct error *mark_routines(const struct routines *routines, const char *name, bool *marks)
{
	bool found = false;

	for (int exactly = 1; !found && exactly >= 0; exactly--)
		for (size_t i = 0; i < routines->all.count; i++)
			if (is_named(routines, &routines->all.items[i], name, exactly))
				found = marks[i] = true;
	return found ? NULL : error_new("no sampled function has '%s' in its name", name);
}

static uint64_t call_limit(const struct options *options, enum table_format format)
{
	if (options->calls != CLI_NO_LIMIT_GIVEN)
		return options->calls;
	if (options->brief)
		return 0;
	return format == TABLE_TEXT && !options->names.count ? DEFAULT_CALLS : CLI_ALL;
}

static void show(struct invocation *invocation, const struct options *options,
		 const struct subject *subject, const struct function_cost_options *wanted,
		 enum table_format format)
{
	AUTO(distinct_stacks_fini) struct distinct_stacks stacks;
	AUTO(function_costs_fini) struct function_costs costs;
	struct function_listing listing = {
		.costs = &costs,
		.call_limit = call_limit(options, format),
		.full_names = cli_chosen(options->full_names, !isatty(invocation->output.fd)),
	};

	distinct_stacks_init(&stacks, subject, SIDE_BOTH);
	function_costs_init(&costs, &stacks, wanted);
	vector_each(row, &costs.rows)
		if (listing.rows.count < options->limit &&
		    selection_has_site(&subject->selection, &subject->profile,
				       row->routine->example) &&
		    (!wanted->lists_stacks ||
		     wanted->lists_stacks[row->routine - subject->routines.all.items]))
			vector_push(&listing.rows, row);
	if (costs.rows.count && !listing.rows.count)
		WARN(subject->diagnostics, "nothing-selected/functions", 1);
	if (format == TABLE_TEXT)
		function_text_write(&listing, invocation_output(invocation));
	else
		function_table_write(&listing, format, invocation_output(invocation));
	vector_fini(&listing.rows);
}

static struct error *run(struct invocation *invocation, const struct options *options)
{
	const struct subject *subject = &invocation->answer.subject;
	struct function_cost_options wanted = { .stack_limit = options->stacks,
						.sort_cost =
							cost_named(options->sort ?: "inclusive") };
	enum table_format format = table_format_choose(options->format, invocation->given.output);

	if (!options->limit)
		return error_new("--top: 0 would show nothing; give a larger number, or 'all'");

	invocation->query.filter.shows_children = true;

	struct error *error = ask_for_stacks(invocation);

	error = error ?: find_sort_event(subject, options->sort_event, &wanted.sort_event);

	AUTO_FREE bool *marks = xcalloc(subject->routines.all.count, sizeof(*marks));

	vector_each(name, &options->names)
		error = error ?: mark_routines(&subject->routines, *name, marks);
	if (error)
		return error;
	if (options->stacks == CLI_NO_LIMIT_GIVEN)
		wanted.stack_limit = options->brief ? 0 : DEFAULT_STACKS;
	wanted.lists_stacks = options->names.count ? marks : NULL;
	show(invocation, options, subject, &wanted, format);
	return NULL;
}

struct error *functions_command(struct invocation *invocation)
{
	struct options options = { .limit = CLI_ALL,
				   .calls = CLI_NO_LIMIT_GIVEN,
				   .stacks = CLI_NO_LIMIT_GIVEN };
	const struct cli_group groups[] = PROFILE_GROUPS(invocation, { option_group, &options });
	struct error *error =
		cli_parse(&(struct cli){ groups, .operands = &options.names }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	vector_fini(&options.names);
	return error;
}
