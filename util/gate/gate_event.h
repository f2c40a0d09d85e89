/** Judges one event: its rows, its total and its budgets. */
#pragma once

#include "util/gate/gate_evidence.h"

/** @evidence has passed gate_check(). Texts are kept in @arena. */
void judged_event_init(struct judged_event *event, const struct evidence *evidence,
		       struct arena *arena);
void judged_event_fini(struct judged_event *event);
