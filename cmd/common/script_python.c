#include "cmd/common/script_python.h"

#include <glob.h>
#include <unistd.h>

#include "util/system/file.h"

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

static const char *installed_script(const char *name, struct arena *arena)
{
	return arena_printf(arena, "%s/scripts/python/%s%s", perf_folder(), name,
			    ends_with(name, ".py") ? "" : ".py");
}

/** perf runs an installed script through a wrapper, and some give it even the options. */
static bool takes_options(const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/scripts/python/bin/%s-report", perf_folder(), name);
	AUTO_CLOSE int fd = file_open_regular(path);
	AUTO(text_fini) struct text wrapper = { 0 };

	return fd >= 0 && file_read_rest(fd, &wrapper) &&
	       strstr(text_string(&wrapper), "-- \"$@\"");
}

/** Puts "--" before the words from @first on, but for those that name the recording. */
static void hand_over_words(struct invocation *invocation, int first)
{
	AUTO_VECTOR struct string_vector words = { 0 }, theirs = { 0 };
	const char *const *argv = (const char *const *)invocation->argv;

	vector_extend(&words, argv, first);
	for (int i = first; i < invocation->argc; i++) {
		bool is_input = !strcmp(argv[i], "-i") || !strcmp(argv[i], "--input");

		if (is_input && i + 1 < invocation->argc)
			vector_push(&words, argv[i++]);
		if (is_input || starts_with(argv[i], "--input="))
			vector_push(&words, argv[i]);
		else if (theirs.count || strcmp(argv[i], "--") != 0)
			vector_push(&theirs, argv[i]);
	}
	vector_push(&words, "--");
	vector_extend(&words, theirs.items, theirs.count);
	invocation->argc = (int)words.count;
	vector_push(&words, NULL);
	invocation->argv =
		arena_copy(&invocation->arena, words.items, words.count * sizeof(char *));
}

bool script_python_take_report(struct invocation *invocation)
{
	if (invocation->argc < 3 || strcmp(invocation->argv[1], "report") != 0)
		return false;

	const char *name = invocation->argv[2];
	const char *path = installed_script(name, &invocation->arena);

	invocation->argv[1] = (char *)"-s";
	if (invocation->is_completing || access(path, F_OK))
		return true;
	invocation->argv[2] = (char *)path;
	if (takes_options(name))
		hand_over_words(invocation, 3);
	return true;
}

static struct error *find_script(struct python_options *options, struct arena *arena)
{
	const char *name = options->script;

	perf_folder();	// for the script's imports
	if (!strncasecmp(name, "perl:", strlen("perl:")) || ends_with(name, ".pl"))
		return error_new("--script: Perl is not supported, only Python");
	if (!strncasecmp(name, "python:", strlen("python:")) || starts_with(name, "py:"))
		name = strchr(name, ':') + 1;
	options->script = name;
	if (access(name, F_OK) && !strchr(name, '/'))
		options->script = installed_script(name, arena);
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
