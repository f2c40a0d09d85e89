#include "util/fdo/feedback.h"

enum {
	// With fewer, chance decides which of a function's lines seem hot.
	ENOUGH_SAMPLES = 1000,
	ENOUGH_RANGES = 10000,
	// Processors repeat or drop a record now and then.
	USUAL_IMPOSSIBLE_PERCENT = 5,
};

static uint64_t offset_of(const struct program *program, const struct profile *profile,
			  uint64_t frame)
{
	return frame != LABEL_ABSENT && program->has_dso[profile->frames.items[frame].dso.n]
		       ? profile->frames.items[frame].offset
		       : OFFSET_OUTSIDE;
}

/** The address 0, where a range of a trace begins with no branch. */
static bool is_nowhere(const struct profile *profile, uint64_t frame)
{
	return frame != LABEL_ABSENT && !profile->frames.items[frame].dso.n &&
	       !profile->frames.items[frame].offset;
}

static void count_samples(const struct program *program, const struct subject *subject,
			  uint32_t event, struct code_counts *counts)
{
	vector_each(entry, &subject->selection.entries) {
		uint64_t offset = offset_of(program, &subject->profile, entry->leaf.n);

		if (entry->event == event && offset != OFFSET_OUTSIDE)
			*u64_map_at(&counts->samples, offset) += entry->weight.samples;
	}
}

static void count_branches(const struct program *program, const struct subject *subject,
			   uint32_t event, struct code_counts *counts)
{
	const struct profile *profile = &subject->profile;
	ptrdiff_t source = profile_find_label(profile, "branch_from");
	ptrdiff_t next = profile_find_label(profile, "branch_next");
	ptrdiff_t miss = profile_find_label(profile, "mispredict");

	vector_each(entry, &subject->selection.entries) {
		uint64_t from =
			offset_of(program, profile, profile_label(profile, entry->labels, source));
		uint64_t end =
			offset_of(program, profile, profile_label(profile, entry->labels, next));
		uint64_t to = offset_of(program, profile, entry->leaf.n);
		uint64_t count = entry->event == event ? entry->weight.samples : 0;
		bool was_missed = profile_label(profile, entry->labels, miss) == 1;

		if (count && (from != OFFSET_OUTSIDE || to != OFFSET_OUTSIDE) &&
		    !is_nowhere(profile, profile_label(profile, entry->labels, source)))
			code_edges_add(&counts->branches,
				       (struct code_edge){ from, to, count, was_missed * count });
		if (count && to != OFFSET_OUTSIDE && end != OFFSET_OUTSIDE)
			code_edges_add(&counts->ranges, (struct code_edge){ to, end, count, 0 });
	}
}

/** A recording of another build under another name would otherwise go unnoticed. */
static void warn_of_idle_runs(const struct program *program, const struct subject *subject)
{
	const struct profile *profile = &subject->profile;
	ptrdiff_t run = profile_find_label(profile, "run");
	AUTO(u64_map_fini) struct u64_map is_used = { 0 };
	uint64_t idle = 0;

	vector_each(entry, &subject->selection.entries)
		*u64_map_at(&is_used, profile_label(profile, entry->labels, run)) |=
			offset_of(program, profile, entry->leaf.n) != OFFSET_OUTSIDE;
	vector_each(pair, &is_used)
		idle += !pair->value;
	if (idle)
		WARN(subject->diagnostics, "binary-not-recorded", 1, .subjects = { program->name },
		     .count = idle, .total = is_used.count);
}

static struct error *judge(const struct feedback *feedback)
{
	const struct code_flow *flow = &feedback->flow;
	const char *name = feedback->program.name;
	uint64_t enough = flow->is_from_branches ? ENOUGH_RANGES : ENOUGH_SAMPLES;

	if (!flow->total)
		return error_new(
			"the branches in %s give no ranges, which need every taken branch; "
			"record with 'perf record -j any,u', or give --no-branch-stack",
			name);
	if (!elf_file_has_symtab(feedback->program.image->files.symbols) ||
	    flow->unnamed > flow->total / 2)
		return error_new(
			"%s is stripped of its symbols; name the same build from before 'strip' with --binary, or its debug file's folder with --debug-dir",
			name);
	if (flow->impossible > flow->total / 2)
		return error_new(
			"most ranges between branches do not fit the code of %s; if it is the build that ran, give --no-branch-stack",
			name);
	if (flow->impossible * 100 > flow->total * USUAL_IMPOSSIBLE_PERCENT)
		WARN(feedback->diagnostics, "impossible-ranges",
		     (double)flow->impossible / (double)flow->total, .subjects = { name });
	if (flow->total < enough)
		WARN(feedback->diagnostics, "thin-profile", 1, .count = flow->total,
		     .total = enough,
		     .subjects = { name, flow->is_from_branches ? "ranges between branches"
								: "samples" });
	return NULL;
}

/** Where only calls or the like were recorded, other branches lie between them. */
static bool has_all_branches(const struct answer *answer)
{
	const struct recording *recording = answer->first->replay.recording;

	if (!recording)
		return answer->traits.prefers_branches;
	vector_each(event, &recording->events)
		if (event->sample_records && attr_has_all_branches(&event->attr))
			return true;
	return false;
}

static struct error *read_profile(struct query *query, struct answer *answer,
				  const struct feedback_options *options)
{
	struct error *error = query_open(query, false, answer);

	if (error)
		return error;
	query->needs.by_branch =
		options->needs_branches || (!options->refuses_branches && has_all_branches(answer));
	request_label(&query->needs, "run");
	if (query->needs.by_branch) {
		request_label(&query->needs, "branch_from");
		request_label(&query->needs, "branch_next");
		request_label(&query->needs, "mispredict");
	}
	error = query_profile(query, answer);
	if (!error && answer->profile->counts_branches && !query->needs.by_branch)
		return error_new("%s holds branches without their order; give the recording",
				 answer->subject.title);
	return error;
}

struct error *feedback_read(struct feedback *feedback, struct query *query, struct answer *answer,
			    const struct feedback_options *options)
{
	const struct subject *subject = &answer->subject;
	AUTO(code_counts_fini) struct code_counts counts = { 0 };
	struct error *error = read_profile(query, answer, options);

	if (error)
		return error;

	uint32_t event = subject_only_event(subject);

	error = program_open(&feedback->program, options->binary, answer, event);
	if (error)
		return error;
	feedback->options = options;
	feedback->diagnostics = subject->diagnostics;
	feedback->event = subject->profile.events.items[event].name;
	warn_of_idle_runs(&feedback->program, subject);
	(query->needs.by_branch ? count_branches : count_samples)(&feedback->program, subject,
								  event, &counts);
	return code_flow_init(&feedback->flow, feedback->program.image, &counts) ?: judge(feedback);
}

void feedback_fini(struct feedback *feedback)
{
	code_flow_fini(&feedback->flow);
	program_fini(&feedback->program);
}
