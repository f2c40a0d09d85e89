#include "cmd/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "cmd/input_list.h"
#include "cmd/protect.h"
#include "util/query/label_filter.h"
#include "util/symbols/symbol_cache.h"
#include "util/system/resources.h"

#define AT(member) offsetof(struct input_options, member)

const struct cli_option recording_option_group[] = {
	{ "input", 'i', CLI_STRINGS, AT(paths), CLI_INPUT("FILE"),
	  "a recording, - for standard input, or @LIST of paths (default: perf.data)" },
	{ "force", 'f', CLI_FLAG, AT(force), NULL,
	  "accepted as in perf; a file's owner is never checked" },
	{ "jobs", 0, CLI_COUNT, AT(jobs), CLI_VALUE("N"),
	  "threads to use (default: all available cores)" },
	{ "strict", 0, CLI_FLAG, AT(strict), NULL, "exit with status 2 if there is any warning" },
	{ 0 },
};

const struct cli_option where_option_group[] = {
	{ "where", 0, CLI_STRINGS, AT(where), CLI_VALUE("KEY=VALUE[,VALUE...]"),
	  "count only samples that have this label; may be repeated" },
	{ 0 },
};

const struct cli_option symbol_option_group[] = {
	{ "symfs", 0, CLI_STRING, AT(symfs), CLI_FOLDER, "look for binaries under this folder" },
	{ "buildid-dir", 0, CLI_STRING, AT(buildid_dir), CLI_FOLDER,
	  "perf's build-id cache (default: ~/.debug)" },
	{ "debug-dir", 0, CLI_STRINGS, AT(debug_dirs), CLI_FOLDER,
	  "search this tree for files by build-id (repeatable)" },
	{ "archive", 0, CLI_STRING, AT(archive), CLI_FILE,
	  "take binaries from an archive of perfsift's or perf's" },
	{ "kallsyms", 0, CLI_STRING, AT(kallsyms), CLI_FILE,
	  "a copy of the recorded machine's /proc/kallsyms" },
	{ "vmlinux", 'k', CLI_STRING, AT(vmlinux), CLI_FILE, "the recorded machine's kernel" },
	{ "demangle", 0, CLI_CHOICE, AT(demangle), NULL,
	  "decode C++, Rust, D and OCaml names (default: on)" },
	{ "itrace", 0, CLI_OPTIONAL_STRING, AT(itrace), CLI_VALUE("OPTIONS"),
	  "accepted, but hardware traces are not decoded" },
	{ "no-itrace", 0, CLI_FLAG, AT(no_itrace), NULL,
	  "leave hardware traces alone, as is always done" },
	{ 0 },
};

void input_options_fini(struct input_options *options)
{
	vector_fini(&options->paths);
	vector_fini(&options->where);
	vector_fini(&options->labels);
	vector_fini(&options->debug_dirs);
}

unsigned input_jobs(const struct input_options *options)
{
	return resources_afford_jobs(min_u64(options->jobs, MAX_JOBS) ?: parallel_default_jobs());
}

struct error *input_redirect_output(struct invocation *invocation,
				    const struct input_options *options, const char *path)
{
	return path ? protect_inputs(invocation, options, path)
			       ?: output_redirect(&invocation->output, path)
		    : NULL;
}

static void choose_buildid_dir(const struct input_options *options, char folder[PATH_MAX])
{
	const char *named = options->buildid_dir ?: getenv("PERF_BUILDID_DIR");
	const char *parent = options->symfs ?: getenv("HOME");

	if (named && *named)
		snprintf(folder, PATH_MAX, "%s", named);
	else if (parent)
		snprintf(folder, PATH_MAX, "%s/.debug", parent);
}

