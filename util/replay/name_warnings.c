#include "util/replay/name_warnings.h"

#include "util/replay/faults.h"

#define TRIVIAL_SHARE 0.01

struct suspect {
	const char *name;
	struct diagnosis diagnosis;
	bool drops_inlines;
	uint64_t samples[FAULT_COUNT];	// within one fault, a sample is charged to one suspect
};

struct inquiry {
	const struct replay *replay;
	VECTOR(struct suspect) suspects;
	uint64_t total, unmapped;
	bool *is_named;			   // for each function of a profile
	bool counts_callers[FAULT_COUNT];  // so a sample may count for several faults
};

static struct inquiry inquiry_of(const struct replay *replay)
{
	return (struct inquiry){ .replay = replay };
}

static void inquiry_fini(struct inquiry *inquiry)
{
	vector_fini(&inquiry->suspects);
	free(inquiry->is_named);
}

static struct suspect *add_suspect(struct inquiry *inquiry, const struct dso *dso)
{
	struct suspect suspect = { .name = dso ? dso->name : "[unknown]" };

	if (dso) {
		const struct image *image = replay_image(inquiry->replay, dso);

		suspect.diagnosis = fault_diagnose(image);
		suspect.drops_inlines = !image->had_dwarf && go_table_drops_inlines(image->go);
	}
	vector_push(&inquiry->suspects, suspect);
	return &vector_last(&inquiry->suspects);
}

static int compare_suspects(const void *left, const void *right, void *context)
{
	const struct suspect *a = left, *b = right;
	enum fault fault = *(const enum fault *)context;

	return COMPARE(b->samples[fault], a->samples[fault]) ?: strcmp(a->name, b->name);
}

static void warn_of(struct inquiry *inquiry, enum fault fault)
{
	struct warning warning = { fault_text(fault)->name,
				   .input = inquiry->replay->recording->path,
				   .counts_callers = inquiry->counts_callers[fault] };
	AUTO(interner_fini) struct interner seen = { 0 };
	uint64_t samples = 0;

	vector_sort(&inquiry->suspects, compare_suspects, &fault);
	vector_each(suspect, &inquiry->suspects) {
		size_t before = interner_count(&seen);
		const struct diagnosis *diagnosis = &suspect->diagnosis;

		if (!suspect->samples[fault])
			break;
		samples += suspect->samples[fault];
		if (interner_add_string(&seen, suspect->name) != before)
			continue;
		if (before < WARNING_SUBJECTS)
			warning.subjects[before] = suspect->name;
		else
			warning.count++;
		if (!before && diagnosis->fault == fault)
			warning.detail = diagnosis->detail;
	}
	warning.share = (double)samples / (double)max_u64(inquiry->total, 1);
	if (warning.share >= TRIVIAL_SHARE ||
	    (samples && (fault == FAULT_OTHER_BUILD || fault == FAULT_CHANGED)))
		diagnostics_warn(inquiry->replay->diagnostics, &warning);
}

/** The warning that says why @recording lacks mappings; NULL if nothing shows that it does. */
static const char *loss_of_mappings(const struct recording *recording)
{
	vector_each(event, &recording->events)
		if (attr_has(&event->attr, ATTR_WRITE_BACKWARD))
			return "no-mappings";
	vector_each(word, &recording->features.command_line) {
		if (!strcmp(*word, "--"))
			break;
		if (starts_with(*word, "--switch-o"))
			return "no-mappings/earlier";
		if (starts_with(*word, "--synth"))
			return "no-mappings/unlisted";
	}
	return NULL;
}

static void warn(struct inquiry *inquiry)
{
	const struct recording *recording = inquiry->replay->recording;
	const char *loss = loss_of_mappings(recording);
	double share = (double)inquiry->unmapped / (double)max_u64(inquiry->total, 1);

	if (loss && share >= TRIVIAL_SHARE)
		diagnostics_warn(
			inquiry->replay->diagnostics,
			&(struct warning){ loss, .input = recording->path, .share = share });
	for (enum fault fault = FAULT_NONE + 1; fault < FAULT_COUNT; fault++)
		warn_of(inquiry, fault);
}

static enum fault fault_of_frame(const struct inquiry *inquiry, const struct frame *frame)
{
	enum fault fault = inquiry->suspects.items[frame->dso.n].diagnosis.fault;

