#include "util/pprof/stored_pass.h"

#include <inttypes.h>

#include "util/pprof/doubts.h"
#include "util/pprof/pprof_events.h"
#include "util/profile/timeline.h"
#include "util/profile/window.h"

struct pass {
	const struct pprof_file *file;
	const struct request *request;
	struct profile *profile;
	struct pprof_frames frames;
	struct stored_labels labels;
	struct timeline_writer timeline;
	struct window window;
	struct u32_vector events;  // for each of the profile's, its position in the file
	struct interval span_ns;
	bool has_times, has_cpus, has_weights;
};

static struct error *survey_sample(void *context, const Pprof__Sample *sample)
{
	struct pass *pass = context;
	struct stored_facts facts = stored_labels_facts(&pass->labels, sample);

	pass->has_cpus |= facts.cpu != LABEL_ABSENT;
	pass->has_weights |= facts.weight != LABEL_ABSENT;
	if (facts.time_ns != LABEL_ABSENT) {
		pass->has_times = true;
		pass->span_ns.first = min_u64(pass->span_ns.first, facts.time_ns);
		pass->span_ns.last = max_u64(pass->span_ns.last, facts.time_ns);
	}
	return NULL;
}

static struct error *cannot_answer(const struct pass *pass, const char *option, const char *label,
				   const char *cure)
{
	return error_new("%s: %s is a stored profile whose samples have no %s; %s", option,
			 pass->file->path, label, cure);
}

/** Sets the window, and refuses the options that would count the wrong samples for lack of a label.
 */
static struct error *prepare(struct pass *pass)
{
	const struct request *request = pass->request;

	if (request->on_off.on || request->on_off.off)
		return cannot_answer(pass, request->on_off.on ? "--switch-on" : "--switch-off",
				     "order of events", "use the recording");
	if (!request->times && !request->cpus && !request->by_weight)
		return NULL;

	struct error *error = pprof_file_each_sample(pass->file, survey_sample, pass);

	if (error)
		return error;
	if (request->times && !pass->has_times)
		return cannot_answer(pass, "--time", "time",
				     "use the recording, or export it with --keep time");
	if (request->cpus && !pass->has_cpus)
		return cannot_answer(pass, "--cpu", "cpu",
				     "record with 'perf record --sample-cpu'");
	if (request->by_weight && !pass->has_weights)
		return cannot_answer(pass, "--mem-mode", "weight",
				     "if the recording has them, use that, or export it again");
	if (request->times)
		error = window_parse_times(&pass->window, request->times, pass->span_ns.first,
					   pass->span_ns.last);
	if (!error && request->times) {
		uint64_t first_ns;

		pass->profile->duration_ns =
			window_duration(&pass->window, pass->span_ns, &first_ns);
		if (pass->profile->start_ns)
			pass->profile->start_ns += first_ns - pass->span_ns.first;
	}
	if (!error && request->cpus)
		error = window_parse_cpus(&pass->window, request->cpus);
	return error;
}

/** Notes a sample's share of its run, and returns whether it is to be read. */
static bool survey_part(struct pass *pass, const Pprof__Sample *sample,
			const struct stored_facts *facts, struct entry entry)
{
	struct label_survey *survey = pass->labels.survey;
	uint64_t whole = run_part_id(facts->run_hash, &pass->profile->events.items[entry.event]);
	struct run_part own = { .id = hash_pair(whole, facts->tid), .parent = whole };

	if (u64_map_get(&survey->skipped, whole, false) ||
	    u64_map_get(&survey->skipped, own.id, false))
		return false;
	weight_add(&run_parts_upsert(&survey->parts, &(struct run_part){ .id = whole })->weight,
		   entry.weight);

	struct run_part *part = run_parts_upsert(&survey->parts, &own);

	weight_add(&part->weight, entry.weight);
	// Only the place in a page is the same in all versions of the conventions.
	if (sample->n_locations)
		part->checksum +=
			entry.weight.samples *
			hash_u64(pass->file->head->locations[sample->locations[0]]->address % 4096);
	return true;
}

