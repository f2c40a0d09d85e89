#include "cmd/common/exit_status.h"

#include <stdio.h>

#include "ui/write/json.h"

enum {
	EXIT_REGRESSION = 1,
	EXIT_ERROR = 2
};

bool messages_are_json(void)
{
	return !strcasecmp(getenv("PERFSIFT_MESSAGES") ?: "", "json");
}

/** A line for @warning or else for @error, in English or as PERFSIFT_MESSAGES asks. */
static void print_message(const struct warning *warning, const struct error *error)
{
	static const char *const kinds[] = {
		[ERROR_REQUEST] = "request", [ERROR_INPUT] = "input", [ERROR_SYSTEM] = "system"
	};
	AUTO(text_fini) struct text visible = { 0 }, line = { 0 };

	text_add_visible(&visible, warning ? warning->message : error->message);
	if (!messages_are_json()) {
		fprintf(stderr, "perfsift: %s%s\n", warning ? "warning: " : "",
			text_string(&visible));
		return;
	}

	AUTO(json_fini) struct json json;

	json_init(&json, &line, JSON_COMPACT);
	json_open_object(&json);
	if (warning) {
		json_warning(&json, warning);
	} else {
		JSON_MEMBER(&json, "error", string, kinds[error->kind]);
		JSON_MEMBER(&json, "message", string, text_string(&visible));
	}
	json_close_object(&json);
	json_next_line(&json);
	fputs(text_string(&line), stderr);
}

int exit_status_announce(struct invocation *invocation, struct error *error)
{
	struct diagnostics *diagnostics = &invocation->diagnostics;
	bool has_doubts = false;

	// Warnings come last, where a long report does not scroll them away.
	pthread_mutex_lock(&diagnostics->lock);
	diagnostics_sort(diagnostics);
	vector_each(warning, &diagnostics->warnings) {
		print_message(warning, NULL);
		// A job cannot help what its runner leaves on standard input.
		has_doubts |= strcmp(warning->kind, "idle-input") != 0;
	}
	if (!error && invocation->is_strict && has_doubts)
		error = error_new("--strict: there were warnings");
	pthread_mutex_unlock(&diagnostics->lock);
	if (!error)
		return invocation->found_regression ? EXIT_REGRESSION : 0;
	print_message(NULL, error);
	error_free(error);
	return EXIT_ERROR;
}
