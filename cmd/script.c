#include "cmd/query_options.h"
#include "ui/info/header.h"
#include "ui/script/script_fields.h"
#include "ui/script/script_output.h"
#include "util/perfdata/chunk_reader.h"

struct options {

	struct script_style style;
	struct string_vector field_edits;
	const char *format;
	bool header, header_only;
	bool mmaps, tasks, switches, losses;
};

#define AT(member) offsetof(struct options, member)

static const char *field_name(size_t index)
{
	return index < FIELD_COUNT ? script_field_name(index) : NULL;
}

static const struct cli_option option_group[] = {
	{ "fields", 'F', CLI_STRINGS, AT(field_edits),
	  CLI_VALUE("[TYPE:]LIST", .kind = CLI_IS_LIST, .choice = field_name, .after = ":",
		    .is_long = true),
	  "the fields to print, such as comm,ip,sym or +pid,-dso" },
	{ "format", 0, CLI_STRING, AT(format), CLI_ONE_OF("FORMAT", "text", "jsonl"),
	  "(default: text, or as -o ends)" },
	{ "hide-call-graph", 'G', CLI_FLAG, AT(style.hides_stacks), NULL,
	  "print each sample's own address only" },
	{ "ns", 0, CLI_FLAG, AT(style.nanoseconds), NULL, "print times in nanoseconds" },
	{ "reltime", 0, CLI_FLAG, AT(style.relative_time), NULL,
	  "count time from the first sample" },
	{ "header", 0, CLI_FLAG, AT(header), NULL, "describe the recording first" },
	{ "header-only", 0, CLI_FLAG, AT(header_only), NULL, "only describe the recording" },
	{ "show-mmap-events", 0, CLI_FLAG, AT(mmaps), NULL, "also print mappings" },
	{ "show-task-events", 0, CLI_FLAG, AT(tasks), NULL,
	  "also print forks, new names and exits" },
	{ "show-switch-events", 0, CLI_FLAG, AT(switches), NULL, "also print context switches" },
	{ "show-lost-events", 0, CLI_FLAG, AT(losses), NULL, "also print where records were lost" },
	{ 0 },
};

static uint64_t shown_records(const struct options *options)
{
	uint64_t types = 0;

	if (options->mmaps)
		types |= RECORD_BIT(PERF_RECORD_MMAP) | RECORD_BIT(PERF_RECORD_MMAP2);
	if (options->tasks)
		types |= RECORD_BIT(PERF_RECORD_COMM) | RECORD_BIT(PERF_RECORD_FORK) |
			 RECORD_BIT(PERF_RECORD_EXIT);
	if (options->switches)
		types |= RECORD_BIT(PERF_RECORD_SWITCH) | RECORD_BIT(PERF_RECORD_SWITCH_CPU_WIDE);
	if (options->losses)
		types |= RECORD_BIT(PERF_RECORD_LOST);
	return types;
}

static struct error *choose_format(const struct options *options, const char *path, bool *is_jsonl)
{
	const char *name = options->format ?: ends_with(path ?: "", ".jsonl") ? "jsonl" : "text";

	*is_jsonl = !strcmp(name, "jsonl");
	if (*is_jsonl && (options->header || options->header_only))
		return error_new("--header is for text; leave it out with jsonl");
	return NULL;
}

static struct error *run(struct invocation *invocation, struct options *options)
{
	const struct answer *answer = &invocation->answer;
	bool is_jsonl = false;
	struct error *error = choose_format(options, invocation->given.output, &is_jsonl);

	invocation->query.needs.symbols = !options->header_only;
	error = error ?: prepare_query(invocation) ?: ask_for_samples(invocation, NULL);
	error = error
			?: script_fields_choose(answer->replay.recording, &options->field_edits,
						is_jsonl ? FIELD(PID) | FIELD(PERIOD) : 0,
						&options->style.fields);
	if (error)
		return error;

	struct output *output = invocation_output(invocation);

	if (options->header || options->header_only)
		header_print(answer->replay.recording, &output->text);
	if (options->header_only)
		return NULL;

	options->style.shown_records = shown_records(options);
	return (is_jsonl ? script_jsonl_write : script_text_write)(answer, &options->style, output);
}

struct error *script_command(struct invocation *invocation)
{
	struct options options = { 0 };
	const struct cli_group groups[] = SAMPLE_GROUPS(invocation, { option_group, &options },
							{ output_option_group, invocation });
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	vector_fini(&options.field_edits);
	vector_fini(&options.style.fields);
	return error;
}
