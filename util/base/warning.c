#include "util/base/warning.h"

#include <assert.h>
#include <inttypes.h>

/** "3", or with @words such as ":entry|entries}", "3 entries". */
static void add_count(struct text *text, uint64_t count, const char *words)
{
	text_printf(text, "%" PRIu64, count);
	if (*words != ':')
		return;
	words = count == 1 ? words + 1 : strchr(words, '|') + 1;
	text_printf(text, " %.*s", (int)strcspn(words, "|}"), words);
}

static void add_subjects(struct text *text, const struct warning *warning)
{
	text_add(text, warning->subjects[0] ?: "");
	if (warning->detail)
		text_printf(text, " (%s)", warning->detail);
	for (size_t i = 1; i < WARNING_SUBJECTS && warning->subjects[i]; i++)
		text_printf(text, ", %s", warning->subjects[i]);
}

static void add_member(struct text *text, const struct warning *warning, const char *name)
{
	double share = warning->share;

	if (*name == '1' || *name == '2')
		text_add(text, warning->subjects[*name - '1'] ?: "");
	else if (starts_with(name, "count") || starts_with(name, "total"))
		add_count(text, *name == 'c' ? warning->count : warning->total, name + 5);
	else if (starts_with(name, "share") || starts_with(name, "fine_share"))
		text_printf(text, "%.*f%%", *name == 'f' && share < 0.001 ? 3 : 1, 100 * share);
	else if (starts_with(name, "subjects"))
		add_subjects(text, warning);
	else if (starts_with(name, "callers"))
		text_add(text, warning->counts_callers ? "have stack frames that " : "");
	else
		text_add(text,
			 (starts_with(name, "input") ? warning->input : warning->detail) ?: "");
}

/** {NAME} is a member, {1} and {2} are subjects, and <...> is left out if the count is 0. */
static void expand(struct text *text, const struct warning *warning, const char *pattern)
{
	for (const char *at = pattern; *at; at++) {
		if (*at == '{') {
			add_member(text, warning, at + 1);
			at = strchr(at, '}');
		} else if (*at == '<' && !warning->count) {
			at = strchr(at, '>');
		} else if (*at != '<' && *at != '>') {
			text_add_char(text, *at);
		}
	}
}

bool warning_is_summary(const struct warning *warning)
{
	return warning->input && !strstr(warning_kind(warning->kind)->text, "{input}");
}

void warning_add_sentence(const struct warning *warning, struct text *text)
{
	const char *pattern = warning_kind(warning->kind)->text;

	expand(text, warning, pattern);
	// A list of causes has each one's cure beside it.
	if (warning->cure && !ends_with(pattern, ": {detail}"))
		text_printf(text, "; %s", warning->cure);
}

static void add_message(const struct warning *warning, struct text *text)
{
	bool is_summary = warning_is_summary(warning);

	if (is_summary && warning->folded == 1)
		text_printf(text, "%s: ", warning->input);
	else if (is_summary && warning->folded)
		text_printf(text,
			    "%s (the worst of %zu inputs with this warning): ", warning->input,
			    warning->folded);
	warning_add_sentence(warning, text);
	if (!is_summary && warning->folded)
		text_printf(text, " (likewise %s, %s and %zu more of the inputs)",
			    warning->alike[0], warning->alike[1], warning->folded - 3);
}

struct warning warning_copy(const struct warning *warning, struct arena *arena)
{
	const struct warning_kind *kind = warning_kind(warning->kind);
	AUTO(text_fini) struct text cure = { 0 }, message = { 0 };
	struct warning copy = *warning;
	const char **strings[] = { &copy.input,	      &copy.subjects[0], &copy.subjects[1],
				   &copy.subjects[2], &copy.detail,	 &copy.cure,
				   &copy.alike[0],    &copy.alike[1],	 &copy.message };

	assert(kind);
	copy.kind = kind->name;
	if (!copy.cure && kind->cure) {
		expand(&cure, warning, kind->cure);
		copy.cure = text_string(&cure);
	}
	add_message(&copy, &message);
	copy.message = text_string(&message);
	for (size_t i = 0; i < ARRAY_LEN(strings); i++)
		if (*strings[i])
			*strings[i] = arena_strdup(arena, *strings[i]);
	return copy;
}
