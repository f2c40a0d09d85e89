#include "cmd/script_python.h"

#include <glob.h>
#include <unistd.h>

#define STARTER "perf-script.py"
#define AT(member) offsetof(struct python_options, member)

const struct cli_option python_option_group[] = {
	{ "script", 's', CLI_STRING, AT(script), CLI_FILE,
	  "run this Python script, or one of perf's, with the words that follow" },
	{ "gen-script", 'g', CLI_STRING, AT(language), CLI_VALUE("LANGUAGE", CLI_CHOICES("python")),
	  "to write " STARTER ", with a handler for each event" },
	{ "list", 'l', CLI_FLAG, AT(lists), NULL, "list the scripts that perf has installed" },
	{ 0 },
};

/** Where perf keeps its scripts, which read this variable to find their modules. */
static const char *perf_folder(void)
{
	const char *usual = access("/usr/libexec/perf-core/scripts", F_OK)
				    ? "/usr/lib/perf-core"
				    : "/usr/libexec/perf-core";

	setenv("PERF_EXEC_PATH", usual, false);
	return getenv("PERF_EXEC_PATH") ?: usual;
}

struct error *script_python_list(struct text *text)
{
	AUTO_FREE char *pattern = xasprintf("%s/scripts/python/*.py", perf_folder());
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return error_new("there is no %s; install perf, or set PERF_EXEC_PATH", pattern);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		text_add_visible(text, base_name(found.gl_pathv[i]));
		text_add_char(text, '\n');
	}
	globfree(&found);
	return NULL;
}

static struct error *find_script(struct python_options *options, struct arena *arena)
{
	const char *name = options->script, *folder = perf_folder();

	if (!strncasecmp(name, "perl:", strlen("perl:")) || ends_with(name, ".pl"))
		return error_new("--script: Perl is not supported, only Python");
	if (!strncasecmp(name, "python:", strlen("python:")) || starts_with(name, "py:"))
		name = strchr(name, ':') + 1;
	options->script = name;
	if (access(name, F_OK) && !strchr(name, '/'))
		options->script = arena_printf(arena, "%s/scripts/python/%s%s", folder, name,
					       ends_with(name, ".py") ? "" : ".py");
	return access(options->script, R_OK) ? error_from_errno("--script: cannot read %s", name)
					     : NULL;
}

static struct error *place_starter(struct query_words *given, const char *language)
{
	if (strcasecmp(language, "python") != 0 && strcasecmp(language, "py") != 0)
		return error_new("--gen-script: '%s' is not supported, only python", language);
	if (!given->output && !given->force && !access(STARTER, F_OK))
		return error_new(STARTER
				 " exists; use --force to replace it, or -o for another name");
	given->output = given->output ?: STARTER;
	return NULL;
}

struct error *script_python_prepare(struct invocation *invocation, struct python_options *options)
{
	if (options->script && options->language)
		return error_new("--script runs a script and --gen-script writes one; give one");
	if (options->arguments.count && !options->script)
		return error_new(
			"unexpected argument '%s'; a recording is named with -i, and a script with -s",
			options->arguments.items[0]);
	if (options->language)
		return place_starter(&invocation->given, options->language);
	if (!options->script)
		return NULL;
	invocation->query.jobs = 1;
	return find_script(options, &invocation->arena);
}
