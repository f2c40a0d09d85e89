#include "cmd/code_options.h"

#define AT(member) offsetof(struct code_options, member)

const struct cli_option code_option_group[] = {
	{ "source-prefix", 0, CLI_STRINGS, AT(prefixes),
	  CLI_VALUE("OLD=NEW", .kind = CLI_IS_FOLDER, .after = "=", .only_after = true),
	  "look under NEW for sources that were under OLD; may be repeated" },
	{ "disassembler-style", 'M', CLI_STRING, AT(syntax), CLI_ONE_OF("SYNTAX", "att", "intel"),
	  "for x86 code (default: att)" },
	{ 0 },
};

struct error *code_options_check(const struct code_options *options)
{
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
}
