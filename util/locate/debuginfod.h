/**
 * Downloads from the servers in $DEBUGINFOD_URLS. libdebuginfod brings curl and some thirty other
 * libraries with it, so it is loaded only for the first download. Any thread may call.
 */
#pragma once

#include "util/base/error.h"

#define DEBUGINFOD_TIMED_OUT "debuginfod timed out"

struct debuginfod;

/** NULL if no server is named. */
struct debuginfod *debuginfod_new(void);
void debuginfod_free(struct debuginfod *servers);

/**
 * Gives the @path, which the caller frees, of the program or debug file in the client's cache.
 * The build-id @id is in hex. From the first timeout on, the error is DEBUGINFOD_TIMED_OUT.
 */
MUST_CHECK struct error *debuginfod_fetch(struct debuginfod *servers, const char *id,
					  bool wants_program, char **path);
