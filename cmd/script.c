#include "cmd/common/protect.h"
#include "cmd/common/script_python.h"
#include "ui/info/header.h"
#include "ui/python/python.h"
#include "util/system/file.h"

#define RECORDS(first, second) (RECORD_BIT(PERF_RECORD_##first) | RECORD_BIT(PERF_RECORD_##second))

enum {
	DSO_WIDTH = 50
};

struct options {
	struct script_style style;
	struct python_options python;
	struct string_vector field_edits;
	const char *format, *last_callers;
	bool header, header_only, topology, merges_chains, splits_events;
	bool mmaps, tasks, switches, losses, namespaces, cgroups, programs, pokes;
	bool calls, calls_and_returns;
	const char *instructions, *graph_functions;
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
	{ "hide-call-graph", 'G', CLI_FLAG, AT(style.hides_stacks), NULL,
	  "print each sample's own address only" },
	{ "stop-bt", 0, CLI_STRING, AT(last_callers), CLI_VALUE("LIST"),
	  "end each stack at the first of these functions" },
	{ "addr-range", 0, CLI_COUNT, AT(style.choice.range), CLI_VALUE("N"),
	  "let each 0xADDRESS in --symbols stand for N bytes" },
	{ "merge-callchains", 0, CLI_FLAG, AT(merges_chains), NULL,
	  "join deferred call chains to their samples, as is always done" },
	{ "header", 0, CLI_FLAG, AT(header), NULL, "describe the recording first" },
	{ "header-only", 0, CLI_FLAG, AT(header_only), NULL, "only describe the recording" },
	{ "show-info", 'I', CLI_FLAG, AT(topology), NULL,
	  "describe it with the machine's topology and caches" },
	{ "ns", 0, CLI_FLAG, AT(style.nanoseconds), NULL, "print times in nanoseconds" },
	{ "show-switch-events", 0, CLI_FLAG, AT(switches), NULL, "also print context switches" },
	{ 0 },
};

/** Those that mean nothing to a script. */
static const struct cli_option printing_option_group[] = {
	{ "format", 0, CLI_STRING, AT(format), CLI_ONE_OF("FORMAT", "text", "jsonl"),
	  "(default: text, or as -o ends)" },
	{ "reltime", 0, CLI_FLAG, AT(style.relative_time), NULL,
	  "count time from the first sample" },
	{ "show-mmap-events", 0, CLI_FLAG, AT(mmaps), NULL, "also print mappings" },
	{ "show-task-events", 0, CLI_FLAG, AT(tasks), NULL,
	  "also print forks, new names and exits" },
	{ "show-lost-events", 0, CLI_FLAG, AT(losses), NULL, "also print where records were lost" },
	{ 0 },
};

/** Those that mean nothing in JSON either. */
static const struct cli_option text_option_group[] = {
	{ "show-namespace-events", 0, CLI_FLAG, AT(namespaces), NULL, "also print namespaces" },
	{ "show-cgroup-events", 0, CLI_FLAG, AT(cgroups), NULL, "also print control groups" },
	{ "show-bpf-events", 0, CLI_FLAG, AT(programs), NULL,
	  "also print BPF programs and their symbols" },
	{ "show-text-poke-events", 0, CLI_FLAG, AT(pokes), NULL,
	  "also print changes to the kernel's code" },
	{ "show-round-events", 0, CLI_FLAG, AT(style.shows_rounds), NULL,
	  "also print where perf had emptied all buffers" },
	{ "deltatime", 0, CLI_FLAG, AT(style.delta_time), NULL,
	  "count each time from the line before" },
	{ "Latency", 'L', CLI_FLAG, AT(style.is_narrow), NULL,
	  "print commands and CPUs as the kernel's latency traces do" },
	{ "full-source-path", 0, CLI_FLAG, AT(style.full_source_paths), NULL,
	  "print srcline with the file's folder" },
	{ "show-kernel-path", 0, CLI_FLAG, AT(style.kernel_paths), NULL,
	  "print the kernel and its modules by their files" },
	{ "max-blocks", 0, CLI_COUNT, AT(style.most_blocks), CLI_VALUE("N"),
	  "follow only the last N blocks in brstackinsn (default: 0, for all)" },
	{ "per-event-dump", 0, CLI_FLAG, AT(splits_events), NULL,
	  "write each event's samples to RECORDING.EVENT.dump" },
	{ "dump-raw-trace", 'D', CLI_FLAG, AT(style.dumps), NULL,
	  "also print every record's bytes, and what they mean" },
	{ "dump-unsorted-raw-trace", 0, CLI_FLAG, AT(style.keeps_file_order), NULL,
	  "the same, in the order of the file" },
	{ 0 },
};

