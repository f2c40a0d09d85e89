#include "util/pprof/stored_labels.h"

#include <inttypes.h>

#include "util/replay/label_sources.h"
#include "util/replay/run_name.h"
#include "util/replay/trace_labels.h"

enum fact {
	FACT_NONE,
	FACT_TIME,
	FACT_CPU,
	FACT_WEIGHT,
	FACT_PARTIAL,
	FACT_RUN,
	FACT_TID,
};

static const char *const fact_keys[] = {
	[FACT_TIME] = "time",	  [FACT_CPU] = "cpu",
	[FACT_WEIGHT] = "weight", [FACT_PARTIAL] = PPROF_PARTIAL_LABEL,
	[FACT_RUN] = "run",	  [FACT_TID] = "tid",
};

/** The keys of reports rely on the types of our labels, so those hold whatever a file says. */
static enum label_type type_of(const struct pprof_file *file, const char *name)
{
	const struct label_source *source = label_source_find(name);
	const Pprof__Details *details = file->head->details;

	if (source)
		return source->label.type;
	for (size_t i = 0; details && i < details->n_label_types; i++)
		if (!strcmp(file->strings.items[details->label_types[i]->key], name))
			return details->label_types[i]->type;
	return LABEL_STRING;
}

/** What a sample that lacks the label gets. By custom, the first mapping is the program. */
static uint64_t default_of(const struct pprof_file *file, const char *name, struct profile *profile)
{
	if (!strcmp(name, "run"))
		return interner_add_string(&profile->strings, run_name_of_bytes(&file->bytes).text);
	if (strcmp(name, "comm") != 0 || file->head->details || file->is_folded)
		return LABEL_ABSENT;

	const char *program =
		file->strings.items[file->head->n_mappings ? file->head->mappings[0]->path : 0];

	return interner_add_string(&profile->strings, *program ? base_name(program) : "[unknown]");
}

static size_t declare(struct stored_labels *labels, struct label label)
{
	struct profile *profile = labels->frames->profile;
	size_t position = profile_add_label(profile, label);

	if (position == labels->defaults.count) {
		vector_push(&labels->defaults,
			    default_of(labels->frames->file, label.name, profile));
		vector_push(&labels->values, LABEL_ABSENT);
		vector_push(&labels->was_met, vector_last(&labels->defaults) != LABEL_ABSENT);
	}
	return position;
}

static bool is_recordable(const char *name)
{
	return label_source_find(name) || !strcmp(name, TRACE_LABEL) ||
	       !strcmp(name, PARALLELISM_LABEL);
}

void stored_labels_init(struct stored_labels *labels, struct pprof_frames *frames,
			const struct request *request, struct label_survey *survey)
{
	*labels = (struct stored_labels){ .frames = frames, .request = request, .survey = survey };
	survey->run_hash = hash_string(run_name_of_bytes(&frames->file->bytes).text);
	vector_resize(&labels->keys, frames->file->strings.count);
	// Any other name is declared only if a sample has it, so that a mistyped key can be told.
	vector_each(name, &request->labels)
		if (is_recordable(*name))
			declare(labels, (struct label){ *name, type_of(frames->file, *name) });
}

void stored_labels_fini(struct stored_labels *labels)
{
	vector_fini(&labels->keys);
	vector_fini(&labels->defaults);
	vector_fini(&labels->values);
	vector_fini(&labels->was_met);
}

static struct stored_key meet_key(struct stored_labels *labels, const Pprof__Label *first)
{
	const struct pprof_file *file = labels->frames->file;
	const char *name = file->strings.items[first->key];
	struct stored_key key = { .is_known = true,
				  .position = (int16_t)profile_find_label(labels->frames->profile,
									  name) };

	for (size_t fact = FACT_TIME; fact < ARRAY_LEN(fact_keys); fact++)
		if (!strcmp(name, fact_keys[fact]))
			key.fact = fact;
	if (key.fact != FACT_PARTIAL && interner_count(&labels->survey->keys) < PPROF_MAX_LABELS)
		interner_add_string(&labels->survey->keys, name);
	if (key.position < 0 && key.fact != FACT_PARTIAL &&
	    (labels->request->is_for_storage || request_has_label(labels->request, name)) &&
	    labels->values.count < PPROF_MAX_LABELS) {
		bool is_number = !first->text && !file->head->details && !label_source_find(name);

		key.position = (int16_t)declare(
			labels,
			(struct label){ name, is_number ? LABEL_NUMBER : type_of(file, name) });
	}
	return key;
}

