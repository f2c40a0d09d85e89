#include <inttypes.h>

#include <unistd.h>

#include "cmd/common/query_options.h"
#include "ui/stacks/stack_output.h"

enum {
	DEFAULT_STACKS = 10,
	DEFAULT_VARIANTS = 3,
	ID_DIGITS = 16
};

struct options {
	uint64_t limit, variants;
	struct string_vector ids;
	bool user, kernel;
	enum cli_choice full_names;
	const char *fields, *order, *separator, *format;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "top", 'n', CLI_LIMIT, AT(limit), CLI_N_OR_ALL,
	  "show the N heaviest stacks of each event (default: 10)" },
	{ "id", 0, CLI_STRINGS, AT(ids), CLI_VALUE("LIST"),
	  "show the stacks whose ids begin with these" },
	{ "user", 0, CLI_FLAG, AT(user), NULL, "keep only user frames" },
	{ "kernel", 0, CLI_FLAG, AT(kernel), NULL, "keep only kernel frames" },
	{ "fields", 'F', CLI_STRING, AT(fields),
	  CLI_VALUE("LIST", .kind = CLI_IS_LIST,
		    CLI_CHOICES("address", "symbol", "offset", "dso", "line")),
	  "(default: symbol)" },
	{ "variants", 0, CLI_LIMIT, AT(variants), CLI_N_OR_ALL,
	  "show the N heaviest sets of addresses or lines of a stack (default: 3)" },
	{ "order", 0, CLI_STRING, AT(order), CLI_ONE_OF("ORDER", "caller", "callee"),
	  "whichever is to come first (default: caller)" },
	{ "separator", 't', CLI_STRING, AT(separator), CLI_VALUE("SEP"),
	  "put a stack on one line, with SEP between its frames" },
	{ "full-names", 0, CLI_CHOICE, AT(full_names), NULL,
	  "keep long template names (default: --full-names, except on a terminal)" },
	CLI_TABLE_FORMAT_OPTION(AT(format)),
	{ 0 },
};

static struct error *parse_fields(const char *list, unsigned *fields)
{
	static const struct {
		const char *name, *name_in_script;
		enum frame_field field;
	} known[] = {
		{ "address", "ip", FRAME_ADDRESS },   { "symbol", "sym", FRAME_SYMBOL },
		{ "offset", "symoff", FRAME_OFFSET }, { "dso", "dso", FRAME_DSO },
		{ "line", "srcline", FRAME_LINE },
	};
	AUTO_FREE char *copy = xstrdup(list + (*list == '+'));
	char *rest = copy;

	*fields = *list == '+' ? FRAME_SYMBOL : 0;
	for (const char *word; (word = strsep(&rest, ","));) {
		size_t i = 0;

		while (i < ARRAY_LEN(known) && strcmp(word, known[i].name) != 0 &&
		       strcmp(word, known[i].name_in_script) != 0)
			i++;
		if (i == ARRAY_LEN(known))
			return error_new(
				"--fields: '%s' is not address, symbol, offset, dso or line", word);
		*fields |= known[i].field;
	}
	return NULL;
}

static struct error *parse_style(const struct options *options, enum table_format format,
				 bool is_on_terminal, struct stack_style *style)
{
	const char *order = options->order ?: "caller";

	*style = (struct stack_style){
		.order = strcmp(order, "callee") ? ORDER_CALLER : ORDER_CALLEE,
		.separator = options->separator,
		.variant_limit = options->variants,
		.full_names = cli_chosen(options->full_names, !is_on_terminal) ||
			      options->separator || format != TABLE_TEXT,
	};
	if (options->user && options->kernel)
		return error_new(
			"--user and --kernel exclude each other; both sides are the default");
	if (options->separator && !*options->separator)
		return error_new("--separator: it cannot be empty");
	if (!options->limit || !options->variants)
		return error_new("--%s: 0 would show nothing; give a larger number, or 'all'",
				 options->limit ? "variants" : "top");
	return parse_fields(options->fields ?: "symbol", &style->fields);
}

/** For each number of digits less 1, the beginnings of ids, and whether a stack has had each. */
struct id_choice {
	struct u64_map of_length[ID_DIGITS];
	bool is_given;
};

