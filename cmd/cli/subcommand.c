#include "cmd/cli/subcommand.h"

#include <unistd.h>

#include "cmd/cli/complete.h"

DEFINE_VECTOR(cli_groups, struct cli_group);

static void gather(struct cli_groups *groups, const struct subcommand *list,
		   const struct subcommand *only, void *values, const struct cli_group *shared)
{
	groups->count = 0;
	for (const struct subcommand *row = list; row->name; row++)
		if (row->options && (!only || row == only))
			vector_push(groups, (struct cli_group){ row->options, values });
	do
		vector_push(groups, *shared);
	while (shared++->options);
}

static const struct subcommand *find(const struct subcommand *list, const char *word)
{
	for (; word && strlen(word) >= 3 && list->name; list++)
		if (starts_with(list->name, word))
			return list;
	return NULL;
}

struct error *subcommand_parse(const struct subcommand *list, void *values,
			       const struct cli_group *shared, struct invocation *invocation,
			       size_t *position)
{
	const struct command *command = invocation->command;
	AUTO_VECTOR struct cli_groups groups = { 0 };
	AUTO_VECTOR struct string_vector words = { 0 };

	gather(&groups, list, NULL, values, shared);

	const char *word =
		complete_first_operand(&(struct cli){ .groups = groups.items }, invocation);
	const struct subcommand *chosen = find(list, word);

	if (chosen && chosen->refusal && !invocation->is_completing)
		return error_new("'%s %s' is not supported: %s", command->name, chosen->name,
				 chosen->refusal);
	gather(&groups, list, chosen, values, shared);

	struct error *error = NULL;

	// The words after one that is no subcommand may be a program's, as in `stat ls -l`.
	if (chosen || !word || invocation->is_completing)
		error = cli_parse(&(struct cli){ groups.items, .operands = &words }, invocation);
	if (error || invocation->asked_for_help)
		return error;
	if (!chosen)
		return error_new(
			"usage: perfsift %s %s; perfsift only reads what 'perf %s record' wrote",
			command->name, command->arguments, command->name);
	if (words.count > 1)
		return error_new("unexpected argument '%s'; a recording is named with -i",
				 words.items[1]);
	*position = (size_t)(chosen - list);
	return NULL;
}

void subcommand_write_to_stderr(struct invocation *invocation)
{
	if (!invocation->given.output)
		invocation->output = (struct output){ .fd = STDERR_FILENO,
						      .name = "standard error",
						      .diagnostics = &invocation->diagnostics };
}
