#include "cmd/report_plan.h"

#define USUAL_KEYS "comm,dso,symbol"
#define BRANCH_KEYS "comm,dso_from,symbol_from,symbol_to,cycles"
#define MEMORY_KEYS \
	"local_weight,mem,symbol,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat"

#define AT(member) offsetof(struct row_options, member)

const struct cli_option row_option_group[] = {
	{ "sort", 's', CLI_STRING, AT(layout.sort), &cli_sort_keys,
	  "what makes a row (default: " USUAL_KEYS ")" },
	{ "fields", 'F', CLI_STRING, AT(layout.fields), &cli_columns,
	  "the columns, such as overhead,sample,symbol" },
	{ "children", 0, CLI_CHOICE, AT(children), NULL,
	  "add callees' cost to their callers (default: on)" },
	{ "call-graph", 'g', CLI_OPTIONAL_STRING, AT(graph),
	  CLI_VALUE("WORDS", .kind = CLI_IS_LIST, .choice = graph_options_word, .is_long = true),
	  "such as graph,0.5,caller or folded,0,count or none" },
	{ "inverted", 'G', CLI_FLAG, AT(inverted), NULL, "the same as -g caller" },
	{ "percent-limit", 0, CLI_PERCENT, AT(percent_limit), CLI_VALUE("P"),
	  "hide rows and branches below P percent" },
	{ "show-nr-samples", 'n', CLI_FLAG, AT(layout.show_samples), NULL,
	  "add a column of sample counts" },
	{ "show-total-period", 0, CLI_FLAG, AT(layout.show_period), NULL,
	  "add a column of periods" },
	{ "show-cpu-utilization", 0, CLI_FLAG, AT(layout.show_cpu_utilization), NULL,
	  "add columns for kernel and user mode" },
	{ "group", 0, CLI_CHOICE, AT(group), NULL,
	  "show events side by side (default: as recorded)" },
	{ "group-sort-idx", 0, CLI_COUNT, AT(leading_member), CLI_VALUE("N"),
	  "sort by this event of a group (default: 0, the first)" },
	{ "hierarchy", 'H', CLI_FLAG, AT(layout.hierarchy), NULL,
	  "nest the rows, with a level for each key" },
	{ "branch-stack", 'b', CLI_CHOICE, AT(branch_stack), NULL,
	  "count branches, not samples (default: if recorded)" },
	{ "mem-mode", 0, CLI_FLAG, AT(mem_mode), NULL, "weigh memory accesses by their latency" },
	{ "latency", 0, CLI_FLAG, AT(layout.latency), NULL,
	  "add each row's share of the wall time, and sort by it" },
	{ "parallelism", 0, CLI_STRING, AT(parallelism), CLI_VALUE("LIST"),
	  "show only samples taken while so many threads ran, such as 1,4-8" },
	{ "raw-trace", 0, CLI_FLAG, AT(layout.raw_trace), NULL,
	  "show tracepoint fields without their print format" },
	{ "time-quantum", 0, CLI_STRING, AT(time_quantum), CLI_VALUE("TIME"),
	  "the slices of the time key (default: 100ms)" },
	{ "full-source-path", 0, CLI_FLAG, AT(naming.full_source_path), NULL,
	  "show source files with their folders" },
	{ "full-paths", 0, CLI_FLAG, AT(naming.full_paths), NULL,
	  "keep binaries and sources of one base name apart" },
	{ 0 },
};

static bool asks_for_children(const struct layout *layout)
{
	return layout_find(layout, "overhead_children") >= 0 ||
	       layout_find(layout, "latency_children") >= 0;
}

static struct error *parse_parallelism(const char *list, struct filter *filter)
{
	struct window parsed = { 0 };

	if (!list || filter->parallelism.count)
		return NULL;

	struct error *error = window_parse_cpus(&parsed, list);

	filter->parallelism = parsed.cpus;
	if (!error)
		return NULL;
	error_free(error);
	return error_new("--parallelism: '%s' is not a list of numbers of threads, such as 1,4-8",
			 list);
}

static struct error *plan_rows(struct report_plan *plan, const struct row_options *rows,
			       struct input_traits traits, struct request *request)
{
	struct layout_options layout = rows->layout;
	bool by_branch = cli_chosen(rows->branch_stack, traits.prefers_branches && !rows->mem_mode);
	AUTO(layout_fini) struct layout asked = { 0 };

	layout.input = traits.keys;
	// The keys that were asked for can call for branches or children by themselves.
	layout.default_keys = "";

	struct error *error = layout_parse(&asked, &layout);

