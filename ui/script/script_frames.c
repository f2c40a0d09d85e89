#include "ui/script/script_frames.h"

#include <inttypes.h>

#include "util/base/cache_line.h"
#include "util/symbols/image.h"

enum {
	ADDRESS_WIDTH = 16,
	RECENT_CALL_BITS = 16,
	FORESEEN_CALLS = 16,  // the outer ones are mostly those of the sample before
};

/** All that it takes to copy the text of a call, in half a cache line. */
struct recent_call {
	uint64_t address;
	const char *bytes;
	uint32_t size, fields;
	space_id space;
	uint8_t cpumode;
	bool is_return;
	bool is_moved;	// the text was made for another process, and shows its address
};

void script_frames_fini(struct script_frames *frames)
{
	frame_code_fini(&frames->code);
	vector_fini(&frames->texts);
	last_stack_fini(&frames->last_stack);
	arena_fini(&frames->arena);
	free(frames->recent);
}

static void add_symbol(const struct named_frame *frame, const char *name, bool with_offset,
		       struct text *text)
{
	text_add_visible(text, name ?: "[unknown]");
	if (name && with_offset) {
		text_add(text, "+0x");
		text_add_hex(text, named_frame_symbol_offset(frame), 0, '0');
	}
}

static const char *dso_path(const struct script_frames *frames, const struct named_frame *frame)
{
	const struct dso *dso = frame->place.dso;

	if (!dso)
		return "[unknown]";
	if (frames->kernel_paths && (dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE)) {
		const struct elf_file *file =
			frame_image(&frames->view->namer, frame)->files.symbols;

		return file ? file->path : dso->path;
	}
	return dso->kind == DSO_MODULE && !dso->build_id.size ? dso->name : dso->path;
}

static void add_dso(const struct script_frames *frames, const struct named_frame *frame,
		    uint32_t fields, struct text *text)
{
	if (!(fields & DSO_FIELDS))
		return;
	text_add(text, " (");
	text_add_visible(text, dso_path(frames, frame));
	if (fields & FIELD(DSOFF) && frame->place.dso) {
		text_add(text, "+0x");
		text_add_hex(text, frame->place.offset + frame->is_return, 0, '0');
	}
	text_add_char(text, ')');
}

void script_frames_add_line(const struct script_frames *frames, const struct named_frame *frame,
			    size_t level, const char *opening, struct text *text)
{
	const char *file = level < frame->line_count ? frame->lines[level].file : NULL;

	if (!frame->place.dso)
		return;
	text_add(text, opening);
	if (file) {
		text_add_visible(text, frames->full_source_paths ? file : base_name(file));
		text_printf(text, ":%" PRIu32, frame->lines[level].line);
	} else {
		text_add_visible(text, frame->place.dso->name);
		text_printf(text, "[%" PRIx64 "]", frame->place.offset + frame->is_return);
	}
}

static void add_level(const struct script_frames *frames, const struct named_frame *frame,
		      size_t level, bool is_inlined, uint32_t fields, struct text *text)
{
	if (fields & FIELD(SYM)) {
		text_add_char(text, ' ');
		add_symbol(frame, is_inlined ? frame->lines[level].function : frame->symbol.name,
			   fields & FIELD(SYMOFF), text);
	}
	if (!is_inlined)
		add_dso(frames, frame, fields, text);
	if (fields & FIELD(SRCLINE))
		script_frames_add_line(frames, frame, level, "\n  ", text);
	if (is_inlined)
		text_add(text, " (inlined)");
}

void script_frames_add_names(struct script_frames *frames, struct call call, uint32_t fields,
			     struct text *text)
{
	add_level(frames, frame_namer_get(&frames->view->namer, call), 0, false, fields, text);
}

