/**
 * Errors as values. A function that can fail returns NULL on success and puts its results last.
 * Each layer adds what it knows with error_wrap(); only cmd/ prints one.
 */
#pragma once

#include "util/base/macros.h"

/** What is to blame. A program that runs perfsift can skip an input, or try another machine. */
enum error_kind {
	ERROR_REQUEST,	// what was asked for, unless more is known
	ERROR_INPUT,	// one input is damaged, or lacks what is needed
	ERROR_SYSTEM,	// a system call failed
};

struct error {
	enum error_kind kind;
	char *message;	// one line, in lower case, with no full stop
};

#define RETURNS_ERROR __attribute__((returns_nonnull, warn_unused_result))

RETURNS_ERROR PRINTF_LIKE(1, 2) struct error *error_new(const char *format, ...);

/** "CONTEXT: the text of errno", of the kind ERROR_SYSTEM. */
RETURNS_ERROR PRINTF_LIKE(1, 2) struct error *error_from_errno(const char *format, ...);

/** Puts "CONTEXT: " before the message of @error, and returns it. Passes NULL through. */
MUST_CHECK PRINTF_LIKE(2, 3) struct error *error_wrap(struct error *error, const char *format, ...);

/** Gives @error a @kind, unless it has one beyond ERROR_REQUEST. Passes NULL through. */
MUST_CHECK struct error *error_blame(enum error_kind kind, struct error *error);

/** Returns the first of two errors that is not NULL, and frees the other. */
MUST_CHECK struct error *error_first(struct error *first, struct error *second);

void error_free(struct error *error);
