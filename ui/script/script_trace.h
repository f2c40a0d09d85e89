/** The fields of perf script that only the samples of a hardware trace have. */
#pragma once

#include "ui/script/script_frames.h"

/** What kind of branch it is, in a column of its own. */
void script_trace_add_flags(const struct sample *sample, struct text *text);

/** The function that a branch enters or leaves, indented by the depth of the stack. */
void script_trace_add_indent(struct script_frames *frames, const struct sample *sample,
			     field_set fields, size_t dso_width, struct text *text);

/** What a sample of the event psb or cbr says. */
void script_trace_add_note(const struct event *event, const struct sample *sample,
			   struct text *text);

void script_trace_add_ipc(const struct sample *sample, struct text *text);

void script_trace_add_error(const struct sideband *record, struct text *text);
