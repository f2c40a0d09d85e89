#include "cmd/common/report_recording.h"

#include "ui/info/header.h"
#include "ui/info/tasks.h"
#include "ui/script/script_output.h"

#define AT(member) offsetof(struct recording_options, member)

const struct cli_option recording_option_group[] = {
	{ "header", 0, CLI_FLAG, AT(header), NULL, "describe the recording first" },
	{ "header-only", 0, CLI_FLAG, AT(header_only), NULL, "only describe the recording" },
	{ "show-info", 'I', CLI_FLAG, AT(topology), NULL,
	  "describe it with the machine's topology and caches" },
	{ "stats", 0, CLI_FLAG, AT(stats), NULL, "only count the records of each type" },
	{ "skip-empty", 0, CLI_CHOICE, AT(skip_empty), NULL,
	  "leave out events without samples (default: in --stats, but not in groups)" },
	{ "tasks", 0, CLI_FLAG, AT(tasks), NULL, "only list the threads, each below its parent" },
	{ "mmaps", 0, CLI_FLAG, AT(mmaps), NULL, "the same, with what each had mapped at its end" },
	{ "dump-raw-trace", 'D', CLI_FLAG, AT(dump), NULL,
	  "only print every record's bytes, and what they mean" },
	{ "threads", 'T', CLI_FLAG, AT(threads), NULL,
	  "end with each thread's counts, from perf record --stat" },
	{ "pretty", 0, CLI_STRING, AT(pretty), CLI_ONE_OF("STYLE", "normal", "raw"),
	  "for a column or a line for each event there" },
	{ 0 },
};

const char *recording_option_instead(const struct recording_options *options)
{
	return options->header_only ? "--header-only"
	       : options->stats	    ? "--stats"
	       : options->tasks	    ? "--tasks"
	       : options->mmaps	    ? "--mmaps"
	       : options->dump	    ? "-D"
				    : NULL;
}

const char *recording_option_given(const struct recording_options *options)
{
	return recording_option_instead(options)
		       ?: options->header		? "--header"
		  : options->topology			? "-I"
		  : options->threads || options->pretty ? "--threads"
							: NULL;
}

bool recording_write_header(struct invocation *invocation, const struct recording_options *options)
{
	if (!options->header && !options->header_only && !options->topology)
		return false;
	(options->topology ? header_print_in_full : header_print)(
		invocation->answer.replay.recording, &invocation_output(invocation)->text);
	return true;
}

static struct error *dump_records(const struct answer *answer, struct output *output)
{
	struct script_style style = { .dumps = true };

	vector_resize(&style.fields, answer->replay.recording->events.count);

	struct error *error = script_text_write(answer, &style, output);

	vector_fini(&style.fields);
	return error;
}

struct error *recording_describe(struct invocation *invocation,
				 const struct recording_options *options)
{
	invocation->query.needs.symbols = options->dump;

	struct error *error = ask_for_samples(invocation, recording_option_instead(options));

	if (error)
		return error;

	const struct recording *recording = invocation->answer.replay.recording;
	struct output *output = invocation_output(invocation);

	recording_write_header(invocation, options);
	if (options->header_only)
		return NULL;
	if (options->tasks || options->mmaps)
		tasks_write(recording, options->mmaps, output);
	if (options->dump)
		error = dump_records(&invocation->answer, output);
	if (!error && (options->stats || options->dump))
		stats_print(recording, cli_chosen(options->skip_empty, true), &output->text);
	return error;
}

struct error *recording_write_threads(struct invocation *invocation,
				      const struct recording_options *options)
{
	const struct answer *answer = &invocation->answer;

	if (!options->threads && !options->pretty)
		return NULL;
	if (!answer->replay.recording->record_counts[PERF_RECORD_READ])
		WARN(&invocation->diagnostics, "no-field/threads", 1, .input = answer->only->name);
	return thread_counts_write(answer, !strcmp(options->pretty ?: "", "raw"),
				   invocation_output(invocation));
}
