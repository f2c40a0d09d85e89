/**
 * A sample as the Python objects that perf hands to scripts. Each function returns a new reference.
 * Strings are made once, but dictionaries and lists each time, as a script may keep or change them.
 */
#pragma once

#include "ui/python/libpython.h"
#include "util/perfdata/record_bytes.h"
#include "util/select/sample_view.h"

/** Load the library, set the view, and zero the rest. */
struct python_values {
	struct libpython py;
	struct sample_view *view;

	struct u64_map constants;     // objects, by the address of what they were made from
	struct u64_map data_sources;  // their words, by value
	struct record_bytes bytes;
	struct text scratch;
};

/** Call it while Python still runs. */
void python_values_fini(struct python_values *values);

/** @text must stay as it is, where it is. */
PyObject *python_constant(struct python_values *values, const char *text);
PyObject *python_string(struct python_values *values, const char *text);
PyObject *python_unsigned(struct python_values *values, uint64_t number);
PyObject *python_signed(struct python_values *values, int64_t number);

/** These use up the reference to @value. @key is as for python_constant(). */
void python_put(struct python_values *values, PyObject *dictionary, const char *key,
		PyObject *value);
void python_append(struct python_values *values, PyObject *list, PyObject *value);

// Of the sample that the view has taken:
PyObject *python_comm(struct python_values *values);
PyObject *python_callchain(struct python_values *values, const struct sample *sample);
PyObject *python_trace_field(struct python_values *values, const struct trace_field *field,
			     const struct sample *sample);

/** The argument of process_event(). It uses up the reference to @callchain. */
PyObject *python_event(struct python_values *values, const struct sample *sample,
		       PyObject *callchain);
