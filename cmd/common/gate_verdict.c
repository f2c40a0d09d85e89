#include "cmd/common/gate_verdict.h"

#include <fnmatch.h>

#include "ui/gate/gate_output.h"
#include "ui/html/html.h"
#include "util/system/file.h"
#include "util/system/shrink_guard.h"

static const struct format {
	const char *name, *ending;
	void (*write)(const struct gate *gate, const struct diagnostics *diagnostics,
		      struct text *text);
	const char *start;  // a pattern for what it writes first
	/** In place of write, for a format that also shows the profiles. */
	void (*write_page)(const struct gate *gate, const struct answer *answer,
			   struct diagnostics *diagnostics, struct text *text);
} formats[] = {
	{ "text", ".txt", gate_text_write, .start = "@(PASS|FAIL|NO VERDICT)?(, with caveats): *" },
	{ "json", ".json", gate_json_write, .start = "{*\"schema\": *\"verdict\": *" },
	{ "markdown", ".md", gate_markdown_write, .start = "## Performance gate: *" },
	{ "junit", ".xml", gate_junit_write, .start = "<?xml *<testsuites name=\"perfsift *" },
	{ "html", ".html", .start = "<!DOCTYPE html>?<html lang=\"en\" data-verdict=*",
	  .write_page = html_write_verdict },
};

/** @answer is NULL if no runs were judged. */
static void write_in(const struct format *format, const struct gate *gate,
		     const struct answer *answer, struct diagnostics *diagnostics,
		     struct text *text)
{
	if (format->write_page)
		format->write_page(gate, answer, diagnostics, text);
	else
		format->write(gate, diagnostics, text);
}

static const struct format *find_format(const char *name, const char *path)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		if (name ? !strcmp(name, formats[i].name)
			 : ends_with(path ?: "", formats[i].ending))
			return &formats[i];
	return &formats[0];
}

/** The format of the verdict that is in the file, or NULL if it is anything else. */
static const struct format *format_of_file(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	char start[96] = "";

	file_read_at(fd, start, sizeof(start) - 1, 0);
	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		if (!fnmatch(formats[i].start, start, FNM_EXTMATCH))
			return &formats[i];
	return NULL;
}

/** Options are read only up to the first that is wrong, which may come before -o. */
static const char *output_path(const struct invocation *invocation)
{
	const char *path = NULL;

	for (int i = 1; i < invocation->argc; i++) {
		const char *word = invocation->argv[i];

		if (!strcmp(word, "-o") || !strcmp(word, "--output"))
			path = invocation->argv[i + 1];
		else if (starts_with(word, "--output="))
			path = strchr(word, '=') + 1;
		else if (starts_with(word, "-o"))
			path = word + 2;
	}
	return path ?: invocation->given.output;
}

/** Says in @output that there is no verdict, and closes it. */
static void write_reason(struct output *output, const struct format *format, const char *reason,
			 struct diagnostics *diagnostics)
{
	AUTO(gate_fini) struct gate gate = { .options = &(struct gate_options){ 0 } };

	gate_add_caveat(&gate, BARS_VERDICT, reason, "%s", "");
	output->text.count = 0;
	write_in(format, &gate, NULL, diagnostics, &output->text);
	error_free(output_close(output, NULL));
}

/** Only a verdict is replaced, as the inputs that must not be are not known yet. */
static void withdraw(struct invocation *invocation, const char *reason)
{
	const char *path = output_path(invocation);
	// /dev/stdout may stand for a log that is being added to.
	bool is_file = path && strcmp(path, "-") != 0 && !starts_with(path, "/dev/");
	const struct format *format = is_file ? format_of_file(path) : NULL;
	struct output output = { 0 };

	if (!format)
		return;

	struct error *error = output_redirect(&output, path);

	if (!error)
		write_reason(&output, format, reason, &invocation->diagnostics);
	error_free(error);
}

void gate_verdict_begin(struct invocation *invocation)
{
	withdraw(invocation, "the gate has not finished");
}

struct error *gate_verdict_write(struct invocation *invocation, const char *format,
				 struct gate *gate)
{
	struct diagnostics *diagnostics = &invocation->diagnostics;

	if (shrink_guard_was_needed())
		gate_add_caveat(gate, BARS_VERDICT, "an input", "shrank while it was read.");
	if (invocation->is_strict && diagnostics->warnings.count)
		gate_add_caveat(gate, BARS_VERDICT, "--strict",
				"was given, and there were warnings.");
	diagnostics_sort(diagnostics);
	write_in(find_format(format, invocation->given.output), gate, &invocation->answer,
		 diagnostics, &invocation_output(invocation)->text);

	const struct caveat *obstacle = gate_obstacle(gate);

	invocation->found_regression = gate_fails(gate);
	if (!obstacle)
		return NULL;

	// An error would not put the -o file in place.
	struct error *error = output_close(&invocation->output, NULL);

	invocation->output = (struct output){ .stopped = true };
	return error
		       ?: error_new("no verdict: %s %.*s", obstacle->subject,
				    (int)strlen(obstacle->predicate) - 1, obstacle->predicate);
}

struct error *gate_verdict_end(struct invocation *invocation, const char *format,
			       struct error *error)
{
	if (!error || invocation->is_completing)
		return error;
	if (invocation->output.file.path) {
		diagnostics_sort(&invocation->diagnostics);
		write_reason(invocation_output(invocation),
			     find_format(format, invocation->given.output), error->message,
			     &invocation->diagnostics);
		invocation->output = (struct output){ .stopped = true };
	} else if (!invocation->output.stopped) {
		withdraw(invocation, error->message);
	}
	return error;
}