/** Each is short for an --itrace and some fields. */
static const struct cli_option trace_option_group[] = {
	{ "call-trace", 0, CLI_FLAG, AT(calls), NULL,
	  "print the calls of a hardware trace, indented" },
	{ "call-ret-trace", 0, CLI_FLAG, AT(calls_and_returns), NULL,
	  "print its calls and returns" },
	{ "insn-trace", 0, CLI_OPTIONAL_STRING, AT(instructions), CLI_VALUE("raw|disasm"),
	  "print every instruction of it (default: raw)" },
	{ "graph-function", 0, CLI_STRING, AT(graph_functions), CLI_VALUE("LIST"),
	  "print only the branches within calls of these functions" },
	{ 0 },
};

static struct error *choose_trace(struct options *options, struct invocation *invocation)
{
	const char *form = options->instructions, *fields = NULL;
	struct itrace_options *itrace = &invocation->query.itrace;

	*itrace = (struct itrace_options){ .branches = true,
					   .calls = true,
					   .returns = options->calls_and_returns,
					   .functions = options->graph_functions,
					   .errors = true,
					   .power = !options->graph_functions };
	if (options->calls + options->calls_and_returns + !!form > 1)
		return error_new("give one of --call-trace, --call-ret-trace and --insn-trace");
	if (form && *form && strcmp(form, "raw") != 0 && strcmp(form, "disasm") != 0)
		return error_new("--insn-trace: '%s' is neither raw nor disasm", form);
	if (form) {
		*itrace = (struct itrace_options){ .instructions = true, .period = 1 };
		fields = *form == 'd' ? "+disasm,-event,-period" : "+insn,-event,-period";
	} else if (options->calls) {
		fields = "-ip,-addr,-event,-period,+callindent";
		options->style.dso_width = DSO_WIDTH;
	} else if (options->calls_and_returns) {
		fields = "-ip,-addr,-event,-period,+callindent,+flags";
	} else {
		return NULL;
	}
	options->style.nanoseconds = true;
	// It goes first, so that -F can change it.
	vector_push(&options->field_edits, fields);
	memmove(options->field_edits.items + 1, options->field_edits.items,
		(options->field_edits.count - 1) * sizeof(fields));
	options->field_edits.items[0] = fields;
	return NULL;
}

static uint64_t shown_records(const struct options *options)
{
	return (options->mmaps ? RECORDS(MMAP, MMAP2) : 0) |
	       (options->tasks ? RECORD_BIT(PERF_RECORD_COMM) | RECORDS(FORK, EXIT) : 0) |
	       (options->switches ? RECORDS(SWITCH, SWITCH_CPU_WIDE) : 0) |
	       (options->losses ? RECORD_BIT(PERF_RECORD_LOST) : 0) |
	       (options->namespaces ? RECORD_BIT(PERF_RECORD_NAMESPACES) : 0) |
	       (options->cgroups ? RECORD_BIT(PERF_RECORD_CGROUP) : 0) |
	       (options->programs ? RECORDS(KSYMBOL, BPF_EVENT) : 0) |
	       (options->pokes ? RECORDS(KSYMBOL, TEXT_POKE) : 0);
}

static struct error *check(struct options *options, bool is_jsonl)
{
	const struct cli_option *of_text =
		cli_first_given((struct cli_group){ text_option_group, options });
	const struct cli_option *of_printing =
		of_text ?: cli_first_given((struct cli_group){ printing_option_group, options });
	const struct script_style *style = &options->style;

	if (options->python.script && of_printing)
		return error_new("--%s would change nothing, as the script does the printing",
				 of_printing->name);
	if (is_jsonl && (options->header || options->header_only || of_text))
		return error_new("--%s is for text; leave it out with jsonl",
				 of_text ? of_text->name : "header");
	if (style->relative_time && style->delta_time)
		return error_new("--reltime and --deltatime count from different times; give one");
	if (style->choice.range && !style->choice.addresses.count)
		return error_new("--addr-range needs an address such as 0x1140 in --symbols");
	return NULL;
}

