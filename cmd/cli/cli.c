#include "cmd/cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>

#include "cmd/cli/complete.h"
#include "cmd/cli/help.h"
#include "cmd/cli/settings.h"
#include "util/base/arena.h"
#include "util/base/typo.h"

enum {
	OPERAND = 1,
	FIRST_LONG_CODE = 256
};

struct parser {
	// getopt_long() reports each as its position plus FIRST_LONG_CODE.
	VECTOR(struct cli_spelling) spellings;
	VECTOR(struct option) long_options;
	struct text letters;
	struct arena arena;
};

static void add_spelling(struct parser *parser, const char *name, struct cli_spelling spelling)
{
	int argument = !spelling.option || cli_is_switch(spelling.option) ? no_argument
		       : spelling.option->type == CLI_OPTIONAL_STRING	  ? optional_argument
									  : required_argument;

	vector_push(&parser->long_options,
		    (struct option){ name, argument, NULL,
				     FIRST_LONG_CODE + (int)parser->spellings.count });
	vector_push(&parser->spellings, spelling);
	if (spelling.option && spelling.option->letter && !spelling.negated) {
		text_add_char(&parser->letters, spelling.option->letter);
		text_repeat(&parser->letters, ':', argument);
	}
}

bool cli_is_shadowed(const struct cli *cli, const struct cli_option *option)
{
	for (const struct cli_group *group = cli->groups; group->options; group++)
		for (const struct cli_option *first = group->options; first->name; first++)
			if (!strcmp(first->name, option->name))
				return first != option;
	return false;
}

static void parser_init(struct parser *parser, const struct cli *cli)
{
	// Operands come back in order, and a missing value is told apart from an unknown option.
	text_add(&parser->letters, "-:h");
	add_spelling(parser, "help", (struct cli_spelling){ 0 });
	cli_each_option(option, cli) {
		void *value = (char *)group_->values + option->offset;

		add_spelling(parser, option->name, (struct cli_spelling){ option, value, false });
		if (cli_is_negatable(option))
			add_spelling(parser, arena_printf(&parser->arena, "no-%s", option->name),
				     (struct cli_spelling){ option, value, true });
	}
	vector_push(&parser->long_options, (struct option){ 0 });
}

static void parser_fini(struct parser *parser)
{
	vector_fini(&parser->spellings);
	vector_fini(&parser->long_options);
	text_fini(&parser->letters);
	arena_fini(&parser->arena);
}

static const struct cli_spelling *find_spelling(const struct parser *parser, int code)
{
	if (code >= FIRST_LONG_CODE)
		return &parser->spellings.items[code - FIRST_LONG_CODE];
	vector_each(spelling, &parser->spellings)
		if (spelling->option ? spelling->option->letter == code : code == 'h')
			return spelling;
	return NULL;
}

static struct error *store_number(const struct cli_spelling *spelling, const char *text)
{
	const char *name = spelling->option->name;
	char *end;

	errno = 0;
	if (spelling->option->type == CLI_LIMIT && !strcmp(text, "all")) {
		*(uint64_t *)spelling->value = CLI_ALL;
		return NULL;
	}
	if (spelling->option->type != CLI_PERCENT) {
		*(uint64_t *)spelling->value = strtoull(text, &end, 10);
		if (!isdigit((unsigned char)*text) || *end || errno)
			return error_new("--%s: '%s' is not a whole number", name, text);
		return NULL;
	}

	double percent = strtod(text, &end);

	if (end == text || end[*end == '%'] || !(percent >= 0 && percent <= 100))
		return error_new("--%s: '%s' is not a percentage from 0 to 100", name, text);
	*(double *)spelling->value = percent;
	return NULL;
}

struct error *cli_store(const struct cli_spelling *spelling, const char *word, struct arena *arena)
{
	const struct cli_option *option = spelling->option;

	if (word && option->value && option->value->kind == CLI_IS_CHOICE &&
	    (*word || option->type != CLI_OPTIONAL_STRING)) {
		struct error *error = cli_match_choice(option, &word);

		if (error)
			return error;
	}
	switch (option->type) {
	case CLI_FLAG:
		*(bool *)spelling->value = !spelling->negated;
		return NULL;
	case CLI_REPEATS:
		*(uint64_t *)spelling->value =
			spelling->negated ? 0 : *(uint64_t *)spelling->value + 1;
		return NULL;
	case CLI_CHOICE:
		*(enum cli_choice *)spelling->value = spelling->negated ? CLI_OFF : CLI_ON;
		return NULL;
	case CLI_STRING:
	case CLI_OPTIONAL_STRING:
		if (option->value && option->value->joint && *(const char **)spelling->value)
			word = arena_printf(arena, "%s%s%s", *(const char **)spelling->value,
					    option->value->joint, word);
		*(const char **)spelling->value = word ?: "";
		return NULL;
	case CLI_STRINGS:
	case CLI_WORDS:
		vector_push((struct string_vector *)spelling->value, word);
		return NULL;
	default:
		return store_number(spelling, word);
	}
}

static bool has_operand_next(const struct invocation *invocation)
{
	return optind < invocation->argc && *invocation->argv[optind] != '-';
}

static struct error *take(const struct cli_spelling *spelling, struct invocation *invocation)
{
	enum cli_type type = spelling->option->type;
	const char *word = optarg;

