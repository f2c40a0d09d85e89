/** The inputs of a query with one side become one profile. */
#include "util/profile/identity.h"
#include "util/profile/merge.h"
#include "util/profile/units.h"
#include "util/query/reading.h"
#include "util/replay/trace_labels.h"

struct merging {
	struct answer *answer;
	bool keeps_open;
	const char *first_name;	 // of the first input that was merged; or NULL
};

/** Merging forgets where each DSO came from, so this notes the images beforehand. */
static void note_images(struct answer *answer, struct profile *profile, const struct source *source)
{
	const struct profile *part = &source->profile;

	for (size_t i = 1; i < part->functions.count; i++) {
		struct function function = part->functions.items[i];
		struct profile_dso dso = part->dsos.items[function.dso.n];
		struct image *image = dso.origin ? replay_image(&source->replay, dso.origin) : NULL;

		dso.origin = NULL;
		function.dso = profile_add_dso(profile, dso);
		function.input = profile->merge_count;

		function_id id = profile_add_function(profile, function);

		vector_resize(&answer->images, profile->functions.count);
		answer->images.items[id.n] = answer->images.items[id.n] ?: image;
	}
}

static struct error *take_only_input(void *context, struct source *source, UNUSED bool is_left_out)
{
	struct merging *merging = context;

	profile_fini(&merging->answer->subject.profile);
	merging->answer->subject.profile = source->profile;
	profile_init(&source->profile);
	vector_push(&merging->answer->kept, source);
	return NULL;
}

static struct error *merge_input(void *context, struct source *source, bool is_left_out)
{
	struct merging *merging = context;
	struct answer *answer = merging->answer;
	struct profile *profile = &merging->answer->subject.profile, *part = &source->profile;
	// Even a profile of no samples needs events, so the last input is merged if none was.
	bool is_wanted = !is_left_out || (!merging->first_name &&
					  source->input.path == vector_last(&answer->inputs).path);
	struct error *error = NULL;

	if (is_wanted && merging->first_name && part->counts_branches != profile->counts_branches) {
		error = error_new(
			"%s and %s: a profile of branches cannot be merged with one of samples",
			merging->first_name, source->name);
	} else if (is_wanted) {
		error = units_reconcile(profile, merging->first_name, part, source->name);
		if (merging->keeps_open)
			note_images(answer, profile, source);
		profile->prefers_branches =
			merging->first_name ? profile->prefers_branches && part->prefers_branches
					    : part->prefers_branches;
		merge_profile(profile, part);
		merging->first_name = merging->first_name ?: source->name;
	}
	if (merging->keeps_open) {
		profile_fini(part);
		profile_init(part);
		vector_push(&answer->kept, source);
	} else {
		source_free(source);
	}
	return error;
}

/** The first input chose the default key, before the others were known. */
static void warn_of_untraced(const struct answer *answer, const struct request *request,
			     const struct profile *profile)
{
	if (!answer->traits.keys.is_all_tracepoints || request->is_for_storage ||
	    !request_has_label(request, TRACE_LABEL))
		return;
	vector_each(entry, &profile->entries) {
		const struct profile_event *event = &profile->events.items[entry->event];

		if (!event->is_tracepoint) {
			WARN(answer->query->diagnostics, "inapplicable-key", 1,
			     .subjects = { event->name });
			return;
		}
	}
}

struct error *reading_merge(struct answer *answer, const struct request *request)
{
	struct profile *profile = &answer->subject.profile;
	bool is_alone = answer->inputs.count == 1;
	struct merging merging = { answer, .keeps_open = answer->inputs.count <=
							 answer->query->most_kept_open };
	struct reading reading = { answer,
				   request,
				   request,
				   .keeps_open = is_alone || merging.keeps_open,
				   .take = is_alone ? take_only_input : merge_input,
				   .context = &merging };
	struct error *error = reading_run(&reading);

	reading_finish(&reading, error ? NULL : profile);
	if (error) {
		answer->only = NULL;
		answer->replay.recording = NULL;
	}
	if (is_alone || error)
		return error;
	identity_share_symbols(profile);
	profile_seal(profile);
	warn_of_untraced(answer, request, profile);
	answer->traits.has_stacks = false;
	vector_each(event, &profile->events)
		answer->traits.has_stacks |= event->has_stacks;
	return NULL;
}
