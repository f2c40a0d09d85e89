#include "ui/script/script_code.h"

#include <inttypes.h>

enum {
	BRANCH_WIDTH = 30,
	LONGEST_BLOCK = 16384,	// beyond which the branch records must have missed something
};

/** A walk along the code that a sample's branch records prove to have run. */
struct walk {
	struct script_frames *frames;
	field_set fields;
	struct text *text;
	const char *function;	// that was named last
	unsigned instructions;	// since the last branch
	unsigned cycles;
};

static struct frame_instruction instruction_at(struct script_frames *frames, struct call call)
{
	return frame_code_at(&frames->code, &frames->view->namer, call);
}

static void add_bytes(struct frame_instruction instruction, struct text *text)
{
	text_add(text, "insn:");
	for (size_t i = 0; i < instruction.size; i++) {
		text_add_char(text, ' ');
		text_add_hex(text, instruction.bytes[i], 2, '0');
	}
}

static void add_disassembly(struct sample_view *view, uint64_t address,
			    struct frame_instruction instruction, struct text *text)
{
	text_add(text, instruction.text);
	if (!instruction.has_target)
		return;

	uint64_t target = address + instruction.reach;
	const struct named_frame *frame =
		frame_namer_get(&view->namer, sample_view_call_at(view, target));

	if (frame->symbol.name) {
		text_add_visible(text, frame->symbol.name);
		text_printf(text, "+0x%" PRIx64 " [0x%" PRIx64 "]",
			    named_frame_symbol_offset(frame), target);
	} else {
		text_printf(text, "0x%" PRIx64, target);
	}
}

void script_code_add_instruction(struct script_frames *frames, field_set fields, struct text *text)
{
	struct frame_instruction instruction = instruction_at(frames, frames->view->leaf);

	if (fields & FIELD(INSNLEN)) {
		text_add(text, " ilen: ");
		text_add_decimal(text, instruction.size, 0, ' ');
	}
	if (fields & FIELD(INSN) && instruction.size) {
		text_add_char(text, ' ');
		add_bytes(instruction, text);
	}
	if (fields & FIELD(DISASM) && instruction.size) {
		text_add(text, "\t\t");
		add_disassembly(frames->view, frames->view->leaf.address, instruction, text);
	}
}

static void add_function(struct walk *walk, const struct named_frame *frame)
{
	if (!frame->symbol.name || frame->symbol.name == walk->function)
		return;
	walk->function = frame->symbol.name;
	text_add_char(walk->text, '\t');
	text_add_visible(walk->text, frame->symbol.name);
	if (named_frame_symbol_offset(frame))
		text_printf(walk->text, "+%" PRIu64, named_frame_symbol_offset(frame));
	text_add_char(walk->text, ':');
	if (walk->fields & FIELD(SRCLINE))
		script_frames_add_line(walk->frames, frame, 0, "\t", walk->text);
	text_add_char(walk->text, '\n');
}

static void add_outcome(struct walk *walk, struct call call, const struct branch *branch)
{
	struct text *text = walk->text;

	if (walk->fields & FIELD(SRCLINE)) {
		script_frames_add_line(walk->frames,
				       frame_namer_get(&walk->frames->view->namer, call), 0,
				       " srcline: ", text);
		text_add_char(text, '\t');
	}
	text_printf(text, "#%s%s%s%s", branch->predicted ? " PRED" : "",
		    branch->mispredicted ? " MISPRED" : "", branch->in_transaction ? " INTX" : "",
		    branch->aborted ? " ABORT" : "");
	if (!branch->cycles)
		return;
	walk->cycles += branch->cycles;
	text_printf(text, " %u cycles [%u]", branch->cycles, walk->cycles);
	if (walk->instructions)
		text_printf(text, " %.2f IPC", (double)walk->instructions / branch->cycles);
}

/** @branch is NULL unless the instruction is a recorded one. Returns its size, or 0 if unknown. */
static size_t add_step(struct walk *walk, uint64_t address, const struct branch *branch)
{
	struct sample_view *view = walk->frames->view;
	struct call call = sample_view_call_at(view, address);
	struct frame_instruction instruction = instruction_at(walk->frames, call);
	struct text *text = walk->text;

	if (!instruction.size)
		return 0;
	add_function(walk, frame_namer_get(&view->namer, call));
	text_add_char(text, '\t');
	text_add_hex(text, address, 16, '0');
	text_add_char(text, '\t');

	size_t start = text->count;

	if (walk->fields & FIELD(BRSTACKDISASM)) {
		add_disassembly(view, address, instruction, text);
	} else {
		add_bytes(instruction, text);
		text_add_char(text, ' ');
	}
	if (branch)
		text_repeat(text, ' ', (ptrdiff_t)(start + BRANCH_WIDTH) - (ptrdiff_t)text->count);
	if (walk->fields & FIELD(BRSTACKINSNLEN))
		text_printf(text, "\tilen: %u", instruction.size);
	if (branch) {
		text_add_char(text, '\t');
		add_outcome(walk, call, branch);
	}
	text_add_char(text, '\n');
	return instruction.size;
}

/** The straight code from @start up to and including @end, where @branch, if any, was taken. */
static void add_block(struct walk *walk, uint64_t start, uint64_t end, const struct branch *branch)
{
	uint64_t at = 0;

	if (end - start > LONGEST_BLOCK) {
		text_printf(walk->text, "\tblock %" PRIx64 "-%" PRIx64 " %s\n", start, end,
			    (start ^ end) >> 63 ? "transfers between kernel and user"
						: "is not straight code");
		return;
	}
	for (walk->instructions = 1; at <= end - start; walk->instructions++) {
		bool is_last = start + at == end;
		size_t size = add_step(walk, start + at, is_last ? branch : NULL);

		if (!size)
			text_printf(walk->text, "\tcannot resolve %" PRIx64 "-%" PRIx64 "\n", start,
				    end);
		if (!size || is_last)
			return;
		at += size;
	}
	text_add(walk->text, "\tmismatch of LBR data and executable\n");
}

void script_code_add_blocks(struct script_frames *frames, const struct sample *sample,
			    field_set fields, uint64_t most_blocks, struct text *text)
{
	struct walk walk = { frames, fields, .text = text };
	size_t count = sample_branch_count(sample);

	if (!count)
		return;
	if (most_blocks && most_blocks < count)
		count = most_blocks + 1;

	struct branch older = sample_branch(sample, count - 1);

	text_add_char(text, '\n');
	add_step(&walk, older.from, &older);
	for (size_t i = count - 1; i-- > 0;) {
		struct branch branch = sample_branch(sample, i);

		add_block(&walk, older.to, branch.from, &branch);
		older = branch;
	}
	// A sample that is on the newest branch, or before its target, has no block of its own.
	if (older.from != sample->ip && !older.aborted && older.to <= sample->ip)
		add_block(&walk, older.to, sample->ip, NULL);
}

const char *script_code_source(struct source_files *sources, const struct frame_namer *namer,
			       const struct named_frame *frame, const struct source_line *line)
{
	const struct origin *origin =
		symbolizer_options(namer->locator->replay->symbolizer)->origin;
	struct code code;

	if (!line->file || !frame_code_find(namer, frame, &code))
		return NULL;
	return source_file_line(source_files_get(sources, line->file, &code, origin), line->line);
}
