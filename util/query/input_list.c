#include "util/query/input_list.h"

#include <stdio.h>
#include <unistd.h>

#include "util/base/interner.h"
#include "util/system/file.h"

/** Stops at the first byte that no list has, as a recording given by mistake may be huge. */
static struct error *read_text(FILE *file, const char *name, struct text *text)
{
	for (int c; (c = getc(file)) != EOF; text_add_char(text, (char)c))
		if (c < ' ' && c != '\t' && c != '\r' && c != '\n')
			return error_new(
				"%s is not a list of paths in UTF-8 text; name a recording or a profile without the @",
				name);
	return ferror(file) ? error_from_errno("cannot read the list %s", name) : NULL;
}

static struct error *add_line(struct input_list *inputs, char *line, uint32_t side,
			      struct arena *arena)
{
	char *path = strsep(&line, "\t");
	struct input input = { access(path, F_OK) ? string_trim(path) : path, .side = side };
	AUTO_VECTOR struct new_labels labels = { 0 };
	struct error *error =
		*input.path ? NULL : error_new("a line begins with a tab, and not a path");

	for (char *word; line && !error && (word = strtok_r(line, "\t", &line));)
		if (word[strspn(word, " ")])
			error = error_wrap(new_labels_add(&labels, word, arena), "the labels of %s",
					   input.path);
	if (labels.count)
		input.labels =
			(struct new_labels){ arena_copy(arena, labels.items,
							labels.count * sizeof(*labels.items)),
					     labels.count, labels.count };
	vector_push(inputs, input);
	return error;
}

static struct error *read_list(struct input_list *inputs, const char *path, uint32_t side,
			       struct arena *arena)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	AUTO(text_fini) struct text text = { 0 };
	FILE *file = is_stdin ? stdin : fopen(path, "re");
	size_t before = inputs->count;

	if (!file)
		return error_from_errno("cannot read the list %s", name);

	struct error *error = read_text(file, name, &text);

	if (!is_stdin)
		fclose(file);
	for (char *rest = arena_strdup(arena, text_string(&text)), *line;
	     !error && (line = file_next_line(&rest));)
		if (line[strspn(line, " \t")])
			error = error_wrap(add_line(inputs, line, side, arena), "%s", name);
	if (!error && inputs->count == before)
		return error_new("%s lists no inputs; give one path to a line", name);
	return error;
}

struct error *input_list_add(struct input_list *inputs, const char *word, uint32_t side,
			     struct arena *arena)
{
	if (!strcmp(word, "@"))
		return error_new("'@' needs the name of a list after it, as in @paths.txt");
	if (*word == '@')
		return read_list(inputs, word + 1, side, arena);
	vector_push(inputs, (struct input){ word, .side = side });
	return NULL;
}

const char *input_short_path(const struct input *input, size_t folders)
{
	const char *path = input->path, *start = path + strlen(path);

	for (size_t i = 0; i <= folders && start > path; i++) {
		while (start > path && start[-1] == '/')
			start--;
		while (start > path && start[-1] != '/')
			start--;
	}
	return start;
}

static size_t count_short_paths(const struct input_list *inputs, size_t folders)
{
	AUTO(interner_fini) struct interner paths = { 0 };

	vector_each(input, inputs)
		interner_add_string(&paths, input_short_path(input, folders));
	return interner_count(&paths);
}

size_t input_list_telling_folders(const struct input_list *inputs)
{
	size_t folders = 0, distinct = count_short_paths(inputs, SIZE_MAX);

	while (count_short_paths(inputs, folders) < distinct)
		folders++;
	return folders;
}

const char *input_list_title(const struct input_list *inputs, uint32_t side, struct arena *arena)
{
	const char *first = DEFAULT_INPUT;
	size_t count = 0;
	bool compares = false;

	vector_each(input, inputs)
		compares |= input->side != side;

	size_t folders = compares ? input_list_telling_folders(inputs) : 0;

	vector_each(input, inputs)
		if (input->side == side && !count++)
			first = strcmp(input->path, "-") ? input_short_path(input, folders)
							 : "standard input";
	return count > 1 ? arena_printf(arena, "%s and %zu more", first, count - 1) : first;
}