/** Makes the archive the build-id cache. */
static struct error *use_archive(struct unpacked_archive *unpacked,
				 const struct input_options *options, char buildid_dir[PATH_MAX])
{
	if (options->buildid_dir)
		return error_new(
			"--archive and --buildid-dir both name the build-id cache; give one");

	struct error *error = unpacked_archive_init(unpacked, options->archive);

	if (!error)
		snprintf(buildid_dir, PATH_MAX, "%s", unpacked->folder.path);
	return error;
}

static struct error *make_symbol_cache(struct invocation *invocation,
				       const struct input_options *options)
{
	struct symbol_options symbols = {
		.symfs = options->symfs,
		.kallsyms = options->kallsyms,
		.vmlinux = options->vmlinux,
		.debug_roots = options->debug_dirs,
		.demangle = cli_chosen(options->demangle, true),
		.jobs = input_jobs(options),
	};

	vector_each(folder, &options->debug_dirs) {
		AUTO_CLOSE int fd = open(*folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0)
			return error_new("--debug-dir: cannot read %s: %s", *folder,
					 strerror(errno));
	}
	choose_buildid_dir(options, symbols.buildid_dir);

	struct error *error =
		options->archive ? use_archive(&invocation->archive, options, symbols.buildid_dir)
				 : NULL;

	if (!error)
		invocation->symbols = symbol_cache_new(&symbols);
	return error;
}

struct error *input_prepare(struct invocation *invocation, const struct input_options *options)
{
	AUTO(label_filter_fini) struct label_filter trial = { 0 };
	// Before any input is opened, so that a mistyped filter is refused at once.
	struct error *error = label_filter_parse(&trial, &options->where);

	if (error)
		return error;
	invocation->is_strict = options->strict;
	if (options->itrace && !options->no_itrace)
		diagnostics_warn(
			&invocation->diagnostics, 1,
			"--itrace: hardware traces are not decoded; only ordinary samples are used");
	return invocation->symbols ? NULL : make_symbol_cache(invocation, options);
}

const char *input_default_path(const struct invocation *invocation)
{
	return invocation->archive.recording ?: "perf.data";
}

struct replay_options input_replay_options(const struct invocation *invocation,
					   const struct input_options *options, bool wants_symbols)
{
	return (struct replay_options){ .symbols = invocation->symbols,
					.symfs = options->symfs,
					.jobs = input_jobs(options),
					.wants_symbols = wants_symbols };
}

struct error *input_open_path(const struct input_options *options, const char *path,
			      const struct replay_options *how, struct diagnostics *diagnostics,
			      struct replay *replay)
{
	struct error *error = replay_open(replay, path, how, diagnostics);

	if (!error && how->wants_symbols && replay->recording->aux_bytes && !options->itrace &&
	    !options->no_itrace)
		diagnostics_warn(
			diagnostics, 1,
			"%s holds a hardware trace, which is not decoded; 'perf inject --itrace' turns it into samples",
			replay->recording->path);
	return error;
}

struct error *input_open(struct invocation *invocation, const struct input_options *options,
			 bool wants_symbols, struct replay *replay)
{
	AUTO_VECTOR struct input_list inputs = { 0 };
	struct error *error = input_list_add(&inputs, invocation, &options->paths, 0);

	if (!error && inputs.count > 1)
		return error_new("%s reads one recording; give -i once%s",
				 options->sole_reader ?: invocation->command->name,
				 options->paths.count > 1 ? "" : ", and not a list");
	error = error ?: input_prepare(invocation, options);
	if (error)
		return error;

	struct replay_options how = input_replay_options(invocation, options, wants_symbols);

	return input_open_path(options,
			       inputs.count ? inputs.items[0].path : input_default_path(invocation),
			       &how, &invocation->diagnostics, replay);
}

bool input_warn_if_empty(const struct replay *replay)
{
	if (replay_has_field(replay, UINT64_MAX))
		return false;
	if (!replay->recording->incomplete)
		diagnostics_warn(
			replay->diagnostics, 1,
			"%s has no samples; record for longer, or at a higher frequency (-F)",
			replay->recording->path);
	return true;
}