static struct error *describe(struct pass *pass, const Pprof__Sample *sample, bool is_partial,
			      struct entry *entry)
{
	// In the order of tally_add().
	entry->leaf = pprof_frames_leaf(&pass->frames, sample);

	struct error *error = stored_labels_read(&pass->labels, sample);

	if (!pass->timeline.timeline)  // which makes the set itself
		entry->labels = profile_add_label_set(pass->profile, pass->labels.values.items);
	if (!error && pass->request->stacks) {
		entry->stack = pprof_frames_stack(&pass->frames, sample);
		entry->is_partial = is_partial;
	}
	return error;
}

static struct error *add_sample(void *context, const Pprof__Sample *sample)
{
	struct pass *pass = context;
	struct stored_facts facts = stored_labels_facts(&pass->labels, sample);
	bool is_described = false;

	if (!intervals_touch(&pass->window.times_ns, facts.time_ns, facts.time_ns) ||
	    !intervals_touch(&pass->window.cpus, facts.cpu, facts.cpu))
		return NULL;
	for (struct entry entry = { 0 }; entry.event < pass->events.count; entry.event++) {
		entry.weight = pprof_event_weight(
			&pass->file->events.items[pass->events.items[entry.event]], sample->values);
		if (pass->request->by_weight)
			entry.weight.period = entry.weight.samples *
					      (facts.weight == LABEL_ABSENT ? 1 : facts.weight ?: 1);
		if (!entry.weight.samples || !survey_part(pass, sample, &facts, entry))
			continue;

		struct error *error =
			is_described ? NULL : describe(pass, sample, facts.is_partial, &entry);

		if (error)
			return error;
		is_described = true;
		if (pass->timeline.timeline)
			timeline_add(&pass->timeline, pass->profile,
				     (uint64_t)entry.stack.n << 32 | entry.leaf.n,
				     pass->labels.values.items, &entry);
		profile_add_entry(pass->profile, entry);
	}
	return NULL;
}

/** Says again what was said of the recording. */
static void warn_of_marks(const struct pass *pass, struct diagnostics *diagnostics)
{
	const struct profile *profile = pass->profile;
	const char *path = pass->file->path;
	uint64_t lost = profile_lost(profile);
	double samples = 0, partial = 0;

	vector_each(entry, &profile->entries) {
		samples += (double)entry->weight.samples;
		partial += entry->is_partial ? (double)entry->weight.samples : 0;
	}
	if (profile->is_incomplete)
		WARN(diagnostics, "incomplete/stored", 1, .input = path);
	if (lost)
		WARN(diagnostics, "lost-samples/stored", (double)lost / ((double)lost + samples),
		     .input = path, .count = lost);
	if (partial * 100 > samples)
		WARN(diagnostics, "partial-stacks/stored", partial / samples, .input = path);
	if (profile->counts_branches && !pass->request->by_branch && !pass->request->is_for_storage)
		WARN(diagnostics, "counts-branches", 1, .input = path);
	if (profile->entries.count)
		stored_labels_warn(&pass->labels, diagnostics);
	else if (!pass->request->times && !pass->request->cpus)
		WARN(diagnostics, "no-samples/stored", 1, .input = path);
}

static void add_wall_event(struct pass *pass, const char *name)
{
	const struct pprof_event *found = NULL;

	vector_each(stored, &pass->file->events)
		if (!strcmp(stored->event.name, name) ||
		    (!found && pass->request->wall == WALL_OFF_CPU &&
		     !strcmp(stored->event.name, OFF_CPU_BPF_EVENT)))
			found = stored;
	if (!found)
		return;
	profile_add_event(pass->profile,
			  (struct profile_event){ name, "nanoseconds", pass->events.count,
						  .lost_samples = found->event.lost_samples,
						  .has_stacks = found->event.has_stacks });
	vector_push(&pass->events, found - pass->file->events.items);
}

static struct error *add_wall_events(struct pass *pass, enum wall_view view)
{
	if (pass->request->path_tid)
		return error_new("--path-to needs the recording, and %s is a stored profile",
				 pass->file->path);
	add_wall_event(pass, wall_view_event(view));
	if (!pass->events.count)
		return error_new(
			"%s is a stored profile without %s; use the recording, or export it with %s",
			pass->file->path, wall_view_subject(view), wall_view_option(view));
	if (view == WALL_ALL_AND_PATH)
		add_wall_event(pass, PATH_EVENT);
	return NULL;
}

