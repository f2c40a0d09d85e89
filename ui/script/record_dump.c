/** The text of `perf script -D`: where a record lies, its bytes, and what they mean. */
#include "ui/script/script_output.h"

#include <ctype.h>
#include <inttypes.h>

#include "ui/script/sample_parts.h"

enum {
	BYTES_PER_ROW = 16
};

static void add_bytes(struct raw_record raw, struct text *text)
{
	text_printf(text, ".\n. ... raw event: size %u bytes\n", raw.size);
	for (size_t row = 0; row < raw.size; row += BYTES_PER_ROW) {
		size_t count = min_u64(raw.size - row, BYTES_PER_ROW);

		text_printf(text, ".  %04zx: ", row);
		for (size_t i = row; i < row + count; i++) {
			text_add_char(text, ' ');
			text_add_hex(text, raw.bytes[i], 2, '0');
		}
		text_repeat(text, ' ', (ptrdiff_t)(2 + 3 * (BYTES_PER_ROW - count)));
		for (size_t i = row; i < row + count; i++)
			text_add_char(text, isascii(raw.bytes[i]) && isprint(raw.bytes[i])
						    ? (char)raw.bytes[i]
						    : '.');
		text_repeat(text, ' ', (ptrdiff_t)(BYTES_PER_ROW - count));
		text_add_char(text, '\n');
	}
	text_add_char(text, '\n');
}

static void add_branches(const struct sample *sample, struct text *text)
{
	text_printf(text, "... branch stack: nr:%zu\n", sample_branch_count(sample));
	for (size_t i = 0; i < sample_branch_count(sample); i++) {
		struct branch branch = sample_branch(sample, i);

		text_printf(text,
			    "..... %2zu: %016" PRIx64 " -> %016" PRIx64 " %u cycles %c%c%c%c\n", i,
			    branch.from, branch.to, branch.cycles, branch.mispredicted ? 'M' : ' ',
			    branch.predicted ? 'P' : ' ', branch.aborted ? 'A' : ' ',
			    branch.in_transaction ? 'T' : ' ');
	}
}

static void add_registers(const char *arch, const char *kind, const struct registers *registers,
			  struct text *text)
{
	uint64_t mask = registers->mask;

	if (!registers->abi)
		return;
	text_printf(text, "... %s regs: mask 0x%" PRIx64 " ABI %d-bit\n", kind, mask,
		    registers->abi == PERF_SAMPLE_REGS_ABI_32 ? 32 : 64);
	for (size_t i = 0; mask && i < registers->values.count; i++, mask &= mask - 1) {
		size_t end = text->count + strlen(".... NAME_");

		text_add(text, ".... ");
		register_name_add(arch, __builtin_ctzll(mask), text);
		text_repeat(text, ' ', (ptrdiff_t)end - (ptrdiff_t)text->count);
		text_printf(text, " 0x%016" PRIx64 "\n", words_at(registers->values, i));
	}
}

static void add_page_size(const char *kind, uint64_t size, struct text *text)
{
	text_printf(text, " .. %s page size:", kind);
	page_size_add(size, text);
	text_add_char(text, '\n');
}

static void add_memory(uint64_t fields, const struct sample *sample, struct text *text)
{
	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		text_printf(text, "... weight: %" PRIu64 ",0x%x,0x%x\n", sample->weight,
			    sample->instruction_latency, sample->retire_latency);
	else if (fields & PERF_SAMPLE_WEIGHT)
		text_printf(text, "... weight: %" PRIu64 "\n", sample->weight);
	if (fields & PERF_SAMPLE_DATA_SRC)
		text_printf(text, " . data_src: 0x%" PRIx64 "\n", sample->data_source);
	if (fields & PERF_SAMPLE_PHYS_ADDR)
		text_printf(text, " .. phys_addr: 0x%" PRIx64 "\n", sample->physical_addr);
	if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
		add_page_size("data", sample->data_page_size, text);
	if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
		add_page_size("code", sample->code_page_size, text);
	if (fields & PERF_SAMPLE_TRANSACTION)
		text_printf(text, "... transaction: %" PRIx64 "\n", sample->transaction);
}

static void add_sample(const struct recording *recording, struct sample_view *view,
		       const struct sample *sample, struct text *text)
{
	uint64_t fields = recording->events.items[sample->head.event].attr.sample_type;
	const struct dso *dso = frame_namer_get(&view->namer, view->leaf)->place.dso;
	struct task_name_buffer buffer;

	text_printf(text,
		    "PERF_RECORD_SAMPLE(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64
		    " addr: %#" PRIx64 "\n",
		    sample->head.misc, sample->head.pid, sample->head.tid, sample->ip,
		    sample->period, sample->addr);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		text_printf(text, "... FP chain: nr:%u\n", sample->chain.count);
	for (size_t i = 0; i < sample->chain.count; i++)
		text_printf(text, "..... %2zu: %016" PRIx64 "\n", i, words_at(sample->chain, i));
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		add_branches(sample, text);
	add_registers(recording->features.arch, "user", &sample->user_registers, text);
	add_registers(recording->features.arch, "intr", &sample->interrupt_registers, text);
	if (fields & PERF_SAMPLE_STACK_USER)
		text_printf(text, "... ustack: size %u\n", sample->stack_size);
	add_memory(fields, sample, text);
	text_add(text, " ... thread: ");
	text_add_visible(text, task_name(view->task->name, view->task->tid, &buffer));
	text_printf(text, ":%d\n ...... dso: ", view->task->tid);
	text_add_visible(text, dso ? dso->path : "<not found>");
}

void record_dump_add(struct sample_view *view, const union record *record,
		     struct record_bytes *bytes, struct text *text)
{
	const struct recording *recording = view->locator.replay->recording;
	const struct record_head *head = &record->head;
	uint64_t fields = recording->events.items[head->event].attr.sample_type;

	if (!record_bytes_read(bytes, recording, head))
		return;
	text_printf(text, "\n%#" PRIx64 "@", bytes->offset);
	text_add_visible(text, recording->path);
	text_printf(text, " [%#x]: event: %u\n", bytes->raw.size, head->type);
	add_bytes(bytes->raw, text);
	if (fields & PERF_SAMPLE_CPU)
		text_printf(text, "%d ", head->type < RECORD_FIRST_USER_TYPE ? head->cpu : 0);
	if (fields & PERF_SAMPLE_TIME)
		text_printf(text, "%" PRIu64 " ", head->time_ns);
	text_printf(text, "%#" PRIx64 " [%#x]: ", bytes->offset, bytes->raw.size);
	if (head->type == PERF_RECORD_SAMPLE)
		add_sample(recording, view, &record->sample, text);
	else
		sideband_text_add(recording, &record->sideband, bytes, text);
	text_add_char(text, '\n');
}