	// As in perf, an optional value may also be the next word.
	if (type == CLI_OPTIONAL_STRING && !word && has_operand_next(invocation))
		word = invocation->argv[optind++];

	struct error *error = cli_store(spelling, word, &invocation->arena);

	while (!error && type == CLI_WORDS && has_operand_next(invocation))
		error = cli_store(spelling, invocation->argv[optind++], &invocation->arena);
	return error;
}

static bool is_given(const struct cli_option *option, const void *value)
{
	switch (option->type) {
	case CLI_FLAG:
		return *(const bool *)value;
	case CLI_CHOICE:
		return *(const enum cli_choice *)value != CLI_UNSET;
	case CLI_STRING:
	case CLI_OPTIONAL_STRING:
		return *(const char *const *)value;
	case CLI_STRINGS:
	case CLI_WORDS:
		return ((const struct string_vector *)value)->count;
	case CLI_PERCENT:
		return *(const double *)value > 0;
	default:
		return *(const uint64_t *)value && *(const uint64_t *)value != CLI_NO_LIMIT_GIVEN;
	}
}

const struct cli_option *cli_first_given(struct cli_group group)
{
	for (const struct cli_option *option = group.options; option->name; option++)
		if (is_given(option, (const char *)group.values + option->offset))
			return option;
	return NULL;
}

static struct error *refuse_unknown(const struct parser *parser, const char *command,
				    const char *option)
{
	AUTO(text_fini) struct text candidates = { 0 };

	vector_each(known, &parser->long_options)
		if (known->name && starts_with(option, "--") &&
		    starts_with(known->name, option + 2))
			text_printf(&candidates, " --%s", known->name);
	if (candidates.count)
		return error_new("%s is ambiguous; choose from:%s", option,
				 text_string(&candidates));

	struct error *error = left_out_refuse(command, option, true);

	if (error)
		return error;

	struct typo typo = { .typed = option + strspn(option, "-") };

	vector_each(known, &parser->long_options)
		if (known->name)
			typo_consider(&typo, known->name);
	if (typo.meant)
		return error_new("unknown option %s; did you mean --%s?", option, typo.meant);
	return error_new("unknown option %s; see 'perfsift %s --help'", option, command);
}

static struct error *refuse(const struct parser *parser, const char *command, const char *option,
			    int code)
{
	if (code == ':')
		return error_new("%s needs a value; see 'perfsift %s --help'", option, command);
	if (optopt >= FIRST_LONG_CODE)
		return error_new("%s takes no value; see 'perfsift %s --help'", option, command);
	return refuse_unknown(parser, command, option);
}

/** Whether @word is like -stdio, which would be taken for -s tdio. */
static bool lacks_a_dash(const struct parser *parser, const char *word)
{
	vector_each(known, &parser->long_options)
		if (known->name && *word == '-' && !strcmp(known->name, word + 1))
			return true;
	return false;
}

struct error *cli_parse(const struct cli *cli, struct invocation *invocation)
{
	AUTO(parser_fini) struct parser parser = { 0 };
	const char *command = invocation->command->name;
	AUTO(interner_fini) struct interner given = { 0 };
	AUTO_VECTOR struct string_vector unwanted = { 0 };
	struct string_vector *operands = cli->operands ?: &unwanted;
	struct error *error = NULL;

	if (invocation->is_completing) {
		complete_arguments(cli, invocation);
		invocation->asked_for_help = true;
		return NULL;
	}
	parser_init(&parser, cli);
	while (!error && !invocation->asked_for_help && optind < invocation->argc &&
	       !(cli->passes_on && operands->count)) {
		const char *word = invocation->argv[optind];
		int code =
			getopt_long(invocation->argc, invocation->argv,
				    text_string(&parser.letters), parser.long_options.items, NULL);
		const struct cli_spelling *spelling = find_spelling(&parser, code);
		const char *option =
			starts_with(word, "--")
				? arena_string(&parser.arena, word, strcspn(word, "="))
				: arena_printf(&parser.arena, "-%c", spelling ? code : optopt);

		if (code == -1)
			break;
		if (code == OPERAND)
			vector_push(operands, optarg);
		else if (lacks_a_dash(&parser, word))
			error = error_new("unknown option %s; did you mean -%s?", word, word);
		else if ((error = left_out_refuse(command, option, false)))
			break;	// and not taken for the abbreviation of another
		else if (!spelling)
			error = refuse(&parser, command, option, code);
		else if (spelling->option)
			error = take(spelling, invocation);
		else
			invocation->asked_for_help = true;
		if (spelling && spelling->option)
			interner_add_string(&given, spelling->option->name);
	}
	if (invocation->asked_for_help) {
		help_list_options(cli, invocation->command, &invocation->output);
		return NULL;
	}
	for (; optind < invocation->argc; optind++)
		vector_push(operands, invocation->argv[optind]);
	if (!error && unwanted.count)
		return error_new("unexpected argument '%s'; a recording is named with -i",
				 unwanted.items[0]);
	if (error)
		return error;
	settings_apply(cli, invocation, &given);
	invocation->output.is_paged =
		cli_chosen(invocation->given.pager, !invocation->command->is_unpaged);
	return NULL;
}
