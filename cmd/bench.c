#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "cmd/common/exit_status.h"
#include "cmd/common/gate_options.h"
#include "cmd/common/gate_verdict.h"
#include "cmd/common/protect.h"
#include "util/bench/bench.h"
#include "util/system/compress.h"
#include "util/system/file.h"
#include "util/system/parallel.h"

enum {
	SHOWN_LINES = 20,
	GZIP_LEVEL = 6,
};

struct options {
	struct bench_options bench;
	struct gate_words gate;
	const char *time_limit, *timeout, *schedule, *stacks, *save;
};

#define AT(member) offsetof(struct options, member)

// In the order of their enums.
static const struct cli_value schedules = { "HOW", CLI_IS_CHOICE,
					    CLI_CHOICES("together", "alternate", "serial") };
static const struct cli_value stack_methods = { "METHOD", CLI_IS_CHOICE,
						CLI_CHOICES("none", "fp", "dwarf") };

static const struct cli_option option_group[] = {
	{ "base", 0, CLI_STRINGS, AT(bench.commands[BASE]), CLI_VALUE("COMMAND", CLI_IS_FILE),
	  "the baseline, as a line for the shell; repeat it for more builds" },
	{ "candidate", 0, CLI_STRINGS, AT(bench.commands[CANDIDATE]),
	  CLI_VALUE("COMMAND", CLI_IS_FILE), "the command to judge against it, given likewise" },
	{ "time-limit", 0, CLI_STRING, AT(time_limit), CLI_VALUE("SECONDS"),
	  "record for this long, if no failure is sure before (default: 60)" },
	{ "timeout", 0, CLI_STRING, AT(timeout), CLI_VALUE("SECONDS"),
	  "take a longer run to hang (default: by the runs that ended)" },
	{ "schedule", 0, CLI_STRING, AT(schedule), &schedules,
	  "(default: by the CPUs that the commands use)" },
	{ "call-graph", 0, CLI_STRING, AT(stacks), &stack_methods,
	  "the stacks of all runs (default: fp where they are needed)" },
	{ "save", 0, CLI_STRING, AT(save), CLI_FILE, "keep the runs as a stored profile" },
	{ 0 },
};

static int choice_number(const struct cli_value *value, const char *choice)
{
	int number = 0;

	while (strcmp(value->choices[number], choice) != 0)
		number++;
	return number;
}

static struct error *parse_seconds(const char *option, const char *text, uint64_t *ns)
{
	char *end;
	double number = text ? strtod(text, &end) : 0;

	if (!text)
		return NULL;
	end += strspn(end, " ");

	double unit = !*end || !strcasecmp(end, "s")			 ? 1
		      : !strcasecmp(end, "m") || !strcasecmp(end, "min") ? 60
									 : 0;

	if (!(number * unit >= 0.001 && number * unit <= 1e8))
		return error_new("--%s: '%s' is not a time, such as 90, 2.5s or 3m", option, text);
	*ns = (uint64_t)(number * unit * NS_PER_SECOND);
	return NULL;
}

static struct error *check_commands(struct options *options, const struct string_vector *strays)
{
	struct string_vector *commands = options->bench.commands;

	if (strays->count)
		return error_new(
			"'%s' is on neither side; quote each command whole, as in --base './app input'",
			strays->items[0]);
	if (!commands[BASE].count) {
		commands[BASE] = commands[CANDIDATE];
		commands[CANDIDATE] = (struct string_vector){ 0 };
	}
	if (!commands[BASE].count || (!commands[CANDIDATE].count && !options->save))
		return error_new(
			"bench needs --base COMMAND and --candidate COMMAND, or one of them and --save FILE");
	for (int side = BASE; side <= CANDIDATE; side++)
		vector_each(command, &commands[side])
			if (!(*command)[strspn(*command, " \t\n")])
				return error_new("the command of the %s is empty", side_name(side));
	return NULL;
}

/** Follows prepare_query(). */
static struct error *complete_options(struct options *options, const struct invocation *invocation)
{
	const struct query *query = &invocation->query;
	struct bench_options *bench = &options->bench;
	bool needs_stacks = options->gate.children || query->filter.on_stack ||
			    query->filter.on_calls || query->filter.skip_inner ||
			    strstr(options->gate.sort ?: "", "parent");

