#include "util/select/filter.h"

#include "util/system/file.h"

static const char *const option_of_kind[FILTER_KINDS] = {
	[FILTER_COMM] = "--comms", [FILTER_PID] = "--pid",	  [FILTER_TID] = "--tid",
	[FILTER_DSO] = "--dsos",   [FILTER_SYMBOL] = "--symbols",
};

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
		return error_new("%s: '%s' is not a number", option_of_kind[kind], name);
	interner_add(&filter->lists[kind], &id, sizeof(id));
	return NULL;
}

static struct error *add_file(struct filter *filter, enum filter_kind kind, const char *path)
{
	AUTO(text_fini) struct text text = { 0 };
	struct error *error = file_read(path, &text);
	char *rest = (char *)text_string(&text), *line = file_next_line(&rest);

	if (!error && !line)
		return error_new("%s lists no names", path);
	for (; !error && line; line = file_next_line(&rest))
		error = error_wrap(add_name(filter, kind, line), "%s", path);
	return error;
}

struct error *filter_parse(struct filter *filter, const char *const lists[FILTER_KINDS])
{
	struct error *error = NULL;

	for (enum filter_kind kind = 0; kind < FILTER_KINDS && !error; kind++) {
		AUTO_FREE char *copy = xstrdup(lists[kind] ?: "");
		char *rest, *name = strtok_r(copy, ",", &rest);

		if (lists[kind] && !name)
			return error_new(
				"%s: the list is empty; give at least one item, or leave the option out",
				option_of_kind[kind]);
		// A C++ name can hold commas, so the whole list is tried as one name as well.
		if (kind == FILTER_SYMBOL && name && *rest)
			interner_add_string(&filter->lists[kind], lists[kind]);
		for (; name && !error; name = strtok_r(NULL, ",", &rest))
			error = starts_with(name, "file://")
					? add_file(filter, kind, name + strlen("file://"))
					: add_name(filter, kind, name);
	}
	return error;
}

void filter_fini(struct filter *filter)
{
	for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++)
		interner_fini(&filter->lists[kind]);
}

void filter_request(const struct filter *filter, struct request *request)
{
	if (filter_tests(filter, FILTER_COMM))
		request_label(request, "comm");
	if (filter_tests(filter, FILTER_PID))
		request_label(request, "pid");
	if (filter_tests(filter, FILTER_TID))
		request_label(request, "tid");
	request->symbols |= filter_tests(filter, FILTER_SYMBOL);
}

bool filter_passes(const struct filter *filter, enum filter_kind kind, const char *name)
{
	return !filter_tests(filter, kind) ||
	       (name && interner_has_string(&filter->lists[kind], name));
}

bool filter_passes_id(const struct filter *filter, enum filter_kind kind, int32_t id)
{
	return !filter_tests(filter, kind) ||
	       interned_table_find(&filter->lists[kind].table,
				   &(struct interned){ &id, sizeof(id) });
}

bool filter_passes_task(const struct filter *filter, const struct task *task)
{
	struct task_name_buffer buffer;

	return (!filter_tests(filter, FILTER_COMM) ||
		filter_passes(filter, FILTER_COMM, task_name(task->name, task->tid, &buffer))) &&
	       filter_passes_id(filter, FILTER_PID, task->pid) &&
	       filter_passes_id(filter, FILTER_TID, task->tid);
}

bool filter_passes_code(const struct filter *filter, const char *dso_name, const char *dso_path,
			const char *symbol)
{
	return (filter_passes(filter, FILTER_DSO, dso_name) ||
		filter_passes(filter, FILTER_DSO, dso_path)) &&
	       filter_passes(filter, FILTER_SYMBOL, symbol);
}

const char *filter_only_name(const struct filter *filter, enum filter_kind kind)
{
	return interner_count(&filter->lists[kind]) == 1 ? interner_get(&filter->lists[kind], 0)
							 : NULL;
}