static uint64_t lost_samples_of(const struct pprof_file *file, const char *name)
{
	vector_each(stored, &file->events)
		if (!stored->event.counts_branches && !strcmp(stored->event.name, name))
			return stored->event.lost_samples;
	return 0;
}

/** Of a file that has both samples and branches, only storage takes both. */
static struct error *add_events(struct pass *pass)
{
	const struct request *request = pass->request;
	struct profile *profile = pass->profile;
	bool takes_twins = request->by_branch && !profile->counts_branches;

	if (request->with_branches || (request->by_branch && request->by_weight))
		return error_new(
			"%s is a stored profile, which does not keep the order of branches; use the recording",
			pass->file->path);
	if (request->wall)
		return add_wall_events(pass, request->wall);
	for (uint32_t i = 0; i < pass->file->events.count; i++) {
		struct profile_event event = pass->file->events.items[i].event;
		uint32_t behind_leader = i - event.leader;

		if (event.counts_branches != takes_twins &&
		    (takes_twins || !request->is_for_storage || request->stores_only_asked))
			continue;
		if (takes_twins) {
			event.counts_branches = false;
			event.name += strlen(BRANCHES_MARK);
			event.lost_samples = lost_samples_of(pass->file, event.name);
		}
		event.unit = request->by_weight ? "count" : event.unit;
		event.leader = pass->events.count -
			       (behind_leader <= pass->events.count ? behind_leader : 0);
		vector_push(&pass->events, i);
		profile_add_event(profile, event);
	}
	profile->counts_branches |= takes_twins;
	profile->prefers_branches &= !takes_twins && !request->stores_only_asked;
	if (takes_twins && !pass->events.count)
		return error_new(
			"%s is a stored profile without branches; if the recording has them, use that, or export it again",
			pass->file->path);
	return NULL;
}

static void recall_doubts(const struct pass *pass, struct diagnostics *diagnostics)
{
	const Pprof__Details *details = pass->file->head->details;
	struct doubt_scope scope = { pass->frames.with_symbols, pass->request->stacks, false };

	vector_each(event, &pass->profile->events)
		scope.off_cpu |= is_wall_event(event->name);
	doubts_recall(details ? details->doubts : NULL, pass->file->path, scope, diagnostics);
}

struct error *stored_pass_run(const struct pprof_file *file, const struct request *request,
			      struct diagnostics *diagnostics, struct profile *profile,
			      struct label_survey *survey)
{
	const Pprof__Details *details = file->head->details;
	struct pass pass = { file, request, profile, .span_ns = { UINT64_MAX, 0 } };

	profile->start_ns = file->head->time_ns;
	profile->duration_ns = file->head->duration_ns;
	if (details) {
		profile->lost_records = details->lost_records;
		profile->is_incomplete = details->is_incomplete;
		profile->has_raw_stacks = !details->restores_callers;
		profile->counts_branches = details->counts_branches;
		profile->prefers_branches = details->prefers_branches;
	}

	struct error *error = add_events(&pass);

	if (error)
		return error;
	pprof_frames_init(&pass.frames, file, profile);
	pass.frames.with_symbols = request->symbols || request->lines;
	pass.frames.with_lines = request->lines;
	stored_labels_init(&pass.labels, &pass.frames, request, survey);
	timeline_writer_init(&pass.timeline, request->timeline,
			     timeline_new_seed(request->timeline), profile);
	diagnostics_begin_stage(diagnostics, "reading the profile", 0);
	error = prepare(&pass) ?: pprof_file_each_sample(file, add_sample, &pass);
	if (!error && !survey->skipped.count) {
		warn_of_marks(&pass, diagnostics);
		recall_doubts(&pass, diagnostics);
	}
	vector_fini(&pass.events);
	profile_seal(profile);
	timeline_writer_fini(&pass.timeline);
	window_fini(&pass.window);
	stored_labels_fini(&pass.labels);
	pprof_frames_fini(&pass.frames);
	return error;
}
