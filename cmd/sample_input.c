#include "cmd/sample_input.h"

#include "util/aggregate/sample_pass.h"

void sample_options_fini(struct sample_options *options)
{
	input_options_fini(&options->input);
}

struct error *sample_input_open(struct sample_input *opened, struct invocation *invocation,
				const struct sample_options *options, bool wants_symbols)
{
	AUTO(request_fini) struct request request = { 0 };
	struct error *error = view_init(&opened->view, &options->view, false, &request);

	opened->shown = (struct sample_view_options){ &opened->view.selection, opened->view.sites,
						      .partial_root = options->view.partial_root };
	error = error ?: input_redirect_output(invocation, &options->input, options->output);
	error = error ?: input_open(invocation, &options->input, wants_symbols, &opened->replay);
	return error ?: sample_pass_window(&opened->replay, &request, &opened->window);
}

void sample_input_fini(struct sample_input *opened)
{
	window_fini(&opened->window);
	replay_fini(&opened->replay);
	view_fini(&opened->view);
}
