#include "ui/script/sample_parts.h"

#include <inttypes.h>

#include "util/keys/data_source.h"

#define X86 "AX BX CX DX SI DI BP SP IP FLAGS CS SS DS ES FS GS R8 R9 R10 R11 R12 R13 R14 R15"

/** The first registers are a prefix and their number; the names of the others follow, in order. */
static const struct {
	const char *arch, *prefix;
	unsigned numbered;
	const char *names;
} architectures[] = {
	{ "x86_64", "", 0, X86 },
	{ "i", "", 0, X86 },
	{ "aarch64", "x", 30, "lr sp pc" },
	{ "arm64", "x", 30, "lr sp pc" },
	{ "arm", "r", 11, "fp ip sp lr pc" },
	{ "riscv", "", 0,
	  "pc ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6" },
	{ "s390", "R", 16,
	  "FP0 FP1 FP2 FP3 FP4 FP5 FP6 FP7 FP8 FP9 FP10 FP11 FP12 FP13 FP14 FP15 MASK PC" },
	{ "ppc", "r", 32, "nip msr orig_r3 ctr link xer ccr softe trap dar dsisr sier mmcra" },
};

void register_name_add(const char *arch, unsigned bit, struct text *text)
{
	for (size_t i = 0; i < ARRAY_LEN(architectures); i++) {
		const char *name = architectures[i].names;

		if (!starts_with(arch, architectures[i].arch))
			continue;
		if (bit < architectures[i].numbered) {
			text_printf(text, "%s%u", architectures[i].prefix, bit);
			return;
		}
		for (unsigned skipped = architectures[i].numbered; *name && skipped < bit;
		     skipped++) {
			name = strchrnul(name, ' ');
			name += *name == ' ';
		}
		if (!*name)
			break;
		text_add_bytes(text, name, strcspn(name, " "));
		return;
	}
	text_printf(text, "reg%u", bit);
}

void align_right(struct text *text, size_t start, size_t width)
{
	size_t size = text->count - start, columns = text_columns(text_string(text) + start, size);

	if (columns >= width)
		return;
	text_repeat(text, ' ', (ptrdiff_t)(width - columns));
	memmove(text->items + start + width - columns, text->items + start, size);
	memset(text->items + start, ' ', width - columns);
}

void registers_add(const char *arch, const struct registers *registers, struct text *text)
{
	uint64_t mask = registers->mask;

	for (size_t i = 0; mask && i < registers->values.count; i++, mask &= mask - 1) {
		size_t start = text->count;

		register_name_add(arch, __builtin_ctzll(mask), text);
		align_right(text, start, 5);
		text_printf(text, ":0x%" PRIx64 " ", words_at(registers->values, i));
	}
}

bool is_page_fault(const struct attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

void data_source_add(uint64_t source, struct text *text)
{
	static const struct {
		const char *title;
		void (*describe)(uint64_t source, struct text *text);
	} parts[] = {
		{ "|OP ", data_source_operation }, { "|LVL ", data_source_level },
		{ "|SNP ", data_source_snoop },	   { "|TLB ", data_source_tlb },
		{ "|LCK ", data_source_locked },   { "|BLK  ", data_source_blocked },
	};

	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		text_add(text, parts[i].title);
		parts[i].describe(source, text);
	}
}

void page_size_add(uint64_t size, struct text *text)
{
	const char *unit = "BKMGT";

	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		text_printf(text, " %" PRIu64 "%c", size, *unit);
	else
		text_add(text, " N/A");
}
