/** Scripts in Python, through the interface of `perf script -s`. */
#pragma once

#include "ui/script/script_output.h"

/**
 * Runs the script at @path over the samples. They must come on the calling thread, with one job,
 * since scripts use what belongs to a thread, such as signals and SQLite's connections.
 */
MUST_CHECK struct error *python_run(const struct answer *answer, const struct script_style *style,
				    const char *path, const struct string_vector *arguments,
				    struct output *output);

/** Writes a script that has a handler for each event of the recording. */
void python_write_starter(const struct answer *answer, struct text *text);

/** Adds the name of the function that handles the tracepoint called @event. */
void python_handler_name(const char *event, struct text *text);
