#include "cmd/common/page_command.h"

#include <inttypes.h>

#include "cmd/common/query_options.h"

/** A page is passed on, so it names no path, and no code that was taken out of it. */
static bool is_private(const struct cli_option *option, const char *value)
{
	bool names_file = option->value->kind == CLI_IS_FILE && !option->value->only_after;

	return names_file || option->value->kind == CLI_IS_FOLDER || strstr(value, "file://") ||
	       *value == '/' || strstr(value, ",/") || !strcmp(option->name, "ignore") ||
	       !strcmp(option->name, "hide");
}

static void add_option(struct page_command *command, const struct cli_option *option,
		       const char *name, const char *value)
{
	if (value && is_private(option, value)) {
		vector_push(&command->withheld, name);
		return;
	}
	vector_push(&command->options, name);
	vector_push(&command->options, value);
}

static void add_if_given(struct page_command *command, const struct cli_option *option,
			 struct invocation *invocation)
{
	const void *value = (const char *)invocation + option->offset;
	const char *name = option->name;

	switch (option->type) {
	case CLI_FLAG:
		if (*(const bool *)value)
			add_option(command, option, name, NULL);
		break;
	case CLI_CHOICE:
		if (*(const enum cli_choice *)value == CLI_OFF)
			add_option(command, option, arena_printf(&invocation->arena, "no-%s", name),
				   NULL);
		break;
	case CLI_COUNT:
		if (*(const uint64_t *)value)
			add_option(command, option, name,
				   arena_printf(&invocation->arena, "%" PRIu64,
						*(const uint64_t *)value));
		break;
	case CLI_STRING:
	case CLI_OPTIONAL_STRING:
		if (*(const char *const *)value)
			add_option(command, option, name, *(const char *const *)value);
		break;
	case CLI_STRINGS:
		vector_each(word, (const struct string_vector *)value)
			add_option(command, option, name, *word);
		break;
	default:
		assert(false);	// the shared options have no other type
	}
}

void page_command_init(struct page_command *command, struct invocation *invocation)
{
	const struct cli_option *const groups[] = { filter_option_group, unfold_option_group,
						    share_option_group, symbol_option_group };
	bool compares = query_compares(&invocation->query);
	size_t folders = input_list_telling_folders(&invocation->answer.inputs);

	*command = (struct page_command){ .prefers_branches =
						  invocation->answer.traits.prefers_branches };
	vector_each(input, &invocation->answer.inputs)
		vector_push(&command->inputs[!compares || input->side],
			    input_short_path(input, folders));
	for (size_t i = 0; i < ARRAY_LEN(groups); i++)
		for (const struct cli_option *option = groups[i]; option->name; option++)
			add_if_given(command, option, invocation);
}

void page_command_fini(struct page_command *command)
{
	vector_fini(&command->inputs[0]);
	vector_fini(&command->inputs[1]);
	vector_fini(&command->options);
	vector_fini(&command->withheld);
}
