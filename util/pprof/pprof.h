/** What the stored form's writer and reader agree on. See Documentation/reference/pprof.md. */
#pragma once

#include <pprof.pb-c.h>

#include "util/base/text.h"
#include "util/perfdata/pprof_wire.h"
#include "util/profile/profile.h"

#define PPROF_VERSION_MARK "perfsift profile version "	// a comment, with the number after it
#define PPROF_PARTIAL_LABEL "partial_stack"
#define PPROF_COUNT_TYPE "samples"

enum {
	PPROF_VERSION = 2,
	PPROF_MAX_LABELS = 256,	 // keys; any more are not read
};

static const char *const pprof_dso_kinds[] = {
	[DSO_FILE] = "file",	   [DSO_VDSO] = "vdso",	      [DSO_JIT] = "jit",
	[DSO_JITDUMP] = "jitdump", [DSO_DATA] = "data",	      [DSO_KERNEL] = "kernel",
	[DSO_MODULE] = "module",   [DSO_KSYMBOL] = "ksymbol",
};

_Static_assert(LABEL_NUMBER == 0 && LABEL_STRING == 1 && LABEL_FRAME == 2, "these are stored");
