#include "cmd/common/code_options.h"

#include <limits.h>

#define AT(member) offsetof(struct code_options, member)

const struct cli_option code_option_group[] = {
	{ "source-prefix", 0, CLI_STRINGS, AT(prefixes),
	  CLI_VALUE("OLD=NEW", .kind = CLI_IS_FOLDER, .after = "=", .only_after = true),
	  "look under NEW for sources that were under OLD; may be repeated" },
	{ "prefix", 0, CLI_STRING, AT(root), CLI_FOLDER, "look for sources under this folder" },
	{ "prefix-strip", 0, CLI_COUNT, AT(stripped), CLI_VALUE("N"),
	  "with --prefix, leave out the first N folders of their paths" },
	{ "disassembler-style", 'M', CLI_STRING, AT(syntax), CLI_ONE_OF("SYNTAX", "att", "intel"),
	  "for x86 code (default: att)" },
	{ 0 },
};

const struct cli_option listing_option_group[] = {
	{ "source", 0, CLI_CHOICE, AT(source), NULL,
	  "put the source between the instructions (default: --source)" },
	{ "asm-raw", 0, CLI_FLAG, AT(style.shows_bytes), NULL,
	  "show the bytes of each instruction" },
	{ "percent-type", 0, CLI_STRING, AT(percent_type),
	  CLI_ONE_OF("TYPE", "local-period", "global-period", "local-hits", "global-hits"),
	  "for an instruction's share of its function or of all, by period or by samples" },
	{ 0 },
};

static void add_root_rule(struct code_options *options)
{
	struct text rule = { 0 };

	text_add_char(&rule, '/');
	for (uint64_t i = 0; i < min_u64(options->stripped, PATH_MAX); i++)
		text_add(&rule, "*/");
	text_printf(&rule, "=%s%s", options->root, ends_with(options->root, "/") ? "" : "/");
	options->root_rule = text_release(&rule);
	vector_push(&options->prefixes, options->root_rule);
}

struct error *code_options_check(struct code_options *options)
{
	options->style.hides_source = options->source == CLI_OFF;
	options->style.is_global = starts_with(options->percent_type ?: "", "global");
	options->style.by_samples = ends_with(options->percent_type ?: "", "hits");
	if (options->stripped && !options->root)
		return error_new("--prefix-strip needs --prefix");
	if (options->root && !options->root_rule)
		add_root_rule(options);
	vector_each(prefix, &options->prefixes)
		if (!strchr(*prefix, '='))
			return error_new("--source-prefix: '%s' is not OLD=NEW", *prefix);
	return NULL;
}

bool code_options_want_intel(const struct code_options *options)
{
	return options->syntax && !strcmp(options->syntax, "intel");
}

void code_options_fini(struct code_options *options)
{
	vector_fini(&options->prefixes);
	free(options->root_rule);
}
