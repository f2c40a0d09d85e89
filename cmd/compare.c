#include "cmd/compare.h"

static struct error *read_input(struct invocation *invocation, struct input_options options,
				const struct request *request, struct comparison_input *input)
{
	AUTO(sources_fini) struct sources sources = { 0 };

	options.paths = (struct string_vector){ &input->name, 1, 1 };

	struct error *error = sources_open(&sources, invocation, &options, true)
				      ?: sources_read(&sources, request, &input->profile);

	if (!error && !input->profile.entries.count && (request->times || request->cpus))
		diagnostics_warn(
			&invocation->diagnostics, 1, "%s has no samples within %s", input->name,
			!request->times ? "--cpu"
			: request->cpus
				? "--time and --cpu"
				: "--time, which applies to each file; a range such as 10%-90% suits them all");
	profile_detach(&input->profile);
	return error;
}

struct error *compare_load(struct invocation *invocation, const struct input_options *input,
			   const struct string_vector *sides, size_t side_count,
			   const struct comparison_options *options, struct request *request,
			   struct comparison *comparison)
{
	AUTO_VECTOR VECTOR(struct comparison_input) inputs = { 0 };
	struct error *error = NULL;

	*comparison = (struct comparison){ 0 };
	request_event(request, options->event);
	request->symbols = true;
	request->lines |= !options->matching.is_exact;
	if (options->splits_runs)
		request_label(request, "run");
	for (uint32_t side = 0; side < side_count; side++) {
		vector_each(path, &sides[side]) {
			vector_push(&inputs,
				    (struct comparison_input){ .side = side, .name = *path });
			profile_init(&vector_last(&inputs).profile);
		}
	}

	AUTO(request_fini) struct request base_request = *request;

	base_request.labels = (struct string_vector){ 0 };
	vector_each(label, &request->labels)
		if (!options->skips_base_times || strcmp(*label, "time") != 0)
			request_label(&base_request, *label);
	vector_each(one, &inputs)
		error = error
				?: read_input(invocation, *input,
					      one->side ? request : &base_request, one);
	error = error
			?: comparison_init(comparison, inputs.items, inputs.count, options,
					   &invocation->diagnostics);
	vector_each(one, &inputs)
		profile_fini(&one->profile);
	return error;
}

struct error *compare_redirect_output(struct invocation *invocation,
				      const struct input_options *input,
				      const struct string_vector *sides, size_t side_count,
				      const char *path)
{
	AUTO_VECTOR struct string_vector paths = { 0 };
	struct input_options all = *input;

	for (size_t side = 0; side < side_count; side++)
		vector_extend(&paths, sides[side].items, sides[side].count);
	all.paths = paths;
	return input_redirect_output(invocation, &all, path);
}