	if (query_wall_view(query))
		return error_new(
			"%s is for gate; bench always judges the time spent waiting, as a whole",
			wall_view_option(query_wall_view(query)));
	if (options->save && !strcmp(options->save, invocation->given.output ?: "-") &&
	    bench->commands[CANDIDATE].count)
		return error_new("--save and the verdict cannot both go to %s", options->save);
	bench->has_schedule = options->schedule;
	bench->schedule = choice_number(&schedules, options->schedule ?: "together");
	bench->stacks =
		choice_number(&stack_methods, options->stacks
						      ?: needs_stacks || options->save ? "fp"
										       : "none");
	bench->raw_stacks = query->raw_stacks;
	bench->files = query->files;
	bench->files.jobs = min_u64(query->jobs, MAX_JOBS) ?: parallel_default_jobs();
	return parse_seconds("time-limit", options->time_limit ?: "60", &bench->time_limit_ns)
		       ?: parse_seconds("timeout", options->timeout, &bench->timeout_ns);
}

struct session {
	struct invocation *invocation;
	struct options *options;
	struct bench bench;
	struct text stored;  // the runs, as of the last look
	bool is_sure, has_grown_row;
};

/** The runs take the way that they would from a file, so gate comes to the same verdict later. */
static struct error *judge(struct session *session, gate_taker *take)
{
	struct invocation *invocation = session->invocation;
	struct input_list *inputs = &invocation->query.inputs;
	AUTO_CLOSE int fd = -1;

	session->stored.count = 0;

	struct error *error = bench_store(&session->bench, &session->stored) ?: file_temporary(&fd);

	if (error)
		return error;
	if (!file_write(fd, session->stored.items, session->stored.count))
		return error_from_errno("cannot write in %s (set TMPDIR)", file_temporary_root());
	inputs->count = 0;
	for (int side = BASE; side <= CANDIDATE; side++)
		vector_push(
			inputs,
			(struct input){ arena_printf(&invocation->arena, "/proc/self/fd/%d", fd),
					.side = side,
					.name = session->options->bench.commands[side].items[0] });
	return gate_judge(invocation, &session->options->gate, take, session);
}

static struct error *note_findings(void *context, struct gate *gate, struct error *error)
{
	struct session *session = context;
	size_t pairs = session->bench.pair_count, of_totals = 0;

	// Too few samples, say, may yet be mended by more pairs.
	if (error) {
		error_free(error);
		return NULL;
	}
	vector_each(event, &gate->events) {
		of_totals += event->total.outcome == REGRESSED;
		vector_each(row, &event->rows)
			session->has_grown_row |= row->outcome == REGRESSED;
	}
	// The total is often sure one look before the function that is to blame.
	session->is_sure = gate_fails(gate) && pairs >= LEAST_PAIRS &&
			   (gate->regressions > of_totals || pairs > LEAST_PAIRS);
	return NULL;
}

/** Judges the pairs so far, and leaves no trace of that but the findings. */
static struct error *look(struct session *session, double share)
{
	struct invocation *invocation = session->invocation;
	AUTO(diagnostics_fini) struct diagnostics unheard;

	diagnostics_init(&unheard);
	invocation->query.diagnostics = &unheard;
	session->options->gate.rules.look_share = share;
	session->has_grown_row = false;

	struct error *error = judge(session, note_findings);

	answer_fini(&invocation->answer);
	invocation->answer = (struct answer){ 0 };
	invocation->query.diagnostics = &invocation->diagnostics;
	session->options->gate.rules.look_share = 0;
	return error;
}

static struct error *record(struct session *session, bool compares)
{
	struct bench *bench = &session->bench;
	struct error *error = NULL;

	while (!error && !session->is_sure &&
	       (bench->pair_count < LEAST_PAIRS || bench_has_time(bench))) {
		error = bench_add_pair(bench);

		double share = paired_look_share(bench->pair_count);

		// The first pair shows a mistake in the options, before much time is lost.
		if (!error && compares && (share || bench->pair_count == 1))
			error = look(session, share);
	}
	if (error || !compares || bench->has_stacks)
		return error;
	return (session->is_sure && session->has_grown_row ? NULL : look(session, 0))
		       ?: session->has_grown_row ? bench_add_stacks(bench)
						 : NULL;
}