static void add_frame_lines(const struct script_frames *frames, const struct named_frame *frame,
			    uint64_t address, uint32_t fields, struct text *text)
{
	const struct sample_view *view = frames->view;
	bool unfolds = view->filter->sites.inlines && frame->symbol.name && frame->line_count;
	size_t levels = unfolds ? frame->line_count : 1;

	if (!frame->symbol.name && view->filter->sites.hide_unresolved)
		return;
	for (size_t level = 0; level < levels; level++) {
		text_add_char(text, '\t');
		text_add_hex(text, address, ADDRESS_WIDTH, ' ');
		add_level(frames, frame, level, level + 1 < levels, fields, text);
		text_add_char(text, '\n');
	}
}

static space_id space_of(const struct script_frames *frames, struct call call)
{
	const struct locator *locator = &frames->view->locator;

	return call.cpumode == PERF_RECORD_MISC_USER ? locator->user_space : locator->kernel_space;
}

/** Needs only what a raw sample says, so that a slot can be fetched before the sample's turn. */
static struct recent_call *slot_at(const struct script_frames *frames, uint64_t address,
				   int32_t pid)
{
	bool is_kernel = address >> 63;
	uint64_t key = address + (is_kernel ? 0 : (uint64_t)pid << 32);

	return &frames->recent[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_CALL_BITS)];
}

static struct recent_call *slot_of(const struct script_frames *frames, struct call call)
{
	return slot_at(frames, call.address, frames->view->task->pid);
}

void script_frames_foresee(const struct script_frames *frames, const struct sample *sample)
{
	size_t count = frames->recent ? min_u64(sample->chain.count, FORESEEN_CALLS) : 0;

	for (size_t i = 0; i < count; i++)
		__builtin_prefetch(slot_at(frames, words_at(sample->chain, i), sample->head.pid));
}

/** False if the frame's kept text has other fields; the text has then been added instead. */
static bool make_recent(struct script_frames *frames, struct call call, uint32_t fields,
			struct text *text)
{
	struct frame_namer *namer = &frames->view->namer;
	uint32_t position = frame_namer_add(namer, call);

	vector_resize(&frames->texts, namer->frames.count);

	struct frame_text *known = &frames->texts.items[position];
	size_t start = text->count;

	if (known->fields != fields) {
		add_frame_lines(frames, &namer->frames.items[position],
				call_is_gap(call) ? 0 : call.address, fields, text);
		if (known->fields)
			return false;
		*known = (struct frame_text){ call.address,
					      arena_copy(&frames->arena, text->items + start,
							 text->count - start),
					      text->count - start, fields };
		text->count = start;
	}
	*slot_of(frames, call) = (struct recent_call){
		.address = call.address,
		.bytes = known->bytes,
		.size = known->size,
		.fields = fields,
		.space = space_of(frames, call),
		.cpumode = call.cpumode,
		.is_return = call.is_return,
		.is_moved = known->address != call.address,
	};
	return true;
}

/** An address has a fixed width and follows a tab, and no name holds one of those. */
static void replace_addresses(struct text *text, size_t start, uint64_t address)
{
	size_t end = text->count;

	for (char *tab; (tab = memchr(text->items + start, '\t', end - start));) {
		text->count = tab + 1 - text->items;
		text_add_hex(text, address, ADDRESS_WIDTH, ' ');
		start = text->count;
	}
	text->count = end;
}

static void add_frame(struct script_frames *frames, struct call call, uint32_t fields,
		      struct text *text)
{
	const struct recent_call *recent = slot_of(frames, call);
	size_t start = text->count;
	bool is_recent = recent->address == call.address && recent->fields == fields &&
			 recent->space.n == space_of(frames, call).n &&
			 recent->cpumode == call.cpumode && recent->is_return == call.is_return;

	if (!is_recent && !make_recent(frames, call, fields, text))
		return;
	text_add_bytes(text, recent->bytes, recent->size);
	if (recent->is_moved)
		replace_addresses(text, start, call.address);
}

