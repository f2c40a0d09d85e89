#include <strings.h>

#include "cmd/cli/cli.h"
#include "util/base/typo.h"
#include "util/keys/sort_keys.h"

static const char *column_name(size_t index)
{
	return sort_keys[index].name;
}

static const char *key_name(size_t index)
{
	for (const struct sort_key *key = sort_keys; key->name; key++)
		if (!sort_key_is_measure(key) && !index--)
			return key->name;
	return NULL;
}

static const char *key_title(const char *name)
{
	const char *title = sort_key_find(name)->title;

	return title + strspn(title, " ");
}

const struct cli_value cli_sort_keys = { "KEYS", CLI_IS_LIST, .choice = key_name,
					 .about = key_title, .is_long = true };
const struct cli_value cli_columns = { "KEYS", CLI_IS_LIST, .choice = column_name,
				       .about = key_title, .is_long = true };

const char *cli_value_choice(const struct cli_value *value, size_t index)
{
	return value->choices ? value->choices[index] : value->choice ? value->choice(index) : NULL;
}

void cli_explain(const struct cli_option *option, struct text *text)
{
	const struct cli_value *value = option->value;

	if (value && !value->is_long && cli_value_choice(value, 0)) {
		bool is_list = value->kind == CLI_IS_LIST;

		text_printf(text, "%s%s", is_list ? "any of " : "", cli_value_choice(value, 0));
		for (size_t i = 1; cli_value_choice(value, i); i++)
			text_printf(text, "%s%s",
				    cli_value_choice(value, i + 1) ? ", "
				    : is_list			   ? " and "
								   : " or ",
				    cli_value_choice(value, i));
		text_add(text, *option->help == '(' ? " " : ", ");
	}
	text_add(text, option->help);
}

struct error *cli_match_choice(const struct cli_option *option, const char **word)
{
	AUTO(text_fini) struct text known = { 0 };
	const char *choice;

	for (size_t i = 0; (choice = cli_value_choice(option->value, i)); i++) {
		if (!strcasecmp(choice, *word)) {
			*word = choice;
			return NULL;
		}
		text_printf(&known, " %s", choice);
	}
	return error_wrap(typo_refuse("value", *word, text_string(&known)), "--%s", option->name);
}
