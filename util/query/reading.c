#include "util/query/reading.h"

#include <sys/stat.h>

#include "util/base/warning_digest.h"
#include "util/query/repeats.h"
#include "util/replay/label_sources.h"
#include "util/system/parallel.h"
#include "util/system/resources.h"

enum {
	FOLDER_SIZE = 1 << 30,	// a guess; only a busy machine is recorded with --threads
};

struct lane {
	struct source *source;
	struct error *error;
};

struct crew {
	struct reading *reading;
	struct answer *answer;
	const struct label_filter *filter;
	struct u64_vector sizes;  // of the inputs; 0 for a stream
	unsigned lane_count;
	struct lane *lanes;

	// Changed only in turn:
	struct label_counts counts;
	struct warning_digest digest;
	struct repeats repeats;
	struct error *error;
};

static uint64_t size_of(const char *path)
{
	struct stat status;

	if (!strcmp(path, "-") || stat(path, &status))
		return 0;
	return S_ISDIR(status.st_mode) ? FOLDER_SIZE : S_ISREG(status.st_mode) ? status.st_size : 0;
}

/** The input's share, by size, among those that will be open with it. */
static unsigned jobs_for(const struct crew *crew, size_t number)
{
	const uint64_t *sizes = crew->sizes.items;
	size_t first = min_u64(number, crew->sizes.count - crew->lane_count);
	double together = 0;

	if (!sizes[number])
		return crew->answer->subject.jobs;
	for (size_t i = first; i < first + crew->lane_count; i++)
		together += (double)sizes[i];
	return max_u64(
		(uint64_t)(crew->answer->subject.jobs * (double)sizes[number] / together + 0.75),
		1);
}

static const struct request *request_for(const struct crew *crew, const struct input *input)
{
	return input->side ? crew->reading->request : crew->reading->base_request;
}

struct source_options reading_options(const struct answer *answer, bool wants_symbols)
{
	return (struct source_options){ { answer->symbols, answer->subject.jobs,
					  .takes_pprof = true, .wants_symbols = wants_symbols,
					  .raw_stacks = answer->query->raw_stacks,
					  .itrace = answer->query->itrace } };
}

static void read_input(struct crew *crew, struct lane *lane, size_t number)
{
	struct answer *answer = crew->answer;
	const struct input *input = &answer->inputs.items[number];
	const struct request *request = request_for(crew, input);
	struct source_options how = reading_options(answer, request->symbols);

	how.replay.jobs = jobs_for(crew, number);
	if (!number && answer->first) {
		lane->source = answer->first;
		lane->source->replay.jobs = how.replay.jobs;
		answer->first = NULL;
	} else {
		lane->source = source_new(*input, NULL);
		lane->error = source_open(lane->source, &how);
	}
	lane->error = lane->error ?: lane->source->kind->read(lane->source, request);
	// A stored profile may have to be read again, without what it repeats.
	if (!crew->reading->keeps_open && lane->source->kind != &pprof_source)
		source_close(lane->source);
}

static void read_ahead(void *context, unsigned worker, size_t number)
{
	struct crew *crew = context;

	// Reading a pipe uses it up and can block, so that waits until the inputs before it are
	// good.
	if (crew->sizes.items[number])
		read_input(crew, &crew->lanes[worker], number);
}

static void apply_label(struct new_label label, struct source *source)
{
	if (new_label_apply(label, &source->profile))
		WARN(source->diagnostics, "replaced-label", 1, .input = source->name,
		     .subjects = { label.key });
}

/** The filter sees the labels of a list, which describe the input, but not those for the output. */
static struct error *label_and_filter(struct crew *crew, struct source *source)
{
	const struct request *request = request_for(crew, &source->input);
	const struct new_labels *own = &source->input.labels;
	const struct new_labels *common = &crew->answer->query->labels;
	struct interner *keys = &crew->reading->keys;

