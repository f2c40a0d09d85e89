/**
 * What is doubtful about a result, as a value. Its English is made from a row of the table in
 * warning_kinds.c, and is only ever shown. Every member is a string or a number, so a warning can
 * be stored and noted again. Documentation/reference/warnings.md lists the codes.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/text.h"

enum {
	WARNING_SUBJECTS = 3
};

struct warning {
	const char *kind;   // a row's name: the stable code, and "/VARIANT" for another wording
	double share;	    // of the samples affected, from 0 to 1; 1 if it is about the whole
	const char *input;  // the one that it is about, or NULL
	const char *subjects[WARNING_SUBJECTS];	 // binaries, events, keys; the heaviest first
	uint64_t count, total;			 // of what the row says
	bool counts_callers;  // the share is not of the samples' own frames alone
	const char *detail;   // a cause that no row can foresee, or NULL
	const char *cure;     // NULL for the row's own

	size_t folded;	       // the inputs that a digest made it stand for, or 0
	const char *alike[2];  // the next heaviest of those
	const char *message;   // set by diagnostics_warn()
};

struct warning_kind {
	const char *name;
	const char *text;   // see expand() in warning.c
	const char *cure;   // likewise; or NULL
	const char *cause;  // of missing names, which perfsift info shows too
};

/** The row of that @name, or NULL. */
const struct warning_kind *warning_kind(const char *name);

/** Whether it is about an input that its sentence does not name. The worst then stands for all. */
bool warning_is_summary(const struct warning *warning);

/** A copy that has its strings in @arena, its cure filled in, and its message made. */
struct warning warning_copy(const struct warning *warning, struct arena *arena);

/** Adds what it says of its own input, without the others that it stands for. */
void warning_add_sentence(const struct warning *warning, struct text *text);
