#include "util/system/perfconfig.h"

#include <ctype.h>

#include "util/system/file.h"

enum {
	LONGEST_SECTION = 256
};

void perfconfig_warn(const struct perfconfig_entry *entry, const char *cause,
		     struct diagnostics *diagnostics)
{
	WARN(diagnostics, "unused-setting", 1, .subjects = { entry->path }, .count = entry->line,
	     .detail = cause);
}

/** Takes out quotes, escapes and a comment, in place. NULL if a quote is left open. */
static char *unquote(char *value)
{
	char *to = value, *end = value;
	bool is_quoted = false;

	for (const char *c = value; *c && (is_quoted || !strchr("#;", *c)); c++) {
		if (*c == '"') {
			is_quoted = !is_quoted;
			continue;
		}
		c += *c == '\\' && c[1];
		*to++ = *c;
		if (is_quoted || !strchr(BLANKS, *c))
			end = to;
	}
	*end = 0;
	return is_quoted ? NULL : value;
}

/** Returns what is wrong with @line, or NULL. A setting may follow a section's name. */
static const char *parse_line(struct perfconfig *config, struct perfconfig_entry entry, char *line,
			      const char **section)
{
	if (*line == '[') {
		char *name = strsep(&line, "]") + 1;

		*section = line && strlen(name) < LONGEST_SECTION ? string_trim(name) : NULL;
		if (!*section)
			return "it is not a section such as [report]";
		line = string_trim(line);
	}
	if (!*line || strchr("#;", *line))
		return NULL;

	char *end = line + strcspn(line, "=#;");
	const char *value = *end == '=' ? unquote(string_trim(end + 1)) : "true";

	*end = 0;
	line = string_trim(line);
	if (!value)
		return "a quote is not closed";
	if (!*line || strpbrk(line, BLANKS) || (!*section && !strchr(line, '.')))
		return "it is not NAME = VALUE within a section such as [report]";

	char *key =
		arena_printf(&config->arena, "%s%s%s", *section ?: "", *section ? "." : "", line);

	for (char *c = key; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	entry.key = key;
	entry.value = arena_strdup(&config->arena, value);
	vector_push(&config->entries, entry);
	return NULL;
}

/** A backslash at the end of a line joins the next to it. */
static char *cut_line(char **rest, size_t *lines)
{
	char *line = *rest, *to = line;

	for (bool goes_on = true; goes_on && *rest; ++*lines) {
		char *piece = strsep(rest, "\n");
		size_t length = strcspn(piece, "\r");

		goes_on = length && piece[length - 1] == '\\' &&
			  !strchr("#;", piece[strspn(piece, BLANKS)]);
		to = (char *)memmove(to, piece, length - goes_on) + length - goes_on;
	}
	*to = 0;
	return string_trim(line);
}

void perfconfig_parse(struct perfconfig *config, const char *path, char *text,
		      struct diagnostics *diagnostics)
{
	const char *section = NULL;
	size_t lines = 0;
	bool has_warned = false;

	path = arena_strdup(&config->arena, path);
	for (char *rest = text + file_mark_size(text); rest;) {
		struct perfconfig_entry entry = { .path = path, .line = lines + 1 };
		const char *flaw = parse_line(config, entry, cut_line(&rest, &lines), &section);

		if (flaw && !has_warned)
			perfconfig_warn(&entry, flaw, diagnostics);
		has_warned |= flaw != NULL;
	}
}

static void read_file(struct perfconfig *config, const char *path, struct diagnostics *diagnostics)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	AUTO(text_fini) struct text text = { 0 };

	if (fd < 0 || !file_read_rest(fd, &text))
		return;
	if (strlen(text_string(&text)) < text.count)
		WARN(diagnostics, "unused-file", 1, .subjects = { path },
		     .detail = "it is not text in UTF-8");
	else
		perfconfig_parse(config, path, text.items, diagnostics);
}

bool perfconfig_truth(const char *value, bool *truth)
{
	static const char *const words[] = {
		"false", "true", "no", "yes", "off", "on", "0", "1", ""
	};

	for (size_t i = 0; i < ARRAY_LEN(words); i++) {
		*truth = i % 2;
		if (!strcasecmp(value, words[i]))
			return true;
	}
	return false;
}

static bool is_true(const char *value)
{
	bool truth;

	return value && perfconfig_truth(value, &truth) && truth;
}

void perfconfig_read(struct perfconfig *config, struct diagnostics *diagnostics)
{
	const char *only = getenv("PERF_CONFIG"), *home = getenv("HOME");
	AUTO_FREE char *own = xasprintf("%s/.perfconfig", home ?: "");

	if (only || !is_true(getenv("PERF_CONFIG_NOSYSTEM")))
		read_file(config, only ?: "/etc/perfconfig", diagnostics);
	if (!only && home && *home && !is_true(getenv("PERF_CONFIG_NOGLOBAL")))
		read_file(config, own, diagnostics);
}

const struct perfconfig_entry *perfconfig_find(const struct perfconfig *config, const char *key)
{
	for (size_t i = config->entries.count; i-- > 0;)
		if (!strcmp(config->entries.items[i].key, key))
			return &config->entries.items[i];
	return NULL;
}

void perfconfig_fini(struct perfconfig *config)
{
	vector_fini(&config->entries);
	arena_fini(&config->arena);
}
