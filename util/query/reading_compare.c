/** The inputs of a query with several sides become the runs of a comparison. */
#include "util/compare/paired_runs.h"
#include "util/compare/run_pool.h"
#include "util/profile/merge.h"
#include "util/profile/units.h"
#include "util/query/reading.h"

struct gathering {
	const struct request *request;
	const struct comparison_options *options;
	struct diagnostics *diagnostics;
	VECTOR(struct comparison_input) inputs;
	struct run_pool pool;
	bool is_last_a_sum;  // and so not sealed
	size_t empty_count;  // of the inputs that --time or --cpu left no samples
	const char *first_empty;
};

static bool have_same_events(const struct profile *a, const struct profile *b, bool minds_stacks)
{
	bool are_same = a->events.count == b->events.count;

	for (size_t i = 0; are_same && i < a->events.count; i++)
		are_same = !strcmp(a->events.items[i].name, b->events.items[i].name) &&
			   (!minds_stacks ||
			    a->events.items[i].has_stacks == b->events.items[i].has_stacks);
	return are_same;
}

/** Inputs that bring no run of their own are summed as they come, which bounds the memory. */
static bool add_to_last(struct gathering *gathering, struct source *source)
{
	struct comparison_input *last =
		gathering->inputs.count ? &vector_last(&gathering->inputs) : NULL;

	if (!last || last->side != source->input.side ||
	    !have_same_events(&last->profile, &source->profile, gathering->options->splits_runs))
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

/** Whether the source has yet to be kept as an input. */
static bool stands_alone(struct gathering *gathering, struct source *source)
{
	struct comparison_input input = { source->profile, source->input.side,
					  source->input.name ?: source->input.path };
	enum pooling pooling = gathering->options->splits_runs
				       ? run_pool_add(&gathering->pool, &input)
				       : ALL_POOLED;

	source->profile = input.profile;
	return pooling == HAS_OWN_RUNS ||
	       (pooling == ALL_POOLED && !add_to_last(gathering, source));
}

static struct error *gather(void *context, struct source *source, bool is_left_out)
{
	struct gathering *gathering = context;
	struct error *error = NULL;

	paired_runs_keep_side(&source->profile, source->input.side);
	vector_each(earlier, &gathering->inputs)
		if (!error && !is_left_out)
			error = units_reconcile(&earlier->profile, earlier->name, &source->profile,
						source->name);
	if (!is_left_out && !source->profile.entries.count && !gathering->empty_count++)
		gathering->first_empty = source->input.path;
	if (!is_left_out && stands_alone(gathering, source)) {
		vector_push(&gathering->inputs,
			    (struct comparison_input){ source->profile, source->input.side,
						       source->input.name ?: source->input.path });
		gathering->is_last_a_sum = false;
		profile_init(&source->profile);
	}
	source_free(source);
	return error;
}

static void warn_of_empty(const struct gathering *gathering)
{
	const struct request *request = gathering->request;
	const char *options =
		!request->times ? "--cpu"
		: request->cpus
			? "--time and --cpu"
			: "--time, which applies to each file; a range such as 10%-90% suits them all";

	if (gathering->empty_count && (request->times || request->cpus))
		WARN(gathering->diagnostics, "empty-side", 1, .input = gathering->first_empty,
		     .count = gathering->empty_count - 1, .detail = options);
}

static struct error *check_sides(const struct gathering *gathering, const struct input_list *inputs,
				 struct arena *arena)
{
	uint32_t side = 0;

	vector_each(input, &gathering->inputs)
		side += input->side == side;
	if (side > vector_last(inputs).side)
		return NULL;
	return error_new("no samples of %s have those labels, so there is nothing to compare",
			 input_list_title(inputs, side, arena));
}

struct error *reading_compare(struct answer *answer, struct request *request)
{
	const struct query *query = answer->query;
	struct comparison_options options = query->comparison;

	options.event = query->filter.event;
	request->symbols = true;
	request->lines |= !options.matching.is_exact;
	if (options.splits_runs)
		request_label(request, "run");
	paired_runs_request(request, options.splits_runs);

	AUTO(request_fini) struct request base_request = *request;

	base_request.labels = (struct string_vector){ 0 };
	vector_each(label, &request->labels)
		if (!options.skips_base_times || strcmp(*label, "time") != 0)
			request_label(&base_request, *label);

	struct gathering gathering = { request, &options, .diagnostics = query->diagnostics,
				       .pool = { .most = options.most_runs,
						 .diagnostics = query->diagnostics } };
	// Runs that are split are counted once, however often they are given.
	struct reading reading = { answer,	   request,
				   &base_request,  .allows_repeats = options.splits_runs,
				   .take = gather, .context = &gathering };
	struct error *error = reading_run(&reading);

	warn_of_empty(&gathering);
	error = error ?: check_sides(&gathering, &answer->inputs, &answer->arena);
	error = error
			?: comparison_init(&answer->comparison, gathering.inputs.items,
					   gathering.inputs.count, &options, query->diagnostics);
	run_pool_finish(&gathering.pool, &answer->comparison);
	run_pool_fini(&gathering.pool);
	reading_finish(&reading, error ? NULL : &answer->comparison.profile);
	vector_each(one, &gathering.inputs)
		profile_fini(&one->profile);
	vector_fini(&gathering.inputs);
	return error;
}