	if (error)
		return error;
	if (layout_needs_branches(&asked) && rows->branch_stack == CLI_OFF)
		return error_new("branch keys cannot be used with --no-branch-stack");
	by_branch |= layout_needs_branches(&asked);
	if (by_branch && rows->mem_mode)
		return error_new("--mem-mode cannot be used with -b or with branch keys");
	if (asks_for_children(&asked) && rows->children == CLI_OFF)
		return error_new(
			"overhead_children cannot be used with --no-children, nor can latency_children");
	if (layout.hierarchy && (rows->children == CLI_ON || asks_for_children(&asked)))
		return error_new(
			"--hierarchy has no Children, as its rows add up to the row above them");
	if (by_branch && !traits.has_branches)
		return error_new(
			"the recording has no branch stacks; record with 'perf record -b'");

	bool shows_children = !layout.fields || *layout.fields == '+' || asks_for_children(&asked);

	layout.children = traits.has_stacks && !by_branch && shows_children && !layout.hierarchy &&
			  cli_chosen(rows->children, true);
	layout.default_keys = by_branch			       ? BRANCH_KEYS
			      : rows->layout.default_keys      ? rows->layout.default_keys
			      : rows->mem_mode		       ? MEMORY_KEYS
			      : traits.keys.is_all_tracepoints ? "trace"
							       : USUAL_KEYS;
	plan->report.children = layout.children;
	request->by_branch = by_branch;
	request->by_weight = rows->mem_mode;
	return layout_parse(&plan->layout, &layout);
}

static struct error *plan_graph(struct report_plan *plan, const struct row_options *rows,
				const char *settings, bool has_stacks)
{
	struct graph_options *graph = &plan->report.graph;
	bool by_caller = plan->report.children || (rows->graph && !*rows->graph);

	graph->order = by_caller ? ORDER_CALLER : ORDER_CALLEE;
	graph->threshold_percent = 0.5;

	struct error *error = graph_options_parse(graph, settings ?: "");

	if (rows->inverted)
		graph->order = ORDER_CALLER;
	if (rows->percent_limit >= 0)
		graph->threshold_percent = rows->percent_limit;
	error = error ?: graph_options_parse(graph, rows->graph ?: "");
	if (!has_stacks)
		graph->type = GRAPH_NONE;
	return error;
}

struct error *report_plan_make(struct report_plan *plan, struct invocation *invocation,
			       const struct row_options *rows, struct input_traits traits,
			       struct request *request)
{
	struct query *query = &invocation->query;

	report_plan_fini(plan);
	*plan = (struct report_plan){ 0 };
	plan->report = (struct report_options){
		.sites = query->filter.sites,
		.jobs = invocation->answer.subject.jobs,
		.layout = &plan->layout,
		.naming = rows->naming,
		.grouping = rows->group == CLI_UNSET ? GROUP_AS_RECORDED
			    : rows->group == CLI_ON  ? GROUP_FORCED
						     : GROUP_NONE,
		.percent_limit = rows->percent_limit,
		.leading_member = rows->leading_member,
	};

	// The recorded events are only what wall time is made from.
	if (query_wall_view(query))
		traits.keys.is_all_tracepoints = traits.prefers_branches = false;

	struct error *error = parse_parallelism(rows->parallelism, &query->filter) ?: plan_rows(plan, rows, traits, request)
				      ?: plan_graph(plan, rows, invocation->given.graph_settings,
						    traits.has_stacks && !request->by_branch);

	if (error)
		return error;
	if (invocation->given.tests[FILTER_PARENT])
		layout_add(&plan->layout, sort_key_find("parent"));
	if (rows->layout.hierarchy)
		layout_make_hierarchy(&plan->layout);
	if (layout_find(&plan->layout, "parent") >= 0)
		filter_default_parent(&query->filter);
	query->filter.shows_children = plan->report.children;
	report_request(&plan->report, request);
	return error_wrap(
		window_parse_duration(rows->time_quantum ?: "100ms", &request->time_quantum_ns),
		"--time-quantum");
}

struct error *report_plan_read(struct report_plan *plan, struct invocation *invocation,
			       const struct row_options *rows, struct input_traits traits)
{
	struct request *needs = &invocation->query.needs;
	struct error *error = report_plan_make(plan, invocation, rows, traits, needs)
				      ?: query_read(&invocation->query, &invocation->answer);

	needs->labels.count = 0;  // their names go with the first plan
	return error ?: report_plan_make(plan, invocation, rows, invocation->answer.traits, needs);
}

void report_plan_run(const struct report_plan *plan, struct answer *answer, struct report *report)
{
	query_select(answer, true, &answer->subject.selection);
	report_init(report, answer->profile, &answer->subject.selection, &plan->report);
}

void report_plan_fini(struct report_plan *plan)
{
	layout_fini(&plan->layout);
}