static struct error *write_each_event(struct invocation *invocation, struct script_style *style)
{
	const struct recording *recording = invocation->answer.replay.recording;
	AUTO(interner_fini) struct interner paths = { 0 };
	AUTO_FREE struct output *files = xcalloc(recording->events.count + 1, sizeof(*files));
	AUTO_VECTOR VECTOR(struct output *) outputs = { 0 };
	const char *stem =
		strcmp(invocation->query.inputs.count ? invocation->query.inputs.items->path : "",
		       "-") != 0
			? recording->path
			: "perf.data";
	struct error *error = NULL;

	for (size_t i = 0; i < recording->events.count && !error; i++) {
		AUTO_FREE char *path =
			xasprintf("%s.%s.dump", stem, recording->events.items[i].name);
		size_t known = interner_count(&paths);

		for (char *slash; (slash = strchr(path + strlen(stem), '/'));)
			*slash = '_';

		uint32_t number = interner_add_string(&paths, path);

		if (number == known)
			error = protect_inputs(invocation, path)
					?: output_redirect(&files[number],
							   interner_get(&paths, number));
		vector_push(&outputs, &files[number]);
	}
	style->event_outputs = outputs.items;
	error = error
			?: script_text_write(&invocation->answer, style,
					     invocation_output(invocation));
	for (size_t i = 0; i < interner_count(&paths); i++)
		error = output_close(&files[i], error);
	return error;
}

static struct error *run(struct invocation *invocation, struct options *options)
{
	const struct answer *answer = &invocation->answer;
	struct python_options *python = &options->python;
	struct script_style *style = &options->style;
	bool is_jsonl =
		options->format
			? !strcmp(options->format, "jsonl")
			: !python->script && ends_with(invocation->given.output ?: "", ".jsonl");

	options->header |= options->topology;
	if (python->lists)
		return script_python_list(&invocation_output(invocation)->text);
	script_choice_take_addresses(&style->choice, &invocation->given.tests[FILTER_SYMBOL]);
	script_choice_add_last_callers(&style->choice, options->last_callers);
	invocation->query.needs.symbols = !options->header_only && !python->language;

	struct error *error = check(options, is_jsonl) ?: script_python_prepare(invocation, python);

	invocation->given.no_itrace |= options->header_only;
	error = error ?: choose_trace(options, invocation) ?: prepare_query(invocation) ?: ask_for_samples(invocation, NULL);
	error = error
			?: script_fields_choose(answer->replay.recording, &options->field_edits,
						is_jsonl, &style->fields);
	if (error)
		return error;

	// Python opens the script itself, unseen by the guard that keeps -o from replacing it.
	UNUSED AUTO_CLOSE int script = python->script ? file_open_regular(python->script) : -1;
	struct output *output = invocation_output(invocation);

	if (python->language) {
		python_write_starter(answer, &output->text);
		return NULL;
	}
	if (options->header || options->header_only)
		(options->topology ? header_print_in_full : header_print)(answer->replay.recording,
									  &output->text);
	if (options->header_only)
		return NULL;
	if (python->script)
		return python_run(answer, style, python->script, &python->arguments, output);
	style->shown_records = shown_records(options);
	style->dumps |= style->keeps_file_order;
	if (options->splits_events)
		return write_each_event(invocation, style);
	return (is_jsonl ? script_jsonl_write : script_text_write)(answer, style, output);
}

struct error *script_command(struct invocation *invocation)
{
	struct options options = { 0 };
	const struct cli_group groups[] = SAMPLE_GROUPS(
		invocation, { option_group, &options }, { printing_option_group, &options },
		{ text_option_group, &options }, { trace_option_group, &options },
		{ python_option_group, &options.python }, { output_option_group, invocation });

	bool passes_on = !script_python_take_report(invocation);
	struct error *error = cli_parse(
		&(struct cli){ groups, &options.python.arguments, .passes_on = passes_on },
		invocation);

	if (!error && !invocation->asked_for_help)
		error = run(invocation, &options);
	vector_fini(&options.field_edits);
	vector_fini(&options.python.arguments);
	vector_fini(&options.style.fields);
	script_choice_fini(&options.style.choice);
	return error;
}
