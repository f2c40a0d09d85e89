#include "util/select/filter.h"

#include "util/system/file.h"

#define DEFAULT_PARENT "^sys_|^do_page_fault"

static struct error *add_name(struct filter *filter, enum filter_kind kind, const char *name)
{
	if (kind != FILTER_PID && kind != FILTER_TID) {
		interner_add_string(&filter->lists[kind], name);
		return NULL;
	}

	char *end;
	long long number = strtoll(name, &end, 10);
	int32_t id = (int32_t)number;

	if (end == name || end[strspn(end, " \t")] || id != number)
		return error_new("'%s' is not a number", name);
	interner_add(&filter->lists[kind], &id, sizeof(id));
	return NULL;
}

static struct error *add_file(struct filter *filter, enum filter_kind kind, const char *path)
{
	AUTO(text_fini) struct text text = { 0 };
	struct error *error = file_read(path, &text);
	char *rest = (char *)text_string(&text), *line;
	bool has_names = false;

	while (!error && (line = file_next_line(&rest))) {
		line = string_trim(line);
		has_names |= *line != '\0';
		error = *line ? error_wrap(add_name(filter, kind, line), "%s", path) : NULL;
	}
	return error || has_names ? error : error_new("%s lists no names", path);
}

static struct error *add_list(struct filter *filter, enum filter_kind kind, const char *list)
{
	AUTO_FREE char *copy = xstrdup(list);
	AUTO_FREE char *second = xstrdup(list);
	char *rest = copy, *name = list_next(&rest, "");
	struct error *error = NULL;

	if (!name)
		return error_new(
			"the list is empty; give at least one item, or leave the option out");
	// A function's name can hold commas, so the whole list is tried as one name as well, and so
	// is each item with the commas in its brackets.
	if (kind == FILTER_SYMBOL && *rest) {
		interner_add_string(&filter->lists[kind], list);
		for (char *more = second, *whole; (whole = list_next(&more, "<>()[]{}"));)
			interner_add_string(&filter->lists[kind], whole);
	}
	for (; name && !error; name = list_next(&rest, ""))
		error = starts_with(name, "file://")
				? add_file(filter, kind, name + strlen("file://"))
				: add_name(filter, kind, name);
	return error;
}

static struct error *add_pattern(struct filter *filter, enum filter_kind kind, const char *text)
{
	regex_t *pattern = xcalloc(1, sizeof(*pattern));
	int failure = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
	char reason[128];

	if (!failure) {
		filter->patterns[kind] = pattern;
		return NULL;
	}
	regerror(failure, pattern, reason, sizeof(reason));
	free(pattern);
	return error_new("'%s' is not a regular expression: %s", text, reason);
}

static bool has_dso(const struct filter *filter, enum filter_kind kind, struct frame_names frame)
{
	return filter_passes(filter, kind, frame.dso) ||
	       filter_passes(filter, kind, frame.dso_path);
}

static bool is_listed(const void *list, const char *name)
{
	return interner_has_string(list, name);
}

static bool has_symbol(const struct filter *filter, enum filter_kind kind, struct frame_names frame)
{
	return identity_is_called(frame.symbol, is_listed, &filter->lists[kind]);
}

static bool matches(const struct filter *filter, enum filter_kind kind, struct frame_names frame)
{
	const struct function_names *names = &frame.symbol;

	return names->name && (!regexec(filter->patterns[kind], names->name, 0, NULL, 0) ||
			       (names->bare != names->name &&
				!regexec(filter->patterns[kind], names->bare, 0, NULL, 0)));
}

static const struct test {
	struct error *(*add)(struct filter *filter, enum filter_kind kind, const char *text);
	const char *label;  // that it tests, if it is a test of the task
	bool (*marks)(const struct filter *filter, enum filter_kind kind, struct frame_names frame);
	bool is_of_stack;  // any frame may pass it, and not only the leaf
	bool needs_symbols;
} tests[FILTER_KINDS] = {
	[FILTER_COMM] = { add_list, .label = "comm" },
	[FILTER_PID] = { add_list, .label = "pid" },
	[FILTER_TID] = { add_list, .label = "tid" },
	[FILTER_DSO] = { add_list, .marks = has_dso },
	[FILTER_SYMBOL] = { add_list, .marks = has_symbol, .needs_symbols = true },
	[FILTER_PARENT] = { add_pattern, .marks = matches, .is_of_stack = true,
			    .needs_symbols = true },
};

struct error *filter_add(struct filter *filter, enum filter_kind kind, const char *text)
{
	const struct test *test = &tests[kind];

	*(test->label	      ? &filter->on_task
	  : test->is_of_stack ? &filter->on_stack
			      : &filter->on_leaf) |= MARK(kind);
	return test->add(filter, kind, text);
}

void filter_default_parent(struct filter *filter)
{
	if (!filter->patterns[FILTER_PARENT])
		error_free(filter_add(filter, FILTER_PARENT, DEFAULT_PARENT));
}

void filter_fini(struct filter *filter)
{
	label_filter_fini(&filter->labels);
	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++) {
		interner_fini(&filter->lists[kind]);
		if (filter->patterns[kind])
			regfree(filter->patterns[kind]);
		free(filter->patterns[kind]);
	}
}

void filter_request(const struct filter *filter, struct request *request)
{
	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++) {
		if (filter->on_task & MARK(kind))
			request_label(request, tests[kind].label);
		if ((filter->on_leaf | filter->on_stack) & MARK(kind))
			request->symbols |= tests[kind].needs_symbols;
	}
	request->symbols |= filter->sites.hide_unresolved;
	request->stacks |= filter->skip_inner || filter->on_stack;
	request->times = filter->times;
	request->cpus = filter->cpus;
	request->on_off = filter->on_off;
}

uint32_t filter_marks(const struct filter *filter, struct frame_names frame)
{
	uint32_t marks = frame.symbol.name ? MARK_NAMED : 0;

	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++)
		if ((filter->on_leaf | filter->on_stack) & MARK(kind) &&
		    tests[kind].marks(filter, kind, frame))
			marks |= MARK(kind);
	return marks;
}

bool filter_passes(const struct filter *filter, enum filter_kind kind, const char *name)
{
	return !interner_count(&filter->lists[kind]) ||
	       (name && interner_has_trimmed(&filter->lists[kind], name));
}

static bool passes_id(const struct filter *filter, enum filter_kind kind, int32_t id)
{
	return !interner_count(&filter->lists[kind]) ||
	       interned_table_find(&filter->lists[kind].table,
				   &(struct interned){ &id, sizeof(id) });
}

bool filter_shows_task(const struct filter *filter, const char *comm, int32_t pid, int32_t tid)
{
	return filter_passes(filter, FILTER_COMM, comm) && passes_id(filter, FILTER_PID, pid) &&
	       passes_id(filter, FILTER_TID, tid);
}

const char *filter_only_name(const struct filter *filter, enum filter_kind kind)
{
	return interner_count(&filter->lists[kind]) == 1 ? interner_get(&filter->lists[kind], 0)
							 : NULL;
}
