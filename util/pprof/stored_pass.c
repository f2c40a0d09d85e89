#include "util/pprof/stored_pass.h"

#include <inttypes.h>

#include "util/pprof/pprof_events.h"
#include "util/profile/window.h"
#include "util/replay/run_name.h"

struct pass {
	const struct pprof_file *file;
	const struct request *request;
	struct profile *profile;
	struct pprof_frames frames;
	struct stored_labels labels;
	struct window window;
	const struct pprof_event *off_cpu;  // the only one to read; or NULL for all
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
	return error_new("%s: %s is a pprof profile whose samples have no %s; %s", option,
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
				     "use the recording, or export it with --keep weight");
	if (request->times)
		error = window_parse_times(&pass->window, request->times, pass->span_ns.first,
					   pass->span_ns.last);
	if (!error && request->cpus)
		error = window_parse_cpus(&pass->window, request->cpus);
	return error;
}

static struct error *add_sample(void *context, const Pprof__Sample *sample)
{
	struct pass *pass = context;
	struct stored_facts facts = stored_labels_facts(&pass->labels, sample);

	if (!intervals_touch(&pass->window.times_ns, facts.time_ns, facts.time_ns) ||
	    !intervals_touch(&pass->window.cpus, facts.cpu, facts.cpu))
		return NULL;

	// In the order of tally_add().
	struct entry entry = { .leaf = pprof_frames_leaf(&pass->frames, sample) };
	struct error *error = stored_labels_add(&pass->labels, sample, &entry.labels);

	if (error)
		return error;
	if (pass->request->stacks) {
		entry.stack = pprof_frames_stack(&pass->frames, sample);
		entry.is_partial = facts.is_partial;
	}
	vector_each(event, &pass->file->events) {
		if (pass->off_cpu && event != pass->off_cpu)
			continue;
		entry.event = pass->off_cpu ? 0 : event - pass->file->events.items;
		entry.weight = pprof_event_weight(event, sample->values);
		if (pass->request->by_weight)
			entry.weight.period = entry.weight.samples *
					      (facts.weight == LABEL_ABSENT ? 1 : facts.weight ?: 1);
		if (entry.weight.samples)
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

static struct error *add_off_cpu_event(struct pass *pass)
{
	vector_each(stored, &pass->file->events)
		if (!strcmp(stored->event.name, OFF_CPU_EVENT) ||
		    (!pass->off_cpu && !strcmp(stored->event.name, OFF_CPU_BPF_EVENT)))
			pass->off_cpu = stored;
	if (!pass->off_cpu)
		return error_new(
			"--off-cpu: %s is a pprof profile without off-CPU time; use the recording, or export it with --off-cpu",
			pass->file->path);
	profile_add_event(pass->profile,
			  (struct profile_event){ .name = OFF_CPU_EVENT,
						  .unit = "nanoseconds",
						  .lost_samples = pass->off_cpu->event.lost_samples,
						  .has_stacks = pass->off_cpu->event.has_stacks });
	return NULL;
}

static struct error *add_events(struct pass *pass)
{
	if (pass->request->off_cpu)
		return add_off_cpu_event(pass);
	vector_each(event, &pass->file->events)
		profile_add_event(pass->profile, event->event);
	return NULL;
}

struct error *stored_pass_run(const struct pprof_file *file, const struct request *request,
			      struct diagnostics *diagnostics, struct profile *profile,
			      struct label_survey *survey)
{
	const Pprof__Details *details = file->head->details;
	struct pass pass = { file, request, profile, .span_ns = { UINT64_MAX, 0 } };
	struct error *error = add_events(&pass);

	if (error)
		return error;
	if (details) {
		profile->lost_records = details->lost_records;
		profile->is_incomplete = details->is_incomplete;
		profile->counts_branches = details->counts_branches;
	}
	if (request->by_branch && !profile->counts_branches)
		return error_new(
			"%s is a pprof profile without branches; use the recording, or export it with --keep symbol_from,symbol_to,cycles",
			file->path);
	pprof_frames_init(&pass.frames, file, profile);
	pass.frames.with_symbols = request->symbols || request->lines;
	pass.frames.with_lines = request->lines;
	stored_labels_init(&pass.labels, &pass.frames, request, survey);
	diagnostics_begin_stage(diagnostics, "reading the profile", 0);
	error = prepare(&pass) ?: pprof_file_each_sample(file, add_sample, &pass);
	if (!error)
		warn_of_marks(&pass, diagnostics);
	if (!interner_count(&survey->runs))
		interner_add_string(&survey->runs, run_name_of_bytes(&file->bytes).text);
	profile_seal(profile);
	window_fini(&pass.window);
	stored_labels_fini(&pass.labels);
	pprof_frames_fini(&pass.frames);
	return error;
}
