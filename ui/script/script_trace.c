#include "ui/script/script_trace.h"

#include <inttypes.h>

enum {
	FLAGS_WIDTH = 24,
	NOTE_WIDTH = 34,
	INDENT = 4,
	MOST_INDENTED = 1024,
	NAME_COLUMNS = 32,  // a name is padded to a multiple of these
	BUS_MHZ = 100,
};

static void pad(struct text *text, size_t start, size_t width)
{
	text_repeat(text, ' ', (ptrdiff_t)(start + width) - (ptrdiff_t)text->count);
}

static const char *branch_name(uint16_t flags)
{
	bool is_call = flags & TRACED_CALL;

	if (flags & TRACED_ABORT)
		return "tx abrt";
	if (flags & TRACED_ASYNC)
		return flags & TRACED_INTERRUPT ? "hw int" : "async";
	if (flags & TRACED_SYSCALL)
		return is_call ? "syscall" : "sysret";
	if (flags & TRACED_INTERRUPT)
		return is_call ? "int" : "iret";
	if (flags & (TRACED_CALL | TRACED_RETURN))
		return is_call ? "call" : "return";
	return flags & TRACED_CONDITIONAL ? "jcc" : "jmp";
}

void script_trace_add_flags(const struct sample *sample, struct text *text)
{
	uint16_t flags = sample->traced.flags;
	size_t start = text->count;

	text_add(text, flags & TRACED_END ? "  tr end  " : "  ");
	if (flags)
		text_add(text, flags & TRACED_BEGIN ? "tr strt" : branch_name(flags));
	pad(text, start, FLAGS_WIDTH);
}

static const struct named_frame *frame_at(struct script_frames *frames, uint64_t address)
{
	return frame_namer_get(&frames->view->namer, sample_view_call_at(frames->view, address));
}

void script_trace_add_indent(struct script_frames *frames, const struct sample *sample,
			     field_set fields, size_t dso_width, struct text *text)
{
	uint16_t flags = sample->traced.flags;
	bool enters = flags & (TRACED_CALL | TRACED_BEGIN);
	size_t start = text->count;

	if (fields & FIELD(DSO) && !(fields & FIELD(IP))) {
		const struct dso *dso = frame_at(frames, sample->ip)->place.dso;

		text_add_char(text, '(');
		text_add_visible(text, dso ? dso->path : "[unknown]");
		pad(text, start + 1, dso_width);
		text_add(text, ")\t");
		start = text->count;
	}
	if (enters || flags & (TRACED_RETURN | TRACED_END)) {
		uint64_t address = enters ? sample->addr : sample->ip;
		const char *name = frame_at(frames, address)->symbol.name;

		text_repeat(text, ' ',
			    (ptrdiff_t)min_u64(sample->traced.depth, MOST_INDENTED) * INDENT);
		if (name)
			text_add_visible(text, name);
		else if (address)
			text_add_hex(text, address, 16, ' ');
	}
	pad(text, start,
	    (text->count - start + INDENT + NAME_COLUMNS - 1) / NAME_COLUMNS * NAME_COLUMNS);
}

void script_trace_add_note(const struct event *event, const struct sample *sample,
			   struct text *text)
{
	unsigned ratio = bits_at(sample->addr, 0, 8), nominal = bits_at(sample->addr, 8, 8);
	size_t start = text->count;

	if (event->made == MADE_PSB) {
		text_printf(text, " psb offs: %#" PRIx64, sample->addr);
	} else if (event->made == MADE_CBR) {
		text_printf(text, " cbr: %2u freq: %4u MHz ", ratio, ratio * BUS_MHZ);
		if (nominal)
			text_printf(text, "(%3u%%) ", (200 * ratio / nominal + 1) / 2);
	} else {
		return;
	}
	pad(text, start, NOTE_WIDTH);
}

void script_trace_add_ipc(const struct sample *sample, struct text *text)
{
	const struct traced *traced = &sample->traced;

	if (!traced->cycles)
		return;

	uint64_t hundredths = (uint64_t)traced->instructions * 100 / traced->cycles;

	text_printf(text, " \t IPC: %" PRIu64 ".%02" PRIu64 " (%" PRIu32 "/%" PRIu32 ") ",
		    hundredths / 100, hundredths % 100, traced->instructions, traced->cycles);
}

void script_trace_add_error(const struct sideband *record, struct text *text)
{
	static const char *const messages[TRACE_ERRORS] = {
		[TRACE_DAMAGED] = "Bad packet",
		[TRACE_NO_CODE] = "Failed to get instruction",
		[TRACE_MISMATCH] = "Trace doesn't match instruction",
		[TRACE_OVERFLOW] = "Overflow packet",
		[TRACE_DATA_LOST] = "Lost trace data",
	};
	const struct record_head *head = &record->head;

	text_add(text, " instruction trace error type 1 time ");
	if (head->time_ns)
		text_printf(text, "%" PRIu64 ".%09" PRIu64, head->time_ns / NS_PER_SECOND,
			    head->time_ns % NS_PER_SECOND);
	else
		text_add_char(text, '0');
	text_printf(text, " cpu %d pid %d tid %d ip %#" PRIx64 " code %d: %s\n", head->cpu,
		    head->pid, head->tid, record->trace_error.ip, record->trace_error.code,
		    messages[record->trace_error.code]);
}
