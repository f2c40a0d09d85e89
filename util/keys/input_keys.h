/** The sort keys that depend on the input: the fields of its tracepoints, and its labels. */
#pragma once

#include "util/keys/sort_keys.h"
#include "util/perfdata/recording.h"

struct field_name {
	const char *event, *field;
	bool is_common;
};

/** A zeroed struct describes an input that has none. */
struct input_keys {
	const struct field_name *fields;
	size_t field_count;
	bool is_all_tracepoints;
	const struct profile *profile;	// once it has been read; or NULL
	bool is_unread;			// so any name may turn out to be a label
};

DEFINE_VECTOR(key_list, struct sort_key);

/** The result lives in @arena. */
struct input_keys input_keys_of_recording(const struct recording *recording, struct arena *arena);

/**
 * Appends the keys that @name stands for, if any, with their strings in @arena. It is a label, or
 * [[SYSTEM:]EVENT.]FIELD[/raw], where EVENT may be any part of one event's name and FIELD may be *.
 */
MUST_CHECK struct error *input_keys_find(const struct input_keys *input, const char *name,
					 bool raw_trace, struct arena *arena,
					 struct key_list *keys);

/** Adds some of the names, each after a space. */
void input_keys_list(const struct input_keys *input, struct text *text);
