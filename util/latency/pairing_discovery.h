/** Finds system calls and probes among the events of a recording, by their names and fields. */
#pragma once

#include "util/latency/pairing_sources.h"

/** Gives them their roles and callees. Fails if there are none; @path is for that message. */
MUST_CHECK struct error *call_discovery_run(struct call_sources *sources, const char *path);
