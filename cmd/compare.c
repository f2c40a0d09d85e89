#include "cmd/compare.h"

#include "cmd/reading.h"
#include "util/profile/merge.h"

struct gathering {
	const struct request *request;
	const struct comparison_options *options;
	struct diagnostics *diagnostics;
	VECTOR(struct comparison_input) inputs;
	bool is_last_a_sum;  // and so not sealed
	size_t empty_count;  // of the inputs that --time or --cpu left no samples
	const char *first_empty;
};

static bool have_same_events(const struct profile *a, const struct profile *b)
{
	bool are_same = a->events.count == b->events.count;

	for (size_t i = 0; are_same && i < a->events.count; i++)
		are_same = !strcmp(a->events.items[i].name, b->events.items[i].name);
	return are_same;
}

/** Where a side is one run, its inputs are summed as they come, which bounds the memory. */
static bool add_to_last(struct gathering *gathering, struct source *source)
{
	struct comparison_input *last =
		gathering->inputs.count ? &vector_last(&gathering->inputs) : NULL;

	if (gathering->options->splits_runs || !last || last->side != source->input.side ||
	    !have_same_events(&last->profile, &source->profile))
		return false;
	if (!gathering->is_last_a_sum) {
		AUTO(profile_fini) struct profile sealed = last->profile;

		profile_init(&last->profile);
		merge_profile(&last->profile, &sealed);
		gathering->is_last_a_sum = true;
	}
	merge_profile(&last->profile, &source->profile);
	return true;
}

static struct error *gather(void *context, struct source *source, bool is_left_out)
{
	struct gathering *gathering = context;

	if (!is_left_out && !source->profile.entries.count && !gathering->empty_count++)
		gathering->first_empty = source->input.path;
	if (!is_left_out && !add_to_last(gathering, source)) {
		vector_push(&gathering->inputs,
			    (struct comparison_input){ source->profile, source->input.side,
						       source->input.path });
		gathering->is_last_a_sum = false;
		profile_init(&source->profile);
	}
	source_free(source);
	return NULL;
}

static void warn_of_empty(const struct gathering *gathering)
{
	const struct request *request = gathering->request;
	AUTO(text_fini) struct text others = { 0 };

	if (!gathering->empty_count || (!request->times && !request->cpus))
		return;
	if (gathering->empty_count > 1)
		text_printf(&others, ", like %zu more of the inputs,", gathering->empty_count - 1);
	diagnostics_warn(
		gathering->diagnostics, 1, "%s%s has no samples within %s", gathering->first_empty,
		text_string(&others),
		!request->times ? "--cpu"
		: request->cpus
			? "--time and --cpu"
			: "--time, which applies to each file; a range such as 10%-90% suits them all");
}

static struct error *check_sides(const struct gathering *gathering, const struct input_list *inputs,
				 struct arena *arena)
{
	uint32_t side = 0;

	vector_each(input, &gathering->inputs)
		side += input->side == side;
	if (side > vector_last(inputs).side)
		return NULL;
	return error_new("--where leaves no samples of %s to compare",
			 input_list_title(inputs, side, arena));
}

struct error *compare_load_inputs(struct invocation *invocation, const struct input_options *input,
				  const struct input_list *inputs,
				  const struct comparison_options *options, struct request *request,
				  struct comparison *comparison)
{
	*comparison = (struct comparison){ 0 };
	request_event(request, options->event);
	request->symbols = true;
	request->lines |= !options->matching.is_exact;
	if (options->splits_runs)
		request_label(request, "run");

	AUTO(request_fini) struct request base_request = *request;

	base_request.labels = (struct string_vector){ 0 };
	vector_each(label, &request->labels)
		if (!options->skips_base_times || strcmp(*label, "time") != 0)
			request_label(&base_request, *label);

	struct gathering gathering = { request, options, .diagnostics = &invocation->diagnostics };
	AUTO(reading_fini)
	struct reading reading = {
		.invocation = invocation,
		.options = input,
		.inputs = inputs,
		.request = request,
		.base_request = &base_request,
		.allows_repeats = options->splits_runs,	 // which are then counted once
		.take = gather,
		.context = &gathering,
	};
	struct error *error = input_prepare(invocation, input) ?: reading_run(&reading);

	warn_of_empty(&gathering);
	error = error ?: check_sides(&gathering, inputs, &invocation->arena);
	error = error
			?: comparison_init(comparison, gathering.inputs.items,
					   gathering.inputs.count, options,
					   &invocation->diagnostics);
	if (!error)
		reading_declare_keys(&reading, &comparison->profile);
	vector_each(one, &gathering.inputs)
		profile_fini(&one->profile);
	vector_fini(&gathering.inputs);
	return error;
}

struct error *compare_load(struct invocation *invocation, const struct input_options *input,
			   const struct string_vector *sides, size_t side_count,
			   const struct comparison_options *options, struct request *request,
			   struct comparison *comparison)
{
	AUTO_VECTOR struct input_list inputs = { 0 };
	struct error *error = NULL;

	*comparison = (struct comparison){ 0 };
	for (uint32_t side = 0; side < side_count; side++)
		error = error ?: input_list_add(&inputs, invocation, &sides[side], side);
	return error
		       ?: compare_load_inputs(invocation, input, &inputs, options, request,
					      comparison);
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
