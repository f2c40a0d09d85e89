#include "cmd/load.h"
#include "ui/heatmap/subsecond_heatmap.h"
#include "util/aggregate/sample_pass.h"

struct options {
	struct load_options load;
	const char *column;
};

static const struct cli_option option_group[] = {
	{ "column", 0, CLI_STRING, offsetof(struct options, column), CLI_VALUE("DURATION"),
	  "the time in each column, such as 100ms (default: 1s, if that suits)" },
	{ 0 },
};

static struct error *require_times(const struct replay *replay)
{
	if (replay_has_field(replay, PERF_SAMPLE_TIME) || input_warn_if_empty(replay))
		return NULL;
	return error_new("the samples of %s have no time; record with 'perf record --timestamp'",
			 replay->recording->path);
}

/** Unlike load_subject(), it reads stacks and symbols only if a filter tests them. */
static struct error *run(struct invocation *invocation, const struct options *options)
{
	const struct load_options *load = &options->load;
	AUTO(request_fini) struct request request = { 0 };
	AUTO(view_fini) struct view view;
	AUTO(replay_fini) struct replay replay = { 0 };
	AUTO(window_fini) struct window window = { 0 };
	AUTO(subject_fini) struct subject subject = { .diagnostics = &invocation->diagnostics };
	struct error *error = view_init(&view, &load->view, false, &request);
	struct subsecond_grid grid;
	uint64_t column_ns = 0;

	profile_init(&subject.profile);
	if (!error && options->column)
		error = error_wrap(window_parse_duration(options->column, &column_ns), "--column");
	error = error ?: view_refuse_stack_options(&load->view, "heatmap");
	error = error ?: input_redirect_output(invocation, &load->input, load->output);
	error = error ?: input_open(invocation, &load->input, request.symbols, &replay);
	error = error ?: require_times(&replay) ?: sample_pass_window(&replay, &request, &window);
	error = error ?: subsecond_grid_init(&grid, replay.recording, &window, column_ns);
	if (error)
		return error;
	subsecond_heatmap_request(&grid, &request);
	error = sample_pass_run(&replay, &request, &subject.profile)
			?: selection_choose_event(&view.selection, &subject.profile, load->event);
	if (error)
		return error;
	view_select(&view, &load->view, &subject.profile, subject.diagnostics, &subject.selection);
	subject.title = base_name(replay.recording->path);
	subsecond_heatmap_write(&grid, &subject, invocation_output(invocation));
	return NULL;
}

struct error *heatmap_command(struct invocation *invocation)
{
	struct options options = { 0 };
	const struct cli_group groups[] = {
		{ recording_option_group, &options.load.input },
		{ option_group, &options },
		{ load_option_group, &options.load },
		{ SAMPLE_OPTION_GROUP, &options.load.view },
		{ symbol_option_group, &options.load.input },
		{ 0 },
	};
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	load_options_fini(&options.load);
	return error;
}
