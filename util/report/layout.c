#include "util/report/layout.h"

#include "util/base/typo.h"
#include "util/replay/trace_labels.h"

static struct error *unknown_key(const struct input_keys *input, const char *name)
{
	AUTO(text_fini) struct text known = { 0 };

	if (sort_key_why_left_out(name))
		return error_new("'%s' is a key of perf that perfsift does not support: %s", name,
				 sort_key_why_left_out(name));
	for (const struct sort_key *key = sort_keys; key->name; key++)
		text_printf(&known, " %s", key->name);
	input_keys_list(input, &known);
	return typo_refuse("key", name, text_string(&known));
}

static struct error *add_key(struct layout *layout, const struct layout_options *options,
			     const char *name, struct key_list *keys)
{
	bool is_raw_trace = !strcmp(name, TRACE_LABEL TRACE_LABEL_RAW);
	const struct sort_key *key = sort_key_find(is_raw_trace ? TRACE_LABEL : name);
	size_t count = keys->count;

	if (!key || key->is_rare) {
		struct error *error = input_keys_find(&options->input, name, options->raw_trace,
						      &layout->arena, keys);

		if (error || (!key && keys->count == count))
			return error ?: unknown_key(&options->input, name);
		// Until the input is read, both are asked for.
		if (!key ||
		    (keys->count > count && (options->input.profile || !options->input.is_unread)))
			return NULL;
		if (keys->count > count)
			vector_last(keys).name = arena_printf(&layout->arena, "label %s", name);
	}
	vector_push(keys, *key);
	if (key->cell == trace_cell && (is_raw_trace || options->raw_trace))
		vector_last(keys).label = TRACE_LABEL TRACE_LABEL_RAW;
	return NULL;
}

static struct error *add_keys(struct layout *layout, const struct layout_options *options,
			      const char *option, const char *list, struct key_list *keys)
{
	AUTO_FREE char *copy = xstrdup(list);
	const char *gaps = ", {}", *group = NULL;
	char *rest;

	for (char *name = strtok_r(copy, gaps, &rest); name; name = strtok_r(NULL, gaps, &rest)) {
		size_t first = keys->count;
		struct error *error = add_key(layout, options, name, keys);

		if (error)
			return error_wrap(error, "%s", option);

		// Braces put keys on one level of a hierarchy.
		const char *open = memrchr(list, '{', name - copy);

		if (open && memchr(open, '}', list + (name - copy) - open))
			open = NULL;
		for (size_t i = first; i < keys->count; i++)
			keys->items[i].shares_level = i > first || (open && open == group);
		group = open;
	}
	return NULL;
}

ptrdiff_t layout_find(const struct layout *layout, const char *name)
{
	vector_each(column, &layout->columns)
		if (!strcmp(column->name, name))
			return column - layout->columns.items;
	return -1;
}

static uint32_t show(struct layout *layout, const struct sort_key *key)
{
	if (layout_find(layout, key->name) < 0)
		vector_push(&layout->columns, *key);
	return layout_find(layout, key->name);
}

void layout_add(struct layout *layout, const struct sort_key *key)
{
	vector_push(&layout->order, show(layout, key));
}

static bool lists(const struct key_list *keys, enum key_kind kind)
{
	vector_each(key, keys)
		if (key->kind == kind)
			return true;
	return false;
}

/** Rows are ordered by overhead first, unless the keys give it or latency a place. */
static void add_usual_measures(struct layout *layout, const struct layout_options *options,
			       const struct key_list *keys)
{
	bool by_latency = lists(keys, MEASURE_LATENCY) || lists(keys, MEASURE_CHILDREN_LATENCY);
	const struct {
		const char *name;
		bool shown, leads;
	} measures[] = {
		{ "latency_children", options->latency && options->children, true },
		{ "overhead_children", options->children, true },
		{ "latency", options->latency, true },
		{ "overhead", true, true },
		{ "overhead_sys", options->show_cpu_utilization, false },
		{ "overhead_us", options->show_cpu_utilization, false },
		{ "sample", options->show_samples, false },
		{ "period", options->show_period, false },
	};

	for (size_t i = 0; i < ARRAY_LEN(measures); i++) {
		const struct sort_key *key = sort_key_find(measures[i].name);

		if (measures[i].shown && measures[i].leads && !lists(keys, key->kind) &&
		    !by_latency)
			layout_add(layout, key);
		else if (measures[i].shown)
			show(layout, key);
	}
}

struct error *layout_parse(struct layout *layout, const struct layout_options *options)
{
	const char *sort = options->sort ?: "+", *fields = options->fields ?: "+";
	bool own_keys = *sort != '+', own_fields = *fields != '+';
	AUTO_VECTOR struct key_list keys = { 0 }, shown = { 0 };
	struct error *error =
		add_keys(layout, options, "--sort", own_keys || own_fields ? "" : options->default_keys, &keys)
			?: add_keys(layout, options, "--sort", sort + !own_keys, &keys)
			?: add_keys(layout, options, "--fields", fields + !own_fields, &shown);

	if (error)
		return error;
	if ((own_keys && !keys.count) || (own_fields && !shown.count))
		return error_new("%s needs at least one key, such as 'symbol'",
				 own_keys && !keys.count ? "--sort" : "--fields");
	if (!own_fields)
		add_usual_measures(layout, options, &keys);
	vector_each(key, &shown)
		show(layout, key);
	vector_each(key, &keys)
		layout_add(layout, key);
	vector_each(key, &shown)
		layout_add(layout, key);
	return NULL;
}

void layout_make_hierarchy(struct layout *layout)
{
	vector_each(key, &layout->columns) {
		key->shares_level =
			layout->levels && (key->shares_level || !sort_key_divides_rows(key));
		layout->levels += !sort_key_is_measure(key) && !key->shares_level;
		key->level = layout->levels - !!layout->levels;
	}
}

bool layout_has_latency(const struct layout *layout)
{
	return layout_find(layout, "latency") >= 0 || layout_find(layout, "latency_children") >= 0;
}

bool layout_needs_branches(const struct layout *layout)
{
	vector_each(column, &layout->columns)
		if (column->needs_branches)
			return true;
	return false;
}

void layout_fini(struct layout *layout)
{
	vector_fini(&layout->columns);
	vector_fini(&layout->order);
	arena_fini(&layout->arena);
}
