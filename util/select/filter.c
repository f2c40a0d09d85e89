#include "util/select/filter.h"

#include "util/system/file.h"

#define ANY_CASE "(?i)"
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
	bool ignores_case = starts_with(text, ANY_CASE);
	int failure = regcomp(pattern, text + (ignores_case ? strlen(ANY_CASE) : 0),
			      REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0));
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

static bool holds_part(const struct filter *filter, enum filter_kind kind, struct frame_names frame)
{
	return frame.symbol.bare && strstr(frame.symbol.bare, filter->texts[kind]);
}

static bool is_match(const void *pattern, const char *text)
{
	return text && !regexec(pattern, text, 0, NULL, 0);
}

/** Parameters and the like count only if the pattern has a bracket to ask for them. */
static bool matches(const struct filter *filter, enum filter_kind kind, struct frame_names frame)
{
	if (strstr(filter->texts[kind], "\\(") || strstr(filter->texts[kind], "\\["))
		return identity_is_called(frame.symbol, is_match, filter->patterns[kind]);
	return is_match(filter->patterns[kind], frame.symbol.bare);
}

/** As in pprof, the source file and the binary count too; their folders only if asked for. */
static bool matches_place(const struct filter *filter, enum filter_kind kind,
			  struct frame_names frame)
{
	const regex_t *pattern = filter->patterns[kind];
	bool has_folder = strchr(filter->texts[kind], '/');

	return matches(filter, kind, frame) || is_match(pattern, frame.dso) ||
	       (has_folder && is_match(pattern, frame.dso_path)) ||
	       (frame.file && is_match(pattern, has_folder ? frame.file : base_name(frame.file)));
}

#define ON(member) offsetof(struct filter, on_##member)

static const struct test {
	const char *option;
	size_t subject;	 // the filter's mask that has it
	struct error *(*add)(struct filter *filter, enum filter_kind kind, const char *text);
	bool (*marks)(const struct filter *filter, enum filter_kind kind, struct frame_names frame);
	const char *label;  // that it tests, if it is a test of the task
} tests[FILTER_KINDS] = {
	[FILTER_COMM] = { "--comms", ON(task), add_list, .label = "comm" },
	[FILTER_PID] = { "--pid", ON(task), add_list, .label = "pid" },
	[FILTER_TID] = { "--tid", ON(task), add_list, .label = "tid" },
	[FILTER_DSO] = { "--dsos", ON(leaf), add_list, .marks = has_dso },
	[FILTER_SYMBOL] = { "--symbols", ON(leaf), add_list, .marks = has_symbol },
	[FILTER_SYMBOL_PART] = { "--symbol-filter", ON(leaf), .marks = holds_part },
	[FILTER_PARENT] = { "--parent", ON(stack), add_pattern, .marks = matches },
	[FILTER_FOCUS] = { "--focus", ON(calls), add_pattern, .marks = matches_place },
	[FILTER_IGNORE] = { "--ignore", ON(calls), add_pattern, .marks = matches_place },
	[FILTER_HIDE] = { "--hide", ON(calls), add_pattern, .marks = matches_place },
	[FILTER_IGNORE_CALLEES] = { "--ignore-callees", ON(calls), add_pattern, .marks = matches },
};

struct error *filter_add(struct filter *filter, enum filter_kind kind, const char *text)
{
	const struct test *test = &tests[kind];

	if (!*text && test->subject == ON(calls))
		return error_new("an empty pattern would match everything; leave the option out");
	*(uint32_t *)((char *)filter + test->subject) |= MARK(kind);
	filter->texts[kind] = text;
	return test->add ? test->add(filter, kind, text) : NULL;
}

const char *filter_option(enum filter_kind kind)
{
	return tests[kind].option;
}

void filter_default_parent(struct filter *filter)
{
	if (!filter->patterns[FILTER_PARENT])
		error_free(filter_add(filter, FILTER_PARENT, DEFAULT_PARENT));
}

void filter_fini(struct filter *filter)
{
	label_filter_fini(&filter->labels);
	vector_fini(&filter->parallelism);
	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++) {
		interner_fini(&filter->lists[kind]);
		if (filter->patterns[kind])
			regfree(filter->patterns[kind]);
		free(filter->patterns[kind]);
	}
}

void filter_request(const struct filter *filter, struct request *request)
{
	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++)
		if (filter->on_task & MARK(kind))
			request_label(request, tests[kind].label);
	request->symbols |=
		filter->on_leaf & ~MARK(FILTER_DSO) || filter->on_stack || filter->on_calls;
	request->lines |=
		filter->on_calls || (filter_names_callers(filter) && filter->sites.inlines);
	request->symbols |= filter->sites.hide_unresolved;
	request->stacks |= filter->skip_inner || filter->on_stack || filter->on_calls;
	if (filter->parallelism.count)
		request_label(request, PARALLELISM_LABEL);
	request->times = filter->times;
	request->cpus = filter->cpus;
	request->on_off = filter->on_off;
}

struct frame_names filter_site_names(const struct profile *profile, struct site site)
{
	const struct profile_dso *dso = frame_dso(profile, profile_frame(profile, site.frame));

	return (struct frame_names){ dso->name, dso->path, .symbol = site_names(profile, site) };
}

uint32_t filter_marks(const struct filter *filter, uint32_t wanted, struct frame_names frame)
{
	uint32_t marks = frame.symbol.name ? MARK_NAMED : 0;

	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++)
		if (wanted & MARK(kind) && tests[kind].marks(filter, kind, frame))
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

uint32_t filter_task_marks(const struct filter *filter, const char *comm, int32_t pid, int32_t tid)
{
	return (filter_passes(filter, FILTER_COMM, comm) ? MARK(FILTER_COMM) : 0) |
	       (passes_id(filter, FILTER_PID, pid) ? MARK(FILTER_PID) : 0) |
	       (passes_id(filter, FILTER_TID, tid) ? MARK(FILTER_TID) : 0);
}

bool filter_shows_task(const struct filter *filter, const char *comm, int32_t pid, int32_t tid)
{
	return !(filter->on_task & ~filter_task_marks(filter, comm, pid, tid));
}

const char *filter_only_name(const struct filter *filter, enum filter_kind kind)
{
	return interner_count(&filter->lists[kind]) == 1 ? interner_get(&filter->lists[kind], 0)
							 : NULL;
}
