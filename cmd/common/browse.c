#include "cmd/common/browse.h"

#include "cmd/common/interactive.h"
#include "ui/info/header.h"
#include "ui/tui/report_screen.h"

struct browsing {
	struct invocation *invocation;
	const struct row_options *rows;
	struct report_plan reading;  // which the query's needs come from
};

/** Adds what is cheap to read now, and would take a second reading if a key asked for it later. */
static void request_spares(const struct answer *answer, struct request *request)
{
	static const char *const labels[] = { "comm",	     "pid",	     "tid",
					      "thread_name", "process_name", "cpu" };
	size_t needed = request->labels.count;

	for (size_t i = 0; i < ARRAY_LEN(labels); i++)
		request_label(request, labels[i]);
	request->spare_labels = request->labels.count - needed;
	request->symbols = true;
	request->stacks |= answer->traits.has_stacks && !request->by_branch;
	request->lines |= !answer->replay.recording;  // which stays open, to look them up in later
}

static struct error *load(void *context, struct sheet_settings *settings)
{
	struct browsing *browsing = context;
	struct invocation *invocation = browsing->invocation;
	struct query *query = &invocation->query;
	struct answer *answer = &invocation->answer;
	AUTO(report_plan_fini) struct report_plan plan = { 0 };
	AUTO(request_fini) struct request wanted = { 0 };
	struct error *error = report_plan_make(&browsing->reading, invocation, browsing->rows,
					       answer->traits, &query->needs);

	request_spares(answer, &query->needs);
	error = error ?: query_read(query, answer);
	error = error
			?: report_plan_make(&plan, invocation, browsing->rows, answer->traits,
					    &wanted);
	*settings = (struct sheet_settings){ .children = plan.report.children,
					     .inlines = plan.report.sites.inlines,
					     .order = plan.report.graph.order };
	return error;
}

static struct error *check_was_read(const struct request *read, const struct request *wanted,
				    const struct report_plan *plan)
{
	if (wanted->by_branch != read->by_branch)
		return error_new("branches were not read; start again with -b");
	vector_each(key, &plan->layout.columns)
		if (key->label && !request_has_label(read, key->label))
			return error_new("%s was not read; start again with -s %s", key->name,
					 key->name);
	return NULL;
}

static struct error *plan_sheet(void *context, struct sheet *sheet)
{
	struct browsing *browsing = context;
	struct invocation *invocation = browsing->invocation;
	const struct sheet_settings *settings = &sheet->settings;
	struct answer *answer = &invocation->answer;
	struct request *read = &invocation->query.needs;
	AUTO(report_plan_fini) struct report_plan plan = { 0 };
	AUTO(request_fini) struct request wanted = { 0 };
	struct row_options rows = *browsing->rows;

	if (settings->sort) {
		rows.layout.sort = settings->sort;
		rows.layout.fields = NULL;
	}
	rows.children = settings->children ? CLI_ON : CLI_OFF;
	invocation->query.filter.sites.inlines = settings->inlines;

	struct error *error = report_plan_make(&plan, invocation, &rows, answer->traits, &wanted)
				      ?: check_was_read(read, &wanted, &plan);

	if (error)
		return error;
	if (plan.report.children != settings->children)
		return error_new("-F left out overhead_children; choose other keys with s");
	plan.report.graph.order = settings->order;
	query_add_lines(answer, &wanted, read);
	query_select(answer, false, &sheet->selection);
	sheet->options = plan.report;
	sheet->layout = plan.layout;
	plan.layout = (struct layout){ 0 };
	return NULL;
}

static void open_screen(struct app *app, void *source)
{
	report_screen_open(app, source);
}

struct error *browse(struct invocation *invocation, const struct row_options *rows,
		     const struct code_options *code, struct u32_vector widths)
{
	struct browsing browsing = { invocation, .rows = rows };
	struct answer *answer = &invocation->answer;
	const struct replay *replay = answer->replay.recording ? &answer->replay : NULL;
	AUTO(text_fini) struct text header = { 0 };

	if (replay)
		header_print(replay->recording, &header);

	struct report_source source = {
		.title = answer->subject.title,
		.header = header.count ? text_string(&header) : NULL,
		.profile = &answer->subject.profile,
		.is_relative = invocation->query.filter.relative,
		.percent_limit = rows->percent_limit > 0 ? rows->percent_limit : 0,
		.widths = widths,
		.panes = { .profile = &answer->subject.profile,
			   .jobs = answer->subject.jobs,
			   .replay = replay,
			   .symfs = invocation->query.files.symfs,
			   .source_prefixes = code->prefixes,
			   .is_intel = code_options_want_intel(code),
			   .style = code->style },
		.load = load,
		.plan = plan_sheet,
		.context = &browsing,
	};
	struct error *error = interactive_run(invocation, open_screen, &source);

	report_plan_fini(&browsing.reading);
	return error;
}
