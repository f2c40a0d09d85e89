#include "util/keys/input_keys.h"

#include "util/replay/label_sources.h"
#include "util/replay/trace_labels.h"

enum {
	MOST_LISTED = 40
};

struct input_keys input_keys_of_recording(const struct recording *recording, struct arena *arena)
{
	struct tracepoints *decoder = tracepoints_new(recording, NULL, NULL);
	AUTO_VECTOR VECTOR(struct field_name) names = { 0 };
	bool is_all_tracepoints = decoder;

	for (uint32_t event = 0; event < recording->events.count; event++) {
		const struct trace_format *format = tracepoints_format(decoder, event);

		is_all_tracepoints &= format != NULL;
		if (!format)
			continue;

		const char *name = arena_strdup(arena, recording->events.items[event].name);

		vector_each(field, &format->fields)
			vector_push(&names,
				    (struct field_name){ name, arena_strdup(arena, field->name),
							 field->is_common });
	}
	tracepoints_free(decoder);
	return (struct input_keys){ arena_copy(arena, names.items,
					       names.count * sizeof(*names.items)),
				    names.count, .is_all_tracepoints = is_all_tracepoints };
}

/** Sets @whole to the name of the event that @part means, or to NULL if there is none. */
static struct error *find_event(const struct input_keys *input, const char *part,
				const char **whole)
{
	const char *rival = NULL;

	*whole = NULL;
	for (size_t i = 0; i < input->field_count; i++) {
		const char *event = input->fields[i].event, *colon = strchr(event, ':');

		if (!strcmp(event, part) || (colon && !strcmp(colon + 1, part))) {
			*whole = event;
			return NULL;
		}
		if (!strstr(event, part))
			continue;
		if (*whole && strcmp(*whole, event) != 0)
			rival = event;
		*whole = *whole ?: event;
	}
	return rival ? error_new("'%s' could be %s or %s; give the whole name", part, *whole, rival)
		     : NULL;
}

static struct error *add_fields(const struct input_keys *input, const char *name, bool raw_trace,
				struct arena *arena, struct key_list *keys)
{
	const char *typed_suffix = ends_with(name, TRACE_LABEL_RAW) ? TRACE_LABEL_RAW : "";
	const char *suffix = raw_trace ? TRACE_LABEL_RAW : typed_suffix, *event = NULL;
	char *stem = arena_string(arena, name, strlen(name) - strlen(typed_suffix));
	char *dot = strrchr(stem, '.');
	const char *wanted = dot ? dot + 1 : stem;
	bool wants_all = !strcmp(wanted, "*") || !strcmp(wanted, "trace_fields");

	if (dot) {
		*dot = '\0';

		struct error *error = find_event(input, stem, &event);

		if (error || !event)
			return error;
	}
	for (size_t i = 0; i < input->field_count; i++) {
		const struct field_name *known = &input->fields[i];

		if ((event && strcmp(known->event, event) != 0) ||
		    (wants_all ? known->is_common : strcmp(known->field, wanted) != 0))
			continue;

		const char *path = event || wants_all ? arena_printf(arena, "%s.%s", known->event,
								     known->field)
						      : known->field;

		vector_push(
			keys,
			(struct sort_key){
				wants_all ? arena_printf(arena, "%s%s", path, typed_suffix) : name,
				known->field, KEY_OF_LABEL, trace_cell,
				arena_printf(arena, TRACE_LABEL ".%s%s", path, suffix),
				.is_of_some_events = true });
		if (!wants_all)
			break;
	}
	return NULL;
}

static bool may_have_label(const struct input_keys *input, const char *name)
{
	if (label_source_find(name))
		return !sort_key_find(name);
	if (!input->profile)
		return input->is_unread;

	ptrdiff_t position = profile_find_label(input->profile, name);

	// A field is declared whenever it is asked for, so look for a sample that has this one.
	if (!starts_with(name, TRACE_LABEL))
		return position >= 0;
	vector_each(entry, &input->profile->entries)
		if (profile_label(input->profile, entry->labels, position) != LABEL_ABSENT)
			return true;
	return false;
}

struct error *input_keys_find(const struct input_keys *input, const char *name, bool raw_trace,
			      struct arena *arena, struct key_list *keys)
{
	size_t count = keys->count;

	name = arena_strdup(arena, name);

	struct error *error = add_fields(input, name, raw_trace, arena, keys);

	if (!error && keys->count == count && may_have_label(input, name))
		vector_push(keys, (struct sort_key){ name, name, KEY_OF_LABEL, label_cell,
						     .label = name });
	return error;
}

static void list_name(struct interner *listed, const char *name, struct text *text)
{
	size_t count = interner_count(listed);

	if (count <= MOST_LISTED && interner_add_string(listed, name) == count)
		text_printf(text, " %s", count < MOST_LISTED ? name : "...");
}

void input_keys_list(const struct input_keys *input, struct text *text)
{
	AUTO(interner_fini) struct interner listed = { 0 };

	for (size_t i = 0; i < input->field_count; i++)
		if (!input->fields[i].is_common)
			list_name(&listed, input->fields[i].field, text);
	for (size_t i = 0; input->profile && i < input->profile->labels.count; i++)
		if (!sort_key_find(input->profile->labels.items[i].name))
			list_name(&listed, input->profile->labels.items[i].name, text);
}
