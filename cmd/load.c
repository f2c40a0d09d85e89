#include "cmd/load.h"

#include "cmd/compare.h"

#define AT(member) offsetof(struct load_options, member)

const struct cli_option load_option_group[] = {
	{ "output", 'o', CLI_STRING, AT(output), CLI_FILE,
	  "write here instead of to standard output" },
	{ "event", 'e', CLI_STRING, AT(event), CLI_VALUE("NAME"), "use only this event" },
	{ 0 },
};

const struct cli_option base_option_group[] = {
	{ "base", 0, CLI_STRINGS, AT(base), CLI_INPUT("FILE"),
	  "show what changed since this recording, pprof file or @LIST; may be repeated" },
	{ 0 },
};

void load_options_fini(struct load_options *options)
{
	input_options_fini(&options->input);
	vector_fini(&options->base);
}

static struct error *read_alone(struct invocation *invocation, const struct load_options *options,
				const struct request *request, struct view *view,
				struct sources *sources, struct subject *subject)
{
	size_t most_kept = sources->most_kept;
	struct error *error = input_redirect_output(invocation, &options->input, options->output);

	error = error ?: sources_open(sources, invocation, &options->input, true);
	sources->keeps_inputs = sources->inputs.count <= most_kept;
	error = error ?: sources_read(sources, request, &subject->profile);
	error = error
			?: selection_choose_event(&view->selection, &subject->profile,
						  options->event);
	subject->title = sources->title;
	return error;
}

static struct error *read_with_baseline(struct invocation *invocation,
					const struct load_options *options, struct request *request,
					struct subject *subject)
{
	const char *usual = "perf.data";
	const struct string_vector sides[] = {
		options->base,
		options->input.paths.count ? options->input.paths
					   : (struct string_vector){ &usual, 1, 1 },
	};
	AUTO_VECTOR struct input_list inputs = { 0 };
	AUTO(comparison_fini) struct comparison comparison = { 0 };
	struct error *error = compare_redirect_output(invocation, &options->input, sides,
						      ARRAY_LEN(sides), options->output);

	for (uint32_t side = 0; side < ARRAY_LEN(sides); side++)
		error = error ?: input_list_add(&inputs, invocation, &sides[side], side);
	error = error
			?: compare_load_inputs(
				   invocation, &options->input, &inputs,
				   &(struct comparison_options){ .event = options->event,
								 .skips_base_times = true },
				   request, &comparison);
	if (error)
		return error;
	profile_fini(&subject->profile);
	subject->profile = comparison.profile;
	profile_init(&comparison.profile);
	subject->base_title = input_list_title(&inputs, 0, &invocation->arena);
	subject->title = input_list_title(&inputs, 1, &invocation->arena);
	return NULL;
}

/** In these cases everything seems to have changed. */
static void warn_of_unlike_sides(const struct subject *subject)
{
	const struct profile_event *events = subject->profile.events.items;

	for (uint32_t event = 1; event < subject->profile.events.count; event += 2) {
		uint32_t base = subject_base_event(event);
		bool is_shown = subject_shows_event(subject, event);

		if (is_shown != subject_shows_event(subject, base))
			diagnostics_warn(subject->diagnostics, 1,
					 "%s has no samples of %s to show, so all its shares are 0",
					 is_shown ? subject->base_title : subject->title,
					 events[event].name);
		else if (is_shown && events[event].has_stacks != events[base].has_stacks)
			diagnostics_warn(
				subject->diagnostics, 1,
				"%s has no call stacks, so only self costs can be compared",
				events[event].has_stacks ? subject->base_title : subject->title);
	}
}

struct error *load_open_subject(struct invocation *invocation, const struct load_options *options,
				struct request *request, struct sources *sources,
				struct subject *subject)
{
	AUTO(view_fini) struct view view;
	struct error *error = view_init(&view, &options->view, false, request);

	*subject = (struct subject){ .jobs = input_jobs(&options->input),
				     .diagnostics = &invocation->diagnostics };
	profile_init(&subject->profile);
	if (error)
		return error;
	request_event(request, options->event);
	request->stacks = request->symbols = true;
	request->lines |= view.sites.inlines;
	error = options->base.count
			? read_with_baseline(invocation, options, request, subject)
			: read_alone(invocation, options, request, &view, sources, subject);
	if (error)
		return error;
	diagnostics_begin_stage(&invocation->diagnostics, "sorting", 0);
	view_select(&view, &options->view, &subject->profile, &invocation->diagnostics,
		    &subject->selection);
	routines_init(&subject->routines, &subject->profile, view.sites);
	if (subject->base_title)
		warn_of_unlike_sides(subject);
	return NULL;
}

struct error *load_subject(struct invocation *invocation, const struct load_options *options,
			   struct request *request, struct subject *subject)
{
	AUTO(sources_fini) struct sources sources = { 0 };
	struct error *error = load_open_subject(invocation, options, request, &sources, subject);

	profile_detach(&subject->profile);
	return error;
}
