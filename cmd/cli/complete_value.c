#include "cmd/cli/complete_value.h"

#include <regex.h>

#include "ui/script/script_fields.h"
#include "util/keys/sort_keys.h"
#include "util/report/graph_options.h"

/** The value at the cursor: of a list, the last item. */
struct partial {
	const char *word, *value, *item;
	struct text *answer;
};

static void begin(const struct partial *partial, const char *kind)
{
	text_printf(partial->answer, "%s\n%.*s\n", kind, (int)(partial->item - partial->word),
		    partial->word);
}

static void skip_past_last(struct partial *partial, const char *separators)
{
	for (const char *at = partial->item; *at; at++)
		if (strchr(separators, *at))
			partial->item = at + 1;
}

static void begin_list(struct partial *partial, const char *separators)
{
	skip_past_last(partial, separators);
	begin(partial, "list");
}

/** Unless the list has it already. */
static void offer(const struct partial *partial, const char *name, const char *help)
{
	for (const char *at = partial->value; at < partial->item; at += strcspn(at, ",") + 1) {
		at += *at == '+' || *at == '-';
		if (starts_with(at, name) && at[strlen(name)] == ',')
			return;
	}
	text_printf(partial->answer, "%s\t%s\n", name, help);
}

static void offer_sort_keys(struct partial *partial, bool with_measures)
{
	begin_list(partial, ",+");
	for (const struct sort_key *key = sort_keys; key->name; key++)
		if (with_measures || !sort_key_is_measure(key))
			offer(partial, key->name, key->title + strspn(key->title, " "));
}

static void offer_script_fields(struct partial *partial)
{
	skip_past_last(partial, ":");
	partial->value = partial->item;
	begin_list(partial, ",+-");
	for (int field = 0; field < FIELD_COUNT; field++)
		offer(partial, script_field_name(field), "");
}

static void offer_graph_words(struct partial *partial)
{
	begin_list(partial, ",");
	for (size_t i = 0; graph_options_word(i); i++)
		offer(partial, graph_options_word(i), "");
}

static char *without_asides(const char *help)
{
	struct text plain = { 0 };

	while (*help) {
		if (starts_with(help, " (") && strchr(help, ')'))
			help = strchr(help, ')') + 1;
		else
			text_add_char(&plain, *help++);
	}
	return text_release(&plain);
}

#define CHOICE "[a-z][-a-zA-Z0-9_]*(:[A-Z0-9,]+)?"

static void offer_choices(struct partial *partial, const char *help)
{
	enum {
		ANY_OF = 2,
		CHOICES = 3
	};
	AUTO_FREE char *plain = without_asides(help);
	regmatch_t parts[CHOICES + 1];
	regex_t opening;

	if (regcomp(&opening,
		    "^([a-z]+: )?(any of )?(" CHOICE "(, " CHOICE ")* (or|and) " CHOICE ")($|[,;])",
		    REG_EXTENDED))
		return;

	bool matches = !regexec(&opening, plain, ARRAY_LEN(parts), parts, 0);

	regfree(&opening);
	if (!matches)
		return;
	if (parts[ANY_OF].rm_so >= 0)
		begin_list(partial, ",+");
	else
		begin(partial, "words");
	plain[parts[CHOICES].rm_eo] = '\0';
	for (char *rest = plain + parts[CHOICES].rm_so, *name; (name = strsep(&rest, " "));) {
		name[strcspn(name, ",ABCDEFGHIJKLMNOPQRSTUVWXYZ")] = '\0';  // wdiff:W0,W1
		if (strcmp(name, "or") != 0 && strcmp(name, "and") != 0)
			offer(partial, name, "");
	}
}

void complete_value(const struct cli_option *option, const char *word, const char *value,
		    struct text *answer)
{
	struct partial partial = { word, value, value, answer };
	const char *kind = option->value_name;

	if (starts_with(kind, "FILE")) {
		partial.item += *value == '@' && strchr(option->help, '@');
		begin(&partial, "files");
	} else if (!strcmp(kind, "LIST") && starts_with(value, "file://")) {
		partial.item += strlen("file://");
		begin(&partial, "files");
	} else if (!strcmp(kind, "DIR")) {
		begin(&partial, "folders");
	} else if (!strcmp(kind, "OLD=NEW") && strchr(value, '=')) {
		partial.item = strchr(value, '=') + 1;
		begin(&partial, "folders");
	} else if (!strcmp(kind, "KEYS")) {
		offer_sort_keys(&partial, !strcmp(option->name, "fields"));
	} else if (!strcmp(kind, "[TYPE:]LIST")) {
		offer_script_fields(&partial);
	} else if (!strcmp(kind, "WORDS")) {
		offer_graph_words(&partial);
	} else if (option->type == CLI_LIMIT) {
		begin(&partial, "words");
		offer(&partial, "all", "");
	} else {
		offer_choices(&partial, option->help);
	}
}
