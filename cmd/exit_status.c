#include "cmd/exit_status.h"

#include <stdio.h>

enum {
	EXIT_REGRESSION = 1,
	EXIT_ERROR = 2
};

static void print_message(const char *kind, const char *message)
{
	AUTO(text_fini) struct text line = { 0 };

	text_printf(&line, "perfsift: %s", kind);
	text_add_visible(&line, message);
	text_add_char(&line, '\n');
	fputs(text_string(&line), stderr);
}

int verdict_announce(struct invocation *invocation, struct error *error)
{
	struct diagnostics *diagnostics = &invocation->diagnostics;

	// Warnings come last, where a long report does not scroll them away.
	pthread_mutex_lock(&diagnostics->lock);
	diagnostics_sort(diagnostics);
	vector_each(warning, &diagnostics->warnings)
		print_message("warning: ", warning->message);
	if (!error && invocation->is_strict && diagnostics->warnings.count)
		error = error_new("--strict: there were warnings");
	pthread_mutex_unlock(&diagnostics->lock);
	if (!error)
		return invocation->found_regression ? EXIT_REGRESSION : 0;
	print_message("", error->message);
	error_free(error);
	return EXIT_ERROR;
}
