#include "cmd/common/report_plan.h"

#define USUAL_KEYS "comm,dso,symbol"
#define BRANCH_KEYS "comm,dso_from,symbol_from,symbol_to,cycles"
#define HISTORY_KEYS \
	"srcline,symbol,dso,callchain_branch_predicted,callchain_branch_abort,callchain_branch_cycles"
#define BLOCK_COLUMNS "overhead,period,mean_overhead,mean_period,block_range,dso"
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
	{ "showcpuutilization", 0, CLI_FLAG, AT(layout.show_cpu_utilization), NULL, "the same" },
	{ "group", 0, CLI_CHOICE, AT(group), NULL,
	  "show events side by side (default: as recorded)" },
	{ "group-sort-idx", 0, CLI_COUNT, AT(leading_member), CLI_VALUE("N"),
	  "sort by this event of a group (default: 0, the first)" },
	{ "hierarchy", 'H', CLI_FLAG, AT(layout.hierarchy), NULL,
	  "nest the rows, with a level for each key" },
	{ "branch-stack", 'b', CLI_CHOICE, AT(branch_stack), NULL,
	  "count branches, not samples (default: if recorded)" },
	{ "branch-history", 0, CLI_FLAG, AT(branch_history), NULL,
	  "show the branches that led to each sample as its call graph" },
	{ "total-cycles", 0, CLI_FLAG, AT(total_cycles), NULL,
	  "show the cycles of each block of code between two branches" },
	{ "mem-mode", 0, CLI_FLAG, AT(mem_mode), NULL, "weigh memory accesses by their latency" },
	{ "latency", 0, CLI_FLAG, AT(layout.latency), NULL,
	  "add each row's share of the wall time, and sort by it" },
	{ "parallelism", 0, CLI_STRING, AT(parallelism), CLI_VALUE("LIST"),
	  "show only samples taken while so many threads ran, such as 1,4-8" },
	{ "raw-trace", 0, CLI_FLAG, AT(layout.raw_trace), NULL,
	  "show tracepoint fields without their print format" },
	{ "time-quantum", 0, CLI_STRING, AT(time_quantum), CLI_VALUE("TIME"),
	  "the slices of the time key (default: 100ms)" },
	{ "ns", 0, CLI_FLAG, AT(naming.nanoseconds), NULL, "show that key in nanoseconds" },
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

static struct error *check_modes(const struct row_options *rows, bool by_branch, bool has_branches)
{
	if (by_branch && rows->mem_mode)
		return error_new("--mem-mode cannot be used with -b or with branch keys");
	if (by_branch && rows->branch_history)
		return error_new(
			"--branch-history counts samples, so it cannot be used with -b, --total-cycles or branch keys");
	if ((by_branch || rows->branch_history) && !has_branches)
		return error_new(
			"the recording has no branch stacks; record with 'perf record -b'");
	return NULL;
}

static void title_blocks(struct layout *layout)
{
	static const char *const titles[][2] = { { "overhead", "Sampled Cycles%" },
						 { "period", "Sampled Cycles" },
						 { "mean_overhead", "Avg Cycles%" },
						 { "mean_period", "Avg Cycles" } };

	for (size_t i = 0; i < ARRAY_LEN(titles); i++)
		if (layout_find(layout, titles[i][0]) >= 0)
			layout->columns.items[layout_find(layout, titles[i][0])].title =
				titles[i][1];
}

static struct error *plan_rows(struct report_plan *plan, const struct row_options *rows,
			       struct input_traits traits, struct request *request)
{
	struct layout_options layout = rows->layout;
	bool by_branch =
		cli_chosen(rows->branch_stack,
			   traits.prefers_branches && !rows->mem_mode && !rows->branch_history) ||
		rows->total_cycles;
	AUTO(layout_fini) struct layout asked = { 0 };

	if (rows->total_cycles && !layout.sort && !layout.fields)
		layout.fields = BLOCK_COLUMNS;
	layout.input = traits.keys;
	// The keys that were asked for can call for branches or children by themselves.
	layout.default_keys = "";

	struct error *error = layout_parse(&asked, &layout);

	if (error)
		return error;
	if (layout_needs_branches(&asked) && rows->branch_stack == CLI_OFF)
		return error_new("branch keys cannot be used with --no-branch-stack");
	by_branch |= layout_needs_branches(&asked);
	error = check_modes(rows, by_branch, traits.has_branches);
	if (error)
		return error;
	if (asks_for_children(&asked) && rows->children == CLI_OFF)
		return error_new(
			"overhead_children cannot be used with --no-children, nor can latency_children");
	if (layout.hierarchy && (rows->children == CLI_ON || asks_for_children(&asked)))
		return error_new(
			"--hierarchy has no Children, as its rows add up to the row above them");

	bool shows_children = !layout.fields || *layout.fields == '+' || asks_for_children(&asked);

	layout.children = traits.has_stacks && !by_branch && shows_children && !layout.hierarchy &&
			  cli_chosen(rows->children, !rows->branch_history);
	layout.default_keys = rows->total_cycles	       ? "block_range,dso"
			      : by_branch		       ? BRANCH_KEYS
			      : rows->branch_history	       ? HISTORY_KEYS
			      : rows->layout.default_keys      ? rows->layout.default_keys
			      : rows->mem_mode		       ? MEMORY_KEYS
			      : traits.keys.is_all_tracepoints ? "trace"
							       : USUAL_KEYS;
	plan->report.children = layout.children;
	request->by_branch = by_branch;
	request->with_branches = rows->branch_history;
	request->by_weight = rows->mem_mode || rows->total_cycles;
	return layout_parse(&plan->layout, &layout);
}

static struct error *plan_graph(struct report_plan *plan, const struct row_options *rows,
				const char *settings, bool has_stacks)
{
	struct graph_options *graph = &plan->report.graph;
	bool by_caller = plan->report.children || (rows->graph && !*rows->graph);

	graph->order = by_caller ? ORDER_CALLER : ORDER_CALLEE;
	graph->threshold_percent = 0.5;
	graph->key = rows->branch_history ? GRAPH_BY_ADDRESS : graph->key;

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

	// A branch has one place, and not the calls that were inlined there.
	if (rows->branch_history)
		query->filter.sites.inlines = invocation->given.inlines == CLI_ON;
	traits.has_stacks |= rows->branch_history;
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
		.skips_empty = rows->skips_empty,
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
	if (rows->total_cycles)
		title_blocks(&plan->layout);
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