	// Under kptr_restrict, perf cannot even record where the kernel is.
	if (!frame->dso.n && frame->cpumode == PERF_RECORD_MISC_KERNEL)
		return FAULT_KERNEL;
	return inquiry->is_named[frame->function.n] && !fault_is_doubt(fault) ? FAULT_NONE : fault;
}

/** Charges each sample that has @fault only in a caller to the innermost such caller. */
static void charge_callers(struct inquiry *inquiry, const struct profile *profile, enum fault fault)
{
	AUTO_FREE uint32_t *culprits = xcalloc(profile->stacks.count, sizeof(*culprits));

	for (size_t id = 1; id < profile->stacks.count; id++) {
		struct stack_node node = profile->stacks.items[id];
		const struct frame *frame = profile_frame(profile, node.frame);
		bool is_culprit = inquiry->suspects.items[frame->dso.n].diagnosis.spoils_stacks &&
				  fault_of_frame(inquiry, frame) == fault;

		culprits[id] = is_culprit ? frame->dso.n : culprits[node.caller.n];
	}
	vector_each(entry, &profile->entries) {
		uint32_t culprit = culprits[entry->stack.n];

		if (culprit &&
		    fault_of_frame(inquiry, profile_frame(profile, entry->leaf)) != fault)
			inquiry->suspects.items[culprit].samples[fault] += entry->weight.samples;
	}
}

void name_warnings_of_profile(const struct replay *replay, const struct profile *profile,
			      bool shows_lines)
{
	AUTO(inquiry_fini) struct inquiry inquiry = inquiry_of(replay);

	vector_each(dso, &profile->dsos) {
		const struct diagnosis *diagnosis = &add_suspect(&inquiry, dso->origin)->diagnosis;

		inquiry.counts_callers[diagnosis->fault] |=
			diagnosis->spoils_stacks && profile->stacks.count > 1;
	}
	if (!inquiry.suspects.count)
		return;
	inquiry.is_named = xcalloc(profile->functions.count, sizeof(*inquiry.is_named));
	for (function_id id = { 0 }; id.n < profile->functions.count; id.n++)
		inquiry.is_named[id.n] = frame_is_named(profile, &(struct frame){ .function = id });
	vector_each(entry, &profile->entries) {
		const struct frame *leaf = profile_frame(profile, entry->leaf);
		uint64_t *samples = inquiry.suspects.items[leaf->dso.n].samples;

		inquiry.total += entry->weight.samples;
		if (!leaf->dso.n && leaf->cpumode == PERF_RECORD_MISC_USER)
			inquiry.unmapped += entry->weight.samples;
		samples[fault_of_frame(&inquiry, leaf)] += entry->weight.samples;
		if (shows_lines && leaf->dso.n && inquiry.is_named[leaf->function.n] &&
		    !leaf->line_count)
			samples[FAULT_NO_LINES] += entry->weight.samples;
		if (leaf->line_count && inquiry.suspects.items[leaf->dso.n].drops_inlines)
			samples[FAULT_GO_LAYOUT] += entry->weight.samples;
	}
	for (enum fault fault = FAULT_NONE + 1; fault < FAULT_COUNT; fault++)
		if (inquiry.counts_callers[fault])
			charge_callers(&inquiry, profile, fault);
	warn(&inquiry);
}

void name_warnings_of_counts(const struct replay *replay, const struct dso_samples *dsos,
			     size_t count)
{
	AUTO(inquiry_fini) struct inquiry inquiry = inquiry_of(replay);

	for (size_t i = 0; i < count; i++) {
		inquiry.total += dsos[i].samples;
		inquiry.unmapped += dsos[i].dso ? 0 : dsos[i].samples - dsos[i].in_kernel;
		if (!dsos[i].dso)
			add_suspect(&inquiry, NULL)->samples[FAULT_KERNEL] = dsos[i].in_kernel;
		if (!dsos[i].dso || !dsos[i].samples)
			continue;

		struct suspect *suspect = add_suspect(&inquiry, dsos[i].dso);
		enum fault fault = suspect->diagnosis.fault;

		suspect->samples[fault] = fault_is_doubt(fault) ? dsos[i].samples : dsos[i].unnamed;
		suspect->samples[FAULT_NO_LINES] = dsos[i].unlined;
		suspect->samples[FAULT_GO_LAYOUT] = suspect->drops_inlines ? dsos[i].lined : 0;
	}
	warn(&inquiry);
}