/** The text of the calls that the last stack had too is copied. */
void script_frames_add_stack(struct script_frames *frames, uint32_t fields, struct text *text)
{
	const struct sample_view *view = frames->view;

	if (!frames->recent)
		frames->recent = xcalloc(1 << RECENT_CALL_BITS, sizeof(*frames->recent));
	if (frames->last_fields != fields)
		last_stack_forget(&frames->last_stack);

	size_t shared = last_stack_replace(&frames->last_stack, &view->locator, view->calls,
					   view->call_count);
	struct known_call *levels = frames->last_stack.levels.items;
	size_t shared_size = shared ? levels[shared - 1].result : 0;

	// Each call misses the processor's cache twice, and this way the misses overlap. gcc would
	// drop the call of a function that did only this.
	for (size_t i = 0; i < view->call_count - shared; i++) {
		const char *bytes = slot_of(frames, view->calls[i])->bytes;

		if (bytes) {
			__builtin_prefetch(bytes);
			__builtin_prefetch(bytes + CACHE_LINE_SIZE);
		}
	}
	for (size_t depth = view->call_count; depth-- > shared;) {
		levels[depth].result = text->count;  // its start, until the end is known
		add_frame(frames, levels[depth].call, fields, text);
	}
	vector_reserve(text, text->count + shared_size);
	text_add_bytes(text, text->items + frames->last_stack_end * !!shared - shared_size,
		       shared_size);
	for (size_t depth = shared; depth < view->call_count; depth++)
		levels[depth].result = text->count - levels[depth].result;
	frames->last_stack_end = text->count;
	frames->last_fields = fields;
	if (view->hangs_from_partial_root)
		add_frame_lines(frames, &(struct named_frame){ .symbol.name = "[partial]" }, 0,
				fields, text);
}

/** A program that is always loaded at one place has its addresses for offsets, as in perf. */
static bool is_movable(const struct frame_namer *namer, const struct named_frame *frame)
{
	const struct image *image = frame_image(namer, frame);

	return !image || !image->layout || image->layout->header.e_type != ET_EXEC;
}

/** @form is one of the fields brstack, brstacksym and brstackoff. */
static void add_branch_end(struct script_frames *frames, uint64_t address, field_set form,
			   uint32_t fields, struct text *text)
{
	struct sample_view *view = frames->view;
	struct call call = sample_view_call_at(view, address);
	const struct named_frame *frame = frame_namer_get(&view->namer, call);

	if (form == FIELD(BRSTACKOFF) && is_movable(&view->namer, frame))
		address = frame->place.offset;
	if (form == FIELD(BRSTACKSYM)) {
		add_symbol(frame, frame->symbol.name, true, text);
	} else {
		text_add(text, "0x");
		text_add_hex(text, address, 0, '0');
	}
	add_dso(frames, frame, fields, text);
}

static void add_branch_flags(struct branch branch, struct text *text)
{
	static const char *const types[16] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const new_types[16] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",	    "ARCH_4",	  "ARCH_5",
	};
	static const char *const speculations[4] = {
		"-",
		"SPEC_WRONG_PATH",
		"NON_SPEC_CORRECT_PATH",
		"SPEC_CORRECT_PATH",
	};

	text_printf(text, "/%c/%c/%c/%u/%s/%s ", branch.mispredicted ? 'M' : branch.predicted ? 'P' : '-',
		    branch.in_transaction ? 'X' : '-', branch.aborted ? 'A' : '-', branch.cycles,
		    types[branch.type] ?: new_types[branch.new_type] ?: "", speculations[branch.speculation]);
}

void script_frames_add_branches(struct script_frames *frames, const struct sample *sample,
				field_set fields, struct text *text)
{
	field_set form = fields & FIELD(BRSTACK) ?: fields & FIELD(BRSTACKSYM) ?: FIELD(BRSTACKOFF);

	for (size_t i = 0; i < sample_branch_count(sample); i++) {
		struct branch branch = sample_branch(sample, i);

		if (form != FIELD(BRSTACKSYM) || !i)
			text_add_char(text, ' ');
		add_branch_end(frames, branch.from, form, frame_fields(fields), text);
		text_add_char(text, '/');
		add_branch_end(frames, branch.to, form, frame_fields(fields), text);
		add_branch_flags(branch, text);
	}
}
