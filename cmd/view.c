#include "cmd/view.h"

#include "util/profile/partial_root.h"

#define DEFAULT_PARENT "^sys_|^do_page_fault"
#define AT(member) offsetof(struct view_options, member)

const struct cli_option view_option_group[] = {
	{ "percentage", 0, CLI_STRING, AT(percentage), CLI_ONE_OF("KIND", "absolute", "relative"),
	  "for shares of all samples or of those shown" },
	{ "comms", 'c', CLI_STRING, AT(lists[FILTER_COMM]), CLI_NAME_LIST,
	  "show only these commands; file://PATH reads a list" },
	{ "pid", 0, CLI_STRING, AT(lists[FILTER_PID]), CLI_NAME_LIST, "show only these processes" },
	{ "tid", 0, CLI_STRING, AT(lists[FILTER_TID]), CLI_NAME_LIST, "show only these threads" },
	{ "dsos", 'd', CLI_STRING, AT(lists[FILTER_DSO]), CLI_NAME_LIST,
	  "show only samples in these binaries" },
	{ "symbols", 'S', CLI_STRING, AT(lists[FILTER_SYMBOL]), CLI_NAME_LIST,
	  "show only samples in these functions" },
	{ "cpu", 'C', CLI_STRING, AT(cpus), CLI_VALUE("LIST"),
	  "count only these CPUs, such as 0,2-5" },
	{ "time", 0, CLI_STRING, AT(times), CLI_VALUE("RANGES"),
	  "count only START,STOP in seconds, or 10%/2, or 0%-10%" },
	{ "hide-unresolved", 'U', CLI_FLAG, AT(hide_unresolved), NULL,
	  "count only samples that have a symbol" },
	{ "parent", 'p', CLI_STRING, AT(parent), CLI_VALUE("REGEX"),
	  "the callers that count as a sample's parent" },
	{ "exclude-other", 'x', CLI_FLAG, AT(exclude_other), NULL,
	  "show only samples that have a parent" },
	{ "inline", 0, CLI_CHOICE, AT(inlines), NULL,
	  "show inlined calls as frames (default: on)" },
	{ "max-stack", 0, CLI_COUNT, AT(max_stack), CLI_VALUE("N"),
	  "keep only the N innermost frames (default: 0, for all)" },
	{ "skip-inner", 0, CLI_COUNT, AT(skip_inner), CLI_VALUE("N"),
	  "charge each sample to its Nth caller" },
	{ "partial-root", 0, CLI_FLAG, AT(partial_root), NULL,
	  "gather stacks that were cut short under [partial]" },
	{ 0 },
};

const struct cli_option off_cpu_option_group[] = {
	{ "off-cpu", 0, CLI_FLAG, AT(off_cpu), NULL,
	  "show the time that threads slept or waited for a CPU" },
	{ 0 },
};

struct error *view_refuse_stack_options(const struct view_options *options, const char *command)
{
	// These two count where a filter looks at the stack.
	bool tests_leaf = options->lists[FILTER_DSO] || options->lists[FILTER_SYMBOL] ||
			  options->hide_unresolved;
	struct view_options idle = {
		.max_stack = options->exclude_other ? 0 : options->max_stack,
		.skip_inner = options->exclude_other || tests_leaf ? 0 : options->skip_inner,
		.inlines = options->inlines,
		.partial_root = options->partial_root,
	};
	const struct cli_option *given =
		cli_first_given((struct cli_group){ view_option_group, &idle });

	return given ? error_new("--%s would change nothing, as %s shows no stacks", given->name,
				 command)
		     : NULL;
}

static struct error *compile_parent(struct view *view, const char *pattern)
{
	int failure = regcomp(&view->parent, pattern, REG_EXTENDED | REG_NOSUB);
	char reason[128];

	if (!failure) {
		view->selection.parent = &view->parent;
		return NULL;
	}
	regerror(failure, &view->parent, reason, sizeof(reason));
	return error_new("--parent: '%s' is not a regular expression: %s", pattern, reason);
}

struct error *view_init(struct view *view, const struct view_options *options, bool needs_parent,
			struct request *request)
{
	const char *percentage = options->percentage ?: "absolute";

	*view = (struct view){
		.selection = { .filter = &view->filter,
			       .relative = !strcmp(percentage, "relative"),
			       .hide_unresolved = options->hide_unresolved,
			       .skip_inner = options->skip_inner,
			       .max_stack = options->max_stack,
			       .exclude_other = options->exclude_other },
		.sites = { .inlines = cli_chosen(options->inlines, true),
			   .hide_unresolved = options->hide_unresolved,
			   .max_stack = options->max_stack },
	};
	if (options->parent && !needs_parent && !options->exclude_other)
		return error_new(
			"--parent has no column here; add -x to keep only the samples that have one");

	struct error *error = filter_parse(&view->filter, options->lists);

	if (!error && (needs_parent || options->exclude_other))
		error = compile_parent(view, options->parent ?: DEFAULT_PARENT);
	selection_request(&view->selection, request);
	request->times = options->times;
	request->cpus = options->cpus;
	request->off_cpu = options->off_cpu;
	if (request->off_cpu && request->is_for_storage)
		request_label(request, STATE_LABEL);
	return error;
}

void view_fini(struct view *view)
{
	filter_fini(&view->filter);
	if (view->selection.parent)
		regfree(&view->parent);
}

void view_select(const struct view *view, const struct view_options *options,
		 struct profile *profile, struct diagnostics *diagnostics,
		 struct selection *selection)
{
	if (options->partial_root)
		profile_gather_partial_stacks(profile);
	selection_init(selection, profile, &view->selection);
	if (!selection->entries.count &&
	    (profile->entries.count || options->times || options->cpus))
		diagnostics_warn(diagnostics, 1, "no samples pass the filters");
}
