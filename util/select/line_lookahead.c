#include "util/select/line_lookahead.h"

#include "util/aggregate/sample_pass.h"

struct line_lookahead {
	const struct replay *replay;
	const struct filter *filter;
	bool with_stacks;

	pthread_mutex_t lock;
	struct profile profile;	 // for its frames
	bool has_profile;
};

struct line_lookahead *line_lookahead_new(const struct replay *replay, const struct filter *filter,
					  bool with_stacks)
{
	struct line_lookahead *lookahead = xcalloc(1, sizeof(*lookahead));

	*lookahead = (struct line_lookahead){ replay, filter, with_stacks,
					      .lock = PTHREAD_MUTEX_INITIALIZER };
	return lookahead;
}

void line_lookahead_free(struct line_lookahead *lookahead)
{
	if (lookahead->has_profile)
		profile_fini(&lookahead->profile);
	pthread_mutex_destroy(&lookahead->lock);
	free(lookahead);
}

/** Whatever is wrong with the recording, the pass that shows the samples will say so. */
static void read_frames(struct line_lookahead *lookahead)
{
	AUTO(diagnostics_fini) struct diagnostics unheard;
	AUTO(stack_ends_fini) struct stack_ends ends = { 0 };
	AUTO(request_fini) struct request filtered = { 0 };
	struct replay replay = *lookahead->replay;

	filter_request(lookahead->filter, &filtered);

	struct request request = { .stacks = lookahead->with_stacks,
				   .times = filtered.times,
				   .cpus = filtered.cpus };

	diagnostics_init(&unheard);
	replay.diagnostics = &unheard;
	profile_init(&lookahead->profile);
	lookahead->has_profile = true;
	error_free(
		sample_pass_read(&replay, &request, sample_pass_tally, &lookahead->profile, &ends));
}

void line_lookahead_prepare(struct line_lookahead *lookahead, const struct dso *dso,
			    struct image *image, uint64_t offset)
{
	if (!image_lines_need_sweep(image, offset))
		return;
	pthread_mutex_lock(&lookahead->lock);
	if (image_lines_need_sweep(image, offset)) {
		const struct profile *profile = &lookahead->profile;
		AUTO_VECTOR struct u64_vector offsets = { 0 };

		if (!lookahead->has_profile)
			read_frames(lookahead);
		vector_push(&offsets, offset);
		vector_each(frame, &profile->frames)
			if (profile->dsos.items[frame->dso.n].origin == dso)
				vector_push(&offsets, frame->offset);
		image_prepare_lines(image, &offsets);
	}
	pthread_mutex_unlock(&lookahead->lock);
}
