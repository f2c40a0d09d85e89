#include "cmd/input_list.h"

#include <stdio.h>

#include "cmd/protect.h"
#include "util/base/file.h"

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

static struct error *read_list(const char *path, struct arena *arena, struct string_vector *paths)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	AUTO(text_fini) struct text text = { 0 };
	FILE *file = is_stdin ? stdin : fopen(path, "re");

	if (!file)
		return error_from_errno("cannot read the list %s", name);

	struct error *error = read_text(file, name, &text);

	if (!is_stdin)
		fclose(file);
	if (error)
		return error;
	for (char *rest = (char *)text_string(&text), *line; (line = file_next_line(&rest));)
		if (line[strspn(line, " \t")])
			vector_push(paths, arena_strdup(arena, line));
	return paths->count ? NULL : error_new("%s lists no inputs; give one path to a line", name);
}

static struct error *add_list(struct invocation *invocation, const char *path,
			      struct string_vector *paths)
{
	AUTO_VECTOR struct string_vector listed = { 0 };
	const struct output *output = &invocation->output;

	if (!*path)
		return error_new("'@' needs the name of a list after it, as in @paths.txt");

	struct error *error = read_list(path, &invocation->arena, &listed);

	vector_extend(paths, listed.items, listed.count);
	vector_push(&listed, path);
	// The output is only a draft so far, which an error discards.
	return error ?: output->draft.path ? protect_paths(&listed, output->name) : NULL;
}

struct error *input_list_expand(struct invocation *invocation, const struct string_vector *words,
				struct string_vector *paths)
{
	struct error *error = NULL;

	for (size_t i = 0; i < words->count && !error; i++) {
		if (*words->items[i] == '@')
			error = add_list(invocation, words->items[i] + 1, paths);
		else
			vector_push(paths, words->items[i]);
	}
	return error;
}
