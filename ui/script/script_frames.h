/** The addresses of a sample in perf script's text: its ip, its stack and its branches. */
#pragma once

#include "ui/script/script_fields.h"
#include "util/select/frame_code.h"
#include "util/select/last_stack.h"
#include "util/select/sample_view.h"

/** The text of a frame's lines, which is made once and then copied. */
struct frame_text {
	uint64_t address;  // that it was made for
	const char *bytes;
	uint32_t size;
	uint32_t fields;  // that it was made with; 0 if it has not been made
};

/** Set the first three members and zero the rest. */
struct script_frames {
	struct sample_view *view;
	bool full_source_paths, kernel_paths;

	struct frame_code code;
	VECTOR(struct frame_text) texts;  // by the position of the named frame
	struct arena arena;
	struct recent_call *recent;  // a cache in front of the namer and the texts

	struct last_stack last_stack;  // with the size of the text from each call to the end
	size_t last_stack_end;	       // in the text
	uint32_t last_fields;
};

void script_frames_fini(struct script_frames *frames);

/** The text that stacks were added to has been emptied. */
static inline void script_frames_restart(struct script_frames *frames)
{
	last_stack_forget(&frames->last_stack);
}

/** Adds what @fields asks to be said after an address: symbol, offset, DSO and source line. */
void script_frames_add_names(struct script_frames *frames, struct call call, uint32_t fields,
			     struct text *text);

/** Adds @opening and the source line of @frame at that @level of its inlined calls. */
void script_frames_add_line(const struct script_frames *frames, const struct named_frame *frame,
			    size_t level, const char *opening, struct text *text);

/** A hint that the stack of @sample is the next but one to be added. */
void script_frames_foresee(const struct script_frames *frames, const struct sample *sample);

/** Adds a line for each frame of the view's stack. */
void script_frames_add_stack(struct script_frames *frames, uint32_t fields, struct text *text);

void script_frames_add_branches(struct script_frames *frames, const struct sample *sample,
				field_set fields, struct text *text);