	vector_each(label, own) {
		interner_add_string(keys, label->key);
		if (request->is_for_storage || request_has_label(request, label->key))
			apply_label(*label, source);
	}
	vector_each(key, &source->survey.keys.table)
		interner_add_string(keys, key->bytes);
	label_filter_apply(crew->filter, &crew->counts, &source->profile);
	vector_each(label, common)
		if (!new_labels_have(own, label->key))
			apply_label(*label, source);
	if (source->profile.labels.count > PPROF_MAX_LABELS)
		return error_new("%s would have %zu labels, and a profile holds at most %d",
				 source->name, source->profile.labels.count, PPROF_MAX_LABELS);
	return NULL;
}

/** Then nothing that it lost or lacks bears on the result. */
static bool is_excluded_by_list(const struct crew *crew, const struct input *input)
{
	vector_each(label, &input->labels)
		if (label_filter_excludes(crew->filter, label->key, label->value))
			return true;
	return false;
}

static bool hand_on(void *context, unsigned worker, size_t number)
{
	struct crew *crew = context;
	struct reading *reading = crew->reading;
	struct lane *lane = &crew->lanes[worker];

	if (!lane->source)
		read_input(crew, lane, number);

	struct source *source = lane->source;
	bool had_samples = source->profile.entries.count, is_repeat = false;
	bool is_excluded = is_excluded_by_list(crew, &source->input);

	if (!lane->error && !reading->allows_repeats && !is_excluded)
		lane->error = repeats_remove(&crew->repeats, source,
					     request_for(crew, &source->input), &is_repeat);
	if (is_repeat)
		source->profile.entries.count = 0;
	if (!reading->keeps_open)
		source_close(source);
	crew->error = error_blame(ERROR_INPUT, lane->error ?: label_and_filter(crew, source));
	*lane = (struct lane){ 0 };
	// There will be no result for the earlier warnings to qualify.
	if (crew->error)
		warning_digest_fini(&crew->digest);
	warning_digest_add(&crew->digest, &source->own_diagnostics,
			   crew->error || !(is_excluded || is_repeat));
	if (crew->error) {
		source_free(source);
		return false;
	}
	crew->error = reading->take(reading->context, source,
				    had_samples && !source->profile.entries.count);
	diagnostics_advance(crew->answer->query->diagnostics, 1);
	return !crew->error;
}

static void crew_fini(struct crew *crew)
{
	for (struct lane *lane = crew->lanes; lane < crew->lanes + crew->lane_count; lane++) {
		source_free(lane->source);
		error_free(lane->error);
	}
	free(crew->lanes);
	vector_fini(&crew->sizes);
	label_counts_fini(&crew->counts);
	warning_digest_fini(&crew->digest);
	repeats_fini(&crew->repeats);
}

struct error *reading_run(struct reading *reading)
{
	struct answer *answer = reading->answer;
	struct diagnostics *diagnostics = answer->query->diagnostics;
	size_t count = answer->inputs.count;
	AUTO(crew_fini)
	struct crew crew = { reading, answer, .filter = &answer->query->filter.labels };

	vector_each(input, &answer->inputs)
		vector_push(&crew.sizes, size_of(input->path));
	crew.lane_count =
		min_u64(min_u64(answer->subject.jobs, count), resources_spare_descriptors() ?: 1);
	crew.lanes = xcalloc(crew.lane_count, sizeof(*crew.lanes));
	diagnostics_begin_stage(diagnostics, "reading the inputs", count);
	parallel_in_order(crew.lane_count, count, read_ahead, hand_on, &crew);
	warning_digest_tell(&crew.digest, diagnostics);
	if (crew.error)
		return crew.error;
	repeats_warn(&crew.repeats, diagnostics);
	return label_filter_conclude(crew.filter, &crew.counts, &reading->keys, diagnostics);
}

void reading_finish(struct reading *reading, struct profile *profile)
{
	vector_each(key, &reading->keys.table)
		if (profile && !reading->request->is_for_storage && !label_source_find(key->bytes))
			profile_add_label(profile, (struct label){ key->bytes, LABEL_STRING });
	interner_fini(&reading->keys);
	reading->answer->profile = profile;
}
