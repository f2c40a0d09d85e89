#include "util/query/new_labels.h"

#include <ctype.h>
#include <fnmatch.h>

#include "util/keys/sort_keys.h"
#include "util/pprof/pprof.h"
#include "util/replay/label_sources.h"
#include "util/replay/trace_labels.h"

static struct error *check_key(const struct new_labels *earlier, const char *key)
{
	const struct sort_key *rival = sort_key_find(key);

	if (fnmatch("[A-Za-z_]*([A-Za-z0-9_.-])", key, FNM_EXTMATCH))
		return error_new(
			"'%s' is not a key; use letters, digits, '_', '.' and '-', and begin with a letter or '_'",
			key);
	if (label_source_find(key) || !strcmp(key, PPROF_PARTIAL_LABEL) ||
	    starts_with(key, TRACE_LABEL ".") || !strcmp(key, "trace_fields"))
		return error_new("'%s' is reserved for what was recorded; choose another key", key);
	if (rival && !rival->is_rare)
		return error_new("'%s' is reserved, as --sort takes it for %s; choose another key",
				 key, rival->name);
	if (new_labels_have(earlier, key))
		return error_new("'%s' is given twice, and a sample has only one value", key);
	return NULL;
}

static struct error *check_value(struct new_label label)
{
	if (!*label.value)
		return error_new("the value of %s is empty", label.key);
	if (!strcmp(label.value, NO_LABEL_TEXT))
		return error_new("the value " NO_LABEL_TEXT " is reserved for samples without %s",
				 label.key);
	for (const char *c = label.value; *c; c++)
		if (iscntrl((unsigned char)*c))
			return error_new("the value of %s has a control character", label.key);
	return NULL;
}

struct error *new_labels_add(struct new_labels *labels, const char *word, struct arena *arena)
{
	const char *equals = strchr(word, '=');

	if (!equals)
		return error_new("'%s' is not KEY=VALUE", word);

	struct new_label label = { string_trim(arena_string(arena, word, equals - word)),
				   string_trim(arena_strdup(arena, equals + 1)) };
	struct error *error = check_key(labels, label.key) ?: check_value(label);

	if (!error)
		vector_push(labels, label);
	return error;
}

bool new_labels_have(const struct new_labels *labels, const char *key)
{
	vector_each(label, labels)
		if (!strcmp(label->key, key))
			return true;
	return false;
}

static labels_id set_with(struct profile *profile, labels_id set, size_t position, uint64_t value)
{
	AUTO_FREE uint64_t *values = xcalloc(profile->labels.count, sizeof(*values));

	for (size_t i = 0; i < profile->labels.count; i++)
		values[i] = i == position ? value : profile_label(profile, set, (ptrdiff_t)i);
	return profile_add_label_set(profile, values);
}

bool new_label_apply(struct new_label label, struct profile *profile)
{
	size_t position = profile_add_label(profile, (struct label){ label.key, LABEL_STRING });
	uint64_t value = interner_add_string(&profile->strings, label.value);
	AUTO_FREE labels_id *successors =
		xcalloc(interner_count(&profile->label_sets), sizeof(*successors));
	bool was_text = profile->labels.items[position].type == LABEL_STRING, replaces = false;

	profile->labels.items[position].type = LABEL_STRING;
	vector_each(entry, &profile->entries) {
		labels_id *successor = &successors[entry->labels.n];
		uint64_t old = profile_label(profile, entry->labels, (ptrdiff_t)position);

		replaces |= old != LABEL_ABSENT && (!was_text || old != value);
		if (!successor->n)
			*successor = set_with(profile, entry->labels, position, value);
		entry->labels = *successor;
	}
	return replaces;
}