/** Another program may have a number where we have text, or the reverse. */
static uint64_t convert(struct pprof_frames *frames, const Pprof__Label *label,
			enum label_type type)
{
	if (type == LABEL_STRING && !label->text && (label->number || label->unit)) {
		AUTO_FREE char *text = xasprintf("%" PRId64, (int64_t)label->number);

		return interner_add_string(&frames->profile->strings, text);
	}
	if (type == LABEL_STRING)
		return pprof_frames_string(frames, label->text);
	if (type == LABEL_FRAME)
		return LABEL_ABSENT;
	if (!label->text)
		return label->number;

	const char *text = frames->file->strings.items[label->text];
	char *end;
	uint64_t number = strtoull(text, &end, 10);

	return end == text || *end ? LABEL_ABSENT : number;
}

static uint64_t hash_run(struct stored_labels *labels, uint64_t string)
{
	if (string != labels->last_run)
		labels->last_run_hash = hash_string(labels->frames->file->strings.items[string]);
	labels->last_run = string;
	return string ? labels->last_run_hash : labels->survey->run_hash;
}

struct stored_facts stored_labels_facts(struct stored_labels *labels, const Pprof__Sample *sample)
{
	uint64_t facts[ARRAY_LEN(fact_keys)];

	for (size_t i = 0; i < ARRAY_LEN(facts); i++)
		facts[i] = LABEL_ABSENT;
	facts[FACT_RUN] = labels->survey->run_hash;
	for (size_t i = 0; i < sample->n_labels; i++) {
		const Pprof__Label *label = sample->labels[i];
		struct stored_key *key = &labels->keys.items[label->key];

		if (unlikely(!key->is_known))
			*key = meet_key(labels, label);
		if (key->fact == FACT_PARTIAL)
			facts[key->fact] = true;
		else if (key->fact == FACT_RUN)
			facts[key->fact] = hash_run(labels, label->text);
		else if (key->fact)
			facts[key->fact] = convert(labels->frames, label, LABEL_NUMBER);
	}
	return (struct stored_facts){ facts[FACT_TIME],	  facts[FACT_CPU],
				      facts[FACT_WEIGHT], facts[FACT_TID],
				      facts[FACT_RUN],	  facts[FACT_PARTIAL] != LABEL_ABSENT };
}

struct error *stored_labels_read(struct stored_labels *labels, const Pprof__Sample *sample)
{
	struct pprof_frames *frames = labels->frames;

	for (size_t i = 0; i < labels->values.count; i++)
		labels->values.items[i] = labels->defaults.items[i];
	for (size_t i = 0; i < sample->n_labels; i++) {
		const Pprof__Label *label = sample->labels[i];
		struct stored_key key = labels->keys.items[label->key];

		if (key.position < 0)
			continue;

		enum label_type type = frames->profile->labels.items[key.position].type;
		uint64_t value = convert(frames, label, type);

		if (type == LABEL_FRAME && frames->file->head->details) {
			uint64_t location = pprof_file_location(frames->file, label->number);

			if (location == UINT64_MAX)
				return error_new("there is no location %" PRIu64, label->number);
			value = pprof_frames_add(frames, location).n;
		} else if (key.fact == FACT_TIME && value != LABEL_ABSENT) {
			value -= value % max_u64(labels->request->time_quantum_ns, 1);
		}
		labels->values.items[key.position] = value;
		labels->was_met.items[key.position] = true;
	}
	return NULL;
}

void stored_labels_warn(const struct stored_labels *labels, struct diagnostics *diagnostics)
{
	const struct pprof_file *file = labels->frames->file;

	vector_each(name, &labels->request->labels) {
		ptrdiff_t position = profile_find_label(labels->frames->profile, *name);

		// Every view asks for the command, and only folded stacks lack it.
		if (position < 0 || labels->was_met.items[position] || !strcmp(*name, "comm") ||
		    !request_needs_label(labels->request, *name))
			continue;
		WARN(diagnostics, "no-field/stored", 1, .input = file->path, .subjects = { *name },
		     .cure = file->head->details
				     ? "if the recording has it, use that, or export it again with --keep"
				     : NULL);
	}
}
