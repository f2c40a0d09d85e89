#include "util/select/label_filter.h"

#include <inttypes.h>

#include "util/replay/label_sources.h"
#include "util/replay/trace_labels.h"

enum {
	MOST_LISTED = 20
};

static struct label_condition *condition_of(struct label_filter *filter, const char *key)
{
	vector_each(condition, &filter->conditions)
		if (!strcmp(condition->key, key))
			return condition;
	vector_push(&filter->conditions, (struct label_condition){ .key = key });
	return &vector_last(&filter->conditions);
}

static struct error *add_word(struct label_filter *filter, const char *word)
{
	const char *equals = strchr(word, '=');

	if (!equals || equals == word || !equals[1 + strspn(equals + 1, "," BLANKS)])
		return error_new("'%s' is not KEY=VALUE[,VALUE...]", word);

	const char *key = string_trim(arena_string(&filter->arena, word, equals - word));
	const struct label_source *source = label_source_find(key);

	if (!strcmp(key, "time"))
		return error_new("choose times with --time");
	if (source && source->label.type == LABEL_FRAME)
		return error_new("%s is a place in the code, which has no value to test", key);

	struct label_condition *condition = condition_of(filter, key);
	char *whole = string_trim(arena_strdup(&filter->arena, equals + 1));
	AUTO_FREE char *list = xstrdup(whole);

	vector_push(&condition->lists, whole);
	// A value can hold commas, so the whole list is tried as one as well.
	interner_add_string(&condition->values, list);
	for (char *rest = list, *value; (value = list_next(&rest, ""));)
		interner_add_string(&condition->values, value);
	return NULL;
}

struct error *label_filter_parse(struct label_filter *filter, const struct string_vector *words)
{
	struct error *error = NULL;

	vector_each(word, words)
		error = error ?: add_word(filter, *word);
	return error;
}

void label_filter_fini(struct label_filter *filter)
{
	vector_each(condition, &filter->conditions) {
		interner_fini(&condition->values);
		vector_fini(&condition->lists);
	}
	vector_fini(&filter->conditions);
	arena_fini(&filter->arena);
}

void label_counts_fini(struct label_counts *counts)
{
	vector_each(count, &counts->of_condition)
		interner_fini(&count->found);
	vector_fini(&counts->of_condition);
}

bool label_condition_holds(const struct label_condition *condition, const char *value)
{
	return interner_has_trimmed(&condition->values, value ?: NO_LABEL_TEXT);
}

bool label_filter_excludes(const struct label_filter *filter, const char *key, const char *value)
{
	vector_each(condition, &filter->conditions)
		if (!strcmp(condition->key, key))
			return !interner_has_string(&condition->values, value);
	return false;
}

/** The value as a report shows it, perhaps in @buffer; or NULL if there is none. */
static const char *text_of(const struct profile *profile, labels_id set, const char *key,
			   struct text *buffer)
{
	ptrdiff_t position = profile_find_label(profile, key);
	uint64_t value = profile_label(profile, set, position);

	if (value == LABEL_ABSENT)
		return NULL;
	if (profile->labels.items[position].type != LABEL_STRING) {
		text_printf(buffer, "%" PRIu64, value);
		return text_string(buffer);
	}

	const char *text = interner_get(&profile->strings, value);
	bool is_payload = starts_with(key, TRACE_LABEL) && strchr("./", key[strlen(TRACE_LABEL)]);

	return text + (is_payload && (*text == TRACE_LABEL_TEXT || *text == TRACE_LABEL_NUMBER));
}

static bool judge(const struct label_filter *filter, struct label_counts *counts,
		  const struct profile *profile, labels_id set, uint64_t samples)
{
	bool passes = true;

	vector_each(condition, &filter->conditions) {
		struct label_count *count =
			&counts->of_condition.items[condition - filter->conditions.items];
		AUTO(text_fini) struct text buffer = { 0 };
		const char *text = text_of(profile, set, condition->key, &buffer);

		if (text)
			interner_add_string(&count->found, text);
		else
			count->lacking += samples;
		passes &= label_condition_holds(condition, text);
	}
	counts->judged += samples;
	counts->passed += passes ? samples : 0;
	return passes;
}

void label_filter_apply(const struct label_filter *filter, struct label_counts *counts,
			struct profile *profile)
{
	if (!filter->conditions.count)
		return;

	size_t set_count = interner_count(&profile->label_sets), kept = 0;
	AUTO_FREE uint64_t *samples = xcalloc(set_count, sizeof(*samples));
	AUTO_FREE bool *passes = xcalloc(set_count, sizeof(*passes));

	vector_resize(&counts->of_condition, filter->conditions.count);
	vector_each(entry, &profile->entries)
		samples[entry->labels.n] += entry->weight.samples;
	for (labels_id set = { 0 }; set.n < set_count; set.n++)
		passes[set.n] =
			samples[set.n] && judge(filter, counts, profile, set, samples[set.n]);
	vector_each(entry, &profile->entries)
		if (passes[entry->labels.n])
			profile->entries.items[kept++] = *entry;
	profile->entries.count = kept;
}

static const char *list_some(const struct interner *names, struct text *text)
{
	for (uint32_t i = 0; i < interner_count(names) && i <= MOST_LISTED; i++)
		text_printf(text, " %s",
			    i < MOST_LISTED ? (const char *)interner_get(names, i) : "...");
	return text_string(text);
}

/** Returns whether it warned. */
static bool warn_of_values(const struct label_condition *condition, const struct label_count *count,
			   struct diagnostics *diagnostics)
{
	AUTO(text_fini) struct text unmet = { 0 }, found = { 0 };

	vector_each(list, &condition->lists) {
		AUTO_FREE char *copy = xstrdup(*list);

		if (interner_has_string(&count->found, *list))
			continue;
		for (char *rest = copy, *value; (value = list_next(&rest, ""));)
			if (!interner_has_string(&count->found, value) &&
			    strcmp(value, NO_LABEL_TEXT) != 0)
				text_printf(&unmet, "%s%s", unmet.count ? "," : "", value);
	}
	if (unmet.count)
		WARN(diagnostics, "unmatched-value", 1,
		     .subjects = { condition->key, text_string(&unmet) },
		     .detail = list_some(&count->found, &found));
	return unmet.count;
}

struct error *label_filter_conclude(const struct label_filter *filter,
				    const struct label_counts *counts, const struct interner *known,
				    struct diagnostics *diagnostics)
{
	AUTO(text_fini) struct text keys = { 0 };
	bool has_warned = false;

	if (!counts->judged)
		return NULL;
	vector_each(condition, &filter->conditions)
		if (!interner_count(
			    &counts->of_condition.items[condition - filter->conditions.items]
				     .found))
			return error_new("no sample has a label called '%s'%s%s", condition->key,
					 interner_count(known) ? "; choose from:" : "",
					 list_some(known, &keys));
	vector_each(condition, &filter->conditions) {
		const struct label_count *count =
			&counts->of_condition.items[condition - filter->conditions.items];

		has_warned |= warn_of_values(condition, count, diagnostics);
		if (count->lacking && !interner_has_string(&condition->values, NO_LABEL_TEXT))
			WARN(diagnostics, "unlabelled-samples",
			     (double)count->lacking / (double)counts->judged,
			     .subjects = { condition->key }, .count = count->lacking,
			     .total = counts->judged, .detail = NO_LABEL_TEXT);
	}
	if (!counts->passed && !has_warned)
		WARN(diagnostics, "nothing-selected/where", 1);
	return NULL;
}
