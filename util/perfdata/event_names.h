/** The names of events: making those that a recording lacks, and taking one apart. */
#pragma once

#include "util/perfdata/recording.h"

/** Names each nameless event as perf would: from the tracing data, or else from its attr. */
void event_names_complete(struct recording *recording);

/** Where modifiers such as ":ppp" begin in @name; its end if it has none. */
const char *event_name_modifiers(const char *name);
