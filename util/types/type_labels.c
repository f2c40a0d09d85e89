/** The types of samples as labels, which can then be sorted by, merged and stored as any other. */
#include "util/types/typing.h"

enum {
	TYPE,
	OFFSET,
	CACHE_LINE,
	OUTCOME,
	TYPE_LABELS
};

static const char *const names[TYPE_LABELS] = { "type", "typeoff", "typecln", "type_outcome" };

bool typing_is_requested(const struct request *request)
{
	for (size_t i = 0; i < TYPE_LABELS; i++)
		if (request_has_label(request, names[i]))
			return true;
	return false;
}

static void add_value(size_t label, const struct data_access *access, struct text *text)
{
	if (label == OFFSET)
		data_access_add_offset(access, text);
	else if (label == CACHE_LINE)
		data_access_add_cache_line(access, text);
	else
		text_add(text, label == TYPE ? data_access_type_name(access)
					     : data_outcome_code(access->outcome));
}

struct error *typing_add_labels(const struct replay *replay, struct profile *profile)
{
	AUTO(typing_fini) struct typing typing;
	AUTO(text_fini) struct text text = { 0 };
	AUTO_FREE uint64_t *values = xcalloc(profile->labels.count, sizeof(*values));
	struct error *error = typing_init(&typing, replay, profile, profile->entries.items,
					  profile->entries.count);
	ptrdiff_t positions[TYPE_LABELS];

	if (error)
		return error;
	for (size_t i = 0; i < TYPE_LABELS; i++)
		positions[i] = profile_find_label(profile, names[i]);
	// They follow from an entry's event and leaf, so entries that differed still do.
	vector_each(entry, &profile->entries) {
		for (size_t i = 0; i < profile->labels.count; i++)
			values[i] = profile_label(profile, entry->labels, (ptrdiff_t)i);
		for (size_t i = 0; i < TYPE_LABELS; i++) {
			if (positions[i] < 0)
				continue;
			text.count = 0;
			add_value(i, typing_of(&typing, entry), &text);
			values[positions[i]] =
				interner_add_string(&profile->strings, text_string(&text));
		}
		entry->labels = profile_add_label_set(profile, values);
	}
	return NULL;
}

void typing_warn(const struct profile *profile, struct diagnostics *diagnostics)
{
	ptrdiff_t position = profile_find_label(profile, names[OUTCOME]);
	uint64_t samples[DATA_OUTCOMES] = { 0 };

	vector_each(entry, &profile->entries) {
		uint64_t value = profile_label(profile, entry->labels, position);

		for (enum access_outcome outcome = 0;
		     value != LABEL_ABSENT && outcome < DATA_OUTCOMES; outcome++)
			if (!strcmp(interner_get(&profile->strings, value),
				    data_outcome_code(outcome)))
				samples[outcome] += entry->weight.samples;
	}
	typing_warn_of(samples, diagnostics);
}

void typing_warn_of(const uint64_t samples[DATA_OUTCOMES], struct diagnostics *diagnostics)
{
	AUTO(text_fini) struct text reasons = { 0 };
	uint64_t total = 0, unknown = 0;

	for (enum access_outcome outcome = 0; outcome < DATA_OUTCOMES; outcome++)
		total += samples[outcome];
	for (enum access_outcome outcome = DATA_FIRST_UNKNOWN; outcome < DATA_OUTCOMES; outcome++) {
		double percent = 100 * (double)samples[outcome] / (double)(total ?: 1);

		unknown += samples[outcome];
		if (percent >= 0.05)
			text_printf(&reasons, "%s%.1f%% %s", reasons.count ? ", " : "", percent,
				    data_outcome_reason(outcome));
	}
	if (reasons.count)
		WARN(diagnostics, "untyped", (double)unknown / (double)total,
		     .detail = text_string(&reasons));
}
