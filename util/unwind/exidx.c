#include "util/unwind/rule.h"

#include "util/elf/elf_memory.h"

#include "util/base/cursor.h"

enum {
	SP = 13,
	LR,
	PC,
	ENTRY_SIZE = 8,
	CANNOT_UNWIND = 1,
	FINISH = 0xb0,
	MAX_FRAME_SIZE = 1 << 30,
};

/** An entry's instructions, which are packed into words from the top byte down. */
struct program {
	uint32_t word;
	unsigned bytes_left, words_left;
	struct cursor rest;
};

static uint8_t next_byte(struct program *program)
{
	if (!program->bytes_left) {
		if (!program->words_left)
			return FINISH;
		program->word = cursor_u32(&program->rest);
		program->words_left--;
		program->bytes_left = 4;
	}
	return program->word >> (8 * --program->bytes_left);
}

/** Follows a signed 31-bit distance that is stored at @place. */
static uint32_t follow(uint32_t word, uint64_t place)
{
	return place + ((word & 0x7fffffff) | (word & 0x40000000) << 1);
}

static bool find_index(const struct elf_file *file, uint64_t *address, uint64_t *size)
{
	GElf_Phdr segment;

	for (size_t i = 0;
	     i < file->segments.count + 32 && gelf_getphdr(file->elf, (int)i, &segment); i++)
		if (segment.p_type == PT_ARM_EXIDX) {
			*address = segment.p_vaddr;
			*size = segment.p_filesz;
			return true;
		}
	return false;
}

static bool open_program(const struct elf_memory *memory, uint32_t word, uint64_t place,
			 struct program *program)
{
	if (word == CANNOT_UNWIND)
		return false;
	if (!(word >> 31)) {
		program->rest = elf_memory_at(memory, follow(word, place));
		word = cursor_u32(&program->rest);
	}
	if (!(word >> 31)) {  // a personality routine, behind which GCC and LLVM put the same
		word = cursor_u32(&program->rest);
		program->words_left = word >> 24;
		program->bytes_left = 3;
	} else if (word >> 24 == 0x80) {
		program->bytes_left = 3;
	} else {
		program->words_left = bits_at(word, 16, 8);
		program->bytes_left = 2;
	}
	program->word = word;
	return true;
}

static bool find_program(const struct elf_file *file, uint64_t address, struct program *program)
{
	uint64_t start, size;

	if (!find_index(file, &start, &size))
		return false;

	AUTO(elf_memory_fini) struct elf_memory memory;

	elf_memory_init(&memory, file);

	struct cursor index = elf_memory_at(&memory, start);
	size_t low = 0, high = min_u64(size, cursor_left(&index)) / ENTRY_SIZE;

	while (low < high) {
		size_t middle = low + (high - low) / 2, at = middle * ENTRY_SIZE;

		if ((follow(load_u32(index.at + at, file->swap), start + at) & ~1U) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;

	size_t at = low * ENTRY_SIZE - 4;

	return open_program(&memory, load_u32(index.at + at, file->swap), start + at, program);
}

/** While the program runs, the rule's CFA is the virtual stack pointer that it works on. */
static bool pop(struct rule *rule, unsigned mask)
{
	for (unsigned target = 0; target <= PC; target++) {
		if (!(mask >> target & 1))
			continue;
		if (rule_for_register(rule, target))
			return false;
		rule_add_load(rule, target, rule->cfa.base, rule->cfa.offset);
		rule->cfa.offset += 4;
	}
	return mask;
}

static bool skip(struct rule *rule, int64_t bytes)
{
	bytes += rule->cfa.offset;
	rule->cfa.offset = (int32_t)bytes;
	return bytes > -MAX_FRAME_SIZE && bytes < MAX_FRAME_SIZE;
}

static int64_t read_uleb(struct program *program)
{
	int64_t value = 0;

	for (unsigned shift = 0; shift < 35; shift += 7) {
		uint8_t byte = next_byte(program);

		value |= (int64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			break;
	}
	return value;
}

static bool run_instruction(struct program *program, uint8_t op, struct rule *rule)
{
	int64_t low_count = (op & 7) + 1;

	switch (op) {
	case 0x00 ... 0x3f:
		return skip(rule, op * 4L + 4);
	case 0x40 ... 0x7f:
		return skip(rule, (op & 0x3f) * -4L - 4);
	case 0x80 ... 0x8f:
		return pop(rule, (op & 15U) << 12 | next_byte(program) << 4);
	case 0x90 ... 0x9f:
		rule->cfa = (struct register_rule){ .base = op & 15 };
		return !rule_for_register(rule, op & 15);
	case 0xa0 ... 0xaf:
		return pop(rule, ((1U << low_count) - 1) << 4 | (op & 8 ? 1U << LR : 0));
	case 0xb1:
		return pop(rule, next_byte(program) & 15);
	case 0xb2:
		return skip(rule, 0x204 + read_uleb(program) * 4);
	// The rest pop floating-point registers, of which only the size matters.
	case 0xb3:
		return skip(rule, (next_byte(program) & 15) * 8L + 12);
	case 0xb8 ... 0xbf:
		return skip(rule, low_count * 8 + 4);
	case 0xc8 ... 0xc9:
		return skip(rule, (next_byte(program) & 15) * 8L + 8);
	case 0xd0 ... 0xd7:
		return skip(rule, low_count * 8);
	default:
		return false;
	}
}

bool exidx_rule(const struct elf_file *file, uint64_t address, struct rule *rule)
{
	struct program program = { 0 };

	*rule = (struct rule){ .kind = RULE_STEP, .cfa.base = SP };
	if (!find_program(file, address, &program))
		return false;
	for (uint8_t op; (op = next_byte(&program)) != FINISH;)
		if (!run_instruction(&program, op, rule))
			return false;
	rule->return_register = rule_for_register(rule, PC) ? PC : LR;
	rule->is_signal = rule_for_register(rule, PC) && rule_for_register(rule, LR);
	return !program.rest.overrun;
}
