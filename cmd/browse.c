#include "cmd/browse.h"

#include "cmd/interactive.h"
#include "ui/info/header.h"
#include "ui/tui/report_screen.h"
#include "util/aggregate/resolve.h"
#include "util/profile/partial_root.h"
#include "util/replay/name_warnings.h"

struct browsing {
	struct invocation *invocation;
	const struct load_options *load;
	const struct row_options *rows;
	struct sources *sources;

	struct report_plan reading;  // its request is what the profile holds
	struct profile profile;
};

/** The one recording, which stays open, so that lines and code can be looked up later; or NULL. */
static const struct replay *open_replay(const struct browsing *browsing)
{
	return browsing->sources->replay.recording ? &browsing->sources->replay : NULL;
}

static struct error *make_plan(const struct browsing *browsing, const struct row_options *rows,
			       const struct view_options *view, struct report_plan *plan)
{
	struct input_traits traits = browsing->sources->traits;

	traits.keys.profile = browsing->profile.events.count ? &browsing->profile : NULL;

	struct error *error = report_plan_init(plan, rows, view, traits);

	request_event(&plan->request, browsing->load->event);
	return error;
}

/** Adds what is cheap to read now, and would take a second reading if a key asked for it later. */
static void request_spares(const struct browsing *browsing, struct request *request)
{
	static const char *const labels[] = { "comm",	     "pid",	     "tid",
					      "thread_name", "process_name", "cpu" };
	size_t needed = request->labels.count;

	for (size_t i = 0; i < ARRAY_LEN(labels); i++)
		request_label(request, labels[i]);
	request->spare_labels = request->labels.count - needed;
	request->symbols = true;
	request->stacks |= browsing->sources->traits.has_stacks && !request->by_branch;
	request->lines |= !open_replay(browsing);
}

static struct error *load(void *context, struct sheet_settings *settings)
{
	struct browsing *browsing = context;
	const struct view_options *view = &browsing->load->view;
	AUTO(report_plan_fini) struct report_plan plan = { 0 };
	struct error *error = make_plan(browsing, browsing->rows, view, &browsing->reading);

	request_spares(browsing, &browsing->reading.request);
	error = error
			?: sources_read(browsing->sources, &browsing->reading.request,
					&browsing->profile);
	error = error ?: make_plan(browsing, browsing->rows, view, &plan);
	if (!error && view->partial_root)
		profile_gather_partial_stacks(&browsing->profile);
	*settings = (struct sheet_settings){ .children = plan.report.children,
					     .inlines = plan.report.sites.inlines,
					     .order = plan.report.graph.order };
	return error;
}

static struct error *check_was_read(const struct browsing *browsing, const struct report_plan *plan)
{
	const struct request *read = &browsing->reading.request;

	if (plan->request.by_branch != read->by_branch)
		return error_new("branches were not read; start again with -b");
	vector_each(key, &plan->layout.columns)
		if (key->label && !request_has_label(read, key->label))
			return error_new("%s was not read; start again with -s %s", key->name,
					 key->name);
	return NULL;
}

static void add_lines(struct browsing *browsing, const struct request *wanted)
{
	struct request *read = &browsing->reading.request;
	const struct replay *replay = open_replay(browsing);

	if (wanted->lines && !read->lines)
		resolve_lines(replay, &browsing->profile);
	if (wanted->shows_lines && !read->shows_lines && replay)
		name_warnings_of_profile(replay, &browsing->profile, true);
	read->lines |= wanted->lines;
	read->shows_lines |= wanted->shows_lines;
}

static struct error *plan_settings(const struct browsing *browsing,
				   const struct sheet_settings *settings, struct report_plan *plan)
{
	struct row_options rows = *browsing->rows;
	struct view_options view = browsing->load->view;

	if (settings->sort) {
		rows.layout.sort = settings->sort;
		rows.layout.fields = NULL;
	}
	rows.children = settings->children ? CLI_ON : CLI_OFF;
	view.inlines = settings->inlines ? CLI_ON : CLI_OFF;

	struct error *error =
		make_plan(browsing, &rows, &view, plan) ?: check_was_read(browsing, plan);

	if (!error && plan->report.children != settings->children)
		return error_new("-F left out overhead_children; choose other keys with s");
	plan->report.graph.order = settings->order;
	plan->report.jobs = input_jobs(&browsing->load->input);
	return error
		       ?: selection_choose_event(&plan->view.selection, &browsing->profile,
						 browsing->load->event);
}

static struct error *plan_sheet(void *context, struct sheet *sheet)
{
	struct browsing *browsing = context;
	struct diagnostics *diagnostics = &browsing->invocation->diagnostics;
	AUTO(report_plan_fini) struct report_plan plan = { 0 };
	struct view_options view = browsing->load->view;
	struct error *error = plan_settings(browsing, &sheet->settings, &plan);

	if (error)
		return error;
	add_lines(browsing, &plan.request);
	diagnostics_begin_stage(diagnostics, "sorting", 0);
	view.partial_root = false;  // load() has seen to that
	view_select(&plan.view, &view, &browsing->profile, diagnostics, &sheet->selection);
	sheet->options = plan.report;
	sheet->layout = plan.layout;
	plan.layout = (struct layout){ 0 };
	return NULL;
}

static void open_screen(struct app *app, void *source)
{
	report_screen_open(app, source);
}

struct error *browse(struct invocation *invocation, const struct load_options *load_options,
		     const struct row_options *rows, struct u32_vector widths,
		     struct sources *sources)
{
	struct browsing browsing = { invocation, load_options, rows, .sources = sources };
	const struct input_options *input = &load_options->input;
	AUTO(text_fini) struct text header = { 0 };

	if (sources->replay.recording)
		header_print(sources->replay.recording, &header);
	profile_init(&browsing.profile);

	struct report_source source = {
		.title = sources->title,
		.header = header.count ? text_string(&header) : NULL,
		.profile = &browsing.profile,
		.is_relative = !strcmp(load_options->view.percentage ?: "", "relative"),
		.percent_limit = rows->percent_limit > 0 ? rows->percent_limit : 0,
		.widths = widths,
		.panes = { .profile = &browsing.profile,
			   .jobs = input_jobs(input),
			   .replay = open_replay(&browsing),
			   .symfs = input->symfs },
		.load = load,
		.plan = plan_sheet,
		.context = &browsing,
	};
	struct error *error = interactive_run(invocation, open_screen, &source);

	profile_fini(&browsing.profile);
	report_plan_fini(&browsing.reading);
	return error;
}
