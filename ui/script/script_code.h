/** Machine code and source in perf script's text: a sample's own, and that between its branches. */
#pragma once

#include "ui/script/script_frames.h"
#include "util/annotate/source_files.h"

/** Adds the fields insnlen, insn and disasm of the view's sample. */
void script_code_add_instruction(struct script_frames *frames, field_set fields, struct text *text);

/** Adds a line for each instruction that ran in the last @most_blocks blocks; 0 is all. */
void script_code_add_blocks(struct script_frames *frames, const struct sample *sample,
			    field_set fields, uint64_t most_blocks, struct text *text);

/** The text of @line, which is one of @frame's. NULL if no file that may be believed has it. */
const char *script_code_source(struct source_files *sources, const struct frame_namer *namer,
			       const struct named_frame *frame, const struct source_line *line);