static void id_choice_fini(struct id_choice *choice)
{
	for (size_t i = 0; i < ID_DIGITS; i++)
		u64_map_fini(&choice->of_length[i]);
}

static struct error *parse_ids(const struct string_vector *lists, struct id_choice *choice)
{
	choice->is_given = lists->count;
	vector_each(list, lists) {
		AUTO_FREE char *copy = xstrdup(*list);
		char *rest = copy;

		for (const char *word; (word = strsep(&rest, ","));) {
			size_t length = strlen(word);

			if (!length || length > ID_DIGITS ||
			    word[strspn(word, "0123456789abcdefABCDEF")])
				return error_new("--id: '%s' is not 1 to 16 hexadecimal digits",
						 word);
			*u64_map_at(&choice->of_length[length - 1], strtoull(word, NULL, 16)) =
				false;
		}
	}
	return NULL;
}

static bool is_chosen(struct id_choice *choice, uint64_t id)
{
	bool chosen = !choice->is_given;

	for (size_t i = ID_DIGITS; choice->is_given && i--; id >>= 4) {
		struct u64_pair *beginning =
			u64_map_find(&choice->of_length[i], &(struct u64_pair){ .key = id });

		if (beginning)
			beginning->value = chosen = true;
	}
	return chosen;
}

static struct error *check_found(const struct id_choice *choice)
{
	for (int i = 0; i < ID_DIGITS; i++)
		vector_each(beginning, &choice->of_length[i])
			if (!beginning->value)
				return error_new("--id: there is no stack %0*" PRIx64
						 " with these filters and stack options",
						 i + 1, beginning->key);
	return NULL;
}

static struct error *show(struct invocation *invocation, const struct distinct_stacks *stacks,
			  struct id_choice *choice, uint64_t limit, const struct stack_style *style,
			  enum table_format format)
{
	size_t event_count = stacks->subject->profile.events.count;
	AUTO_FREE struct shortlist *lists = xcalloc(event_count, sizeof(*lists));

	vector_each(stack, &stacks->all)
		shortlist_offer(&lists[stack->event], stack,
				is_chosen(choice, stack->id) ? limit : 0);

	struct error *error = check_found(choice);

	for (size_t event = 0; event < event_count; event++)
		shortlist_trim(&lists[event], limit);
	if (!error && format == TABLE_TEXT)
		stack_text_write(stacks, lists, style, invocation_output(invocation));
	else if (!error)
		stack_table_write(stacks, lists, style, format, invocation_output(invocation));
	for (size_t event = 0; event < event_count; event++)
		shortlist_fini(&lists[event]);
	return error;
}

static struct error *run(struct invocation *invocation, const struct options *options)
{
	const struct subject *subject = &invocation->answer.subject;
	struct request *needs = &invocation->query.needs;
	AUTO(distinct_stacks_fini) struct distinct_stacks stacks = { 0 };
	AUTO(id_choice_fini) struct id_choice choice = { 0 };
	struct stack_style style = { 0 };
	enum table_format format = table_format_choose(options->format, invocation->given.output);
	struct error *error =
		parse_style(options, format, !invocation->given.output && isatty(STDOUT_FILENO),
			    &style)
			?: parse_ids(&options->ids, &choice);

	needs->lines = needs->shows_lines = style.fields & FRAME_LINE;
	error = error ?: ask_for_stacks(invocation);
	if (error)
		return error;
	distinct_stacks_init(&stacks, subject,
			     options->user     ? SIDE_USER
			     : options->kernel ? SIDE_KERNEL
					       : SIDE_BOTH);
	if (stacks.side != SIDE_BOTH && subject->selection.entries.count && !stacks.all.count)
		WARN(subject->diagnostics, "nothing-selected/frames", 1,
		     .subjects = { options->user ? "user" : "kernel" });
	return show(invocation, &stacks, &choice,
		    options->limit != CLI_NO_LIMIT_GIVEN ? options->limit
		    : choice.is_given			 ? CLI_ALL
							 : DEFAULT_STACKS,
		    &style, format);
}

struct error *stacks_command(struct invocation *invocation)
{
	struct options options = { .limit = CLI_NO_LIMIT_GIVEN, .variants = DEFAULT_VARIANTS };
	const struct cli_group groups[] = PROFILE_GROUPS(invocation, { option_group, &options });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	vector_fini(&options.ids);
	return error;
}
