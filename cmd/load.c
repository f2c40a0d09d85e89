#include "cmd/load.h"

#define AT(member) offsetof(struct load_options, member)

const struct cli_option load_option_group[] = {
	{ "output", 'o', CLI_STRING, AT(output), "FILE",
	  "write here instead of to standard output" },
	{ "event", 'e', CLI_STRING, AT(event), "NAME", "use only this event" },
	{ 0 },
};

void load_options_fini(struct load_options *options)
{
	input_options_fini(&options->input);
}

struct error *load_subject(struct invocation *invocation, const struct load_options *options,
			   struct request *request, struct subject *subject)
{
	AUTO(view_fini) struct view view;
	AUTO(sources_fini) struct sources sources = { 0 };
	struct error *error = view_init(&view, &options->view, false, request);

	*subject = (struct subject){ .jobs = input_jobs(&options->input),
				     .diagnostics = &invocation->diagnostics };
	profile_init(&subject->profile);
	request->stacks = request->symbols = true;
	request->lines |= view.sites.inlines;
	error = error ?: input_redirect_output(invocation, &options->input, options->output);
	error = error ?: sources_open(&sources, invocation, &options->input, true);
	error = error ?: sources_read(&sources, request, &subject->profile);
	error = error ?: selection_choose_event(&view.selection, &subject->profile, options->event);
	if (error)
		return error;
	profile_detach(&subject->profile);
	subject->title = sources.title;
	diagnostics_begin_stage(&invocation->diagnostics, "sorting", 0);
	view_select(&view, &options->view, &subject->profile, &invocation->diagnostics,
		    &subject->selection);
	routines_init(&subject->routines, &subject->profile, view.sites);
	return NULL;
}