static struct error *write_verdict(void *context, struct gate *gate, struct error *error)
{
	struct session *session = context;

	return error
		       ?: gate_verdict_write(session->invocation, session->options->gate.format,
					     gate);
}

/** Gives a failed command's last lines to the user, or to the program that reads our messages. */
static struct error *show_output(struct invocation *invocation, struct text *output,
				 struct error *error)
{
	AUTO_VECTOR struct string_vector lines = { 0 };
	AUTO(text_fini) struct text shown = { 0 };
	bool is_for_program = messages_are_json();

	text_string(output);
	for (char *rest = output->items, *line; output->count && (line = file_next_line(&rest));)
		vector_push(&lines, line);
	for (size_t i = lines.count - min_u64(lines.count, SHOWN_LINES); i < lines.count; i++) {
		text_add(&shown, is_for_program ? " | " : "  | ");
		text_add_visible(&shown, lines.items[i]);
		text_add(&shown, is_for_program ? "" : "\n");
	}
	progress_stop(&invocation->progress);
	if (lines.count && is_for_program) {
		AUTO_FREE char *message = error->message;

		error->message = xasprintf("%s; it wrote%s", message, text_string(&shown));
	} else if (lines.count) {
		fprintf(stderr, "perfsift: the last that the command wrote:\n%s",
			text_string(&shown));
	}
	return error;
}

static struct error *save(struct session *session, struct output *file)
{
	struct text *bytes = &session->stored;

	bytes->count = 0;

	struct error *error = bench_store(&session->bench, bytes);

	if (!error && ends_with(file->name, ".pb"))
		output_write(file, bytes->items, bytes->count);
	else if (!error)
		compress_gzip(bytes->items, bytes->count, GZIP_LEVEL, &file->text);
	return error;
}

static struct error *run(struct invocation *invocation, struct options *options)
{
	struct session session = { .invocation = invocation, .options = options };
	struct output saved = output_to_stdout();
	bool compares = options->bench.commands[CANDIDATE].count;
	struct error *error = options->save ? protect_inputs(invocation, options->save)
						      ?: output_redirect(&saved, options->save)
					    : NULL;

	if (error)
		return error;
	error = bench_init(&session.bench, &options->bench, &invocation->diagnostics)
			?: record(&session, compares);
	if (error)
		error = show_output(invocation, &session.bench.runner.failed_output, error);
	if (options->save)
		error = output_close(&saved, error ?: save(&session, &saved));
	if (!error && compares)
		error = judge(&session, write_verdict);
	else if (!error && saved.fd != STDOUT_FILENO)
		text_printf(&invocation_output(invocation)->text, "Stored %zu runs.\n",
			    session.bench.pair_count);
	bench_fini(&session.bench);
	text_fini(&session.stored);
	return error;
}

struct error *bench_command(struct invocation *invocation)
{
	struct options options = { .gate = DEFAULT_GATE_WORDS };
	AUTO_VECTOR struct string_vector strays = { 0 };
	const struct cli_group groups[] = {
		{ option_group, &options },
		{ gate_option_group, &options.gate },
		{ output_option_group, invocation },
		{ RUN_OPTION_GROUP, invocation },
		{ share_option_group, invocation },
		{ filter_option_group, invocation },
		{ unfold_option_group, invocation },
		{ symbol_option_group, invocation },
		{ 0 },
	};
	struct error *error = cli_parse(&(struct cli){ groups, .operands = &strays }, invocation);

	if (!error && !invocation->asked_for_help) {
		gate_verdict_begin(invocation);
		error = check_commands(&options, &strays)
				?: gate_prepare(invocation, &options.gate)
				?: complete_options(&options, invocation)
				?: run(invocation, &options);
	}
	vector_fini(&options.bench.commands[BASE]);
	vector_fini(&options.bench.commands[CANDIDATE]);
	gate_words_fini(&options.gate);
	return gate_verdict_end(invocation, options.gate.format, error);
}
