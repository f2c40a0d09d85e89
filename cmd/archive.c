#include "cmd/common/protect.h"
#include "cmd/common/query_options.h"
#include "util/archive/pack.h"

static const struct cli_option option_group[] = {
	{ "output", 'o', CLI_STRING, 0, CLI_FILE,
	  "ends in .tar, .tar.bz2, .gz, .xz or .zst (default: RECORDING.tar.bz2)" },
	{ 0 },
};

static char *default_output(const char *recording)
{
	size_t length = strlen(recording);

	if (!strcmp(recording, "-"))
		return xstrdup("perf.data.tar.bz2");
	while (length && recording[length - 1] == '/')
		length--;
	return xasprintf("%.*s.tar.bz2", (int)length, recording);
}

static struct error *write_archive(struct invocation *invocation, const char *output)
{
	AUTO(manifest_fini) struct manifest manifest = { 0 };
	struct error *error = manifest_init(&manifest, &invocation->answer.replay)
				      ?: pack_write(&manifest, output, &invocation->diagnostics);

	if (error)
		return error;

	struct text *text = &invocation_output(invocation)->text;

	text_add_visible(text, output);
	text_printf(text, " holds %zu file%s. Give it to --archive, or unpack it into ~/.debug.\n",
		    manifest.file_count, text_plural(manifest.file_count));
	vector_each(member, &manifest.members) {
		if (!member->source && !member->size)
			continue;
		text_add(text, "  included  ");
		text_add_visible(text, member->source ?: member->name);
		text_add_char(text, '\n');
	}
	for (uint32_t i = 0; i < interner_count(&manifest.left_out); i++) {
		text_add(text, "  left out  ");
		text_add_visible(text, interner_get(&manifest.left_out, i));
		text_add_char(text, '\n');
	}
	if (interner_count(&manifest.left_out))
		WARN(&invocation->diagnostics, "left-out", 1,
		     .subjects = { interner_get(&manifest.left_out, 0) },
		     .count = interner_count(&manifest.left_out) - 1);
	return NULL;
}

struct error *archive_command(struct invocation *invocation)
{
	const char *named = NULL;
	const struct cli_group groups[] = {
		{ input_option_group, invocation },
		{ option_group, (void *)&named },
		{ symbol_option_group, invocation },
		{ 0 },
	};
	struct error *error = cli_parse(
		&(struct cli){ groups, .operands = &invocation->given.paths }, invocation);

	if (error || invocation->asked_for_help)
		return error;

	const char *recording =
		invocation->given.paths.count ? invocation->given.paths.items[0] : "perf.data";
	AUTO_FREE char *output = named ? xstrdup(named) : default_output(recording);

	invocation->query.needs.symbols = true;
	// Every binary that a trace passes through is needed to decode it again.
	invocation->query.itrace = ITRACE_FOR_CALLS;
	error = prepare_query(invocation) ?: protect_inputs(invocation, output) ?: pack_check_name(output);
	return error ?: ask_for_samples(invocation, NULL) ?: write_archive(invocation, output);
}
