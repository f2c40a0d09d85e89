#include "util/disasm/disassembler.h"

#include <capstone.h>
#include <regex.h>

#include "util/base/table.h"
#include "util/disasm/x86.h"
#include "util/system/library.h"

// Relocating its tables would slow the start of every command, so it is not linked.
#define CAPSTONE_SYMBOLS(X) \
	X(cs_open) X(cs_close) X(cs_option) X(cs_malloc) X(cs_free) X(cs_disasm_iter)
LIBRARY(capstone, CAPSTONE_SYMBOLS, .file = "libcapstone.so." LIBRARY_STRING(CS_API_MAJOR),
	.package = "libcapstone" LIBRARY_STRING(CS_API_MAJOR))

#define ARM_CONDITION "(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"

/** Branches are told by their mnemonics, as capstone's groups have gaps that vary by version. */
static const struct instruction_set {
	uint16_t machine;
	cs_arch arch;
	cs_mode mode;
	const char *jumps, *calls;
} instruction_sets[] = {
	{ EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, "^(b|b\\..*|[ct]bn?z)$", "^bl$" },
	{ EM_ARM, CS_ARCH_ARM, CS_MODE_ARM, "^(b" ARM_CONDITION "(\\.w)?|cbn?z)$",
	  "^blx?" ARM_CONDITION "$" },
	{ EM_S390, CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN, "^(j|br[cx]|cl?g?[ir]j)", "^brasl?$" },
	{ EM_PPC64, CS_ARCH_PPC, CS_MODE_64,
	  "^b(c|dn?z[tf]?|[tf]|eq|ne|[lg][te]|n?s|so|un|nu)?[+-]?$", "^bl$" },
#if CS_API_MAJOR >= 5
	{ EM_RISCV, CS_ARCH_RISCV, CS_MODE_RISCV64 | CS_MODE_RISCVC,
	  "^(c\\.)?(j|b(eq|ne|[lg][te])[uz]?)$", "^(c\\.)?jal$" },
#endif
};

struct disassembler {
	const struct code *code;
	struct x86_decoder *x86;  // or else:
	struct capstone capstone;
	csh handle;
	cs_insn *instruction;  // NULL if capstone lacks the architecture
	regex_t jumps, calls;
	bool is_thumb;
	struct u64_map literals;  // the addresses of words that Arm code was seen to load
	struct text text;
};

/** Arm and RISC-V keep their code little-endian, whatever the order of their data. */
static bool has_big_endian_code(const struct code *code)
{
	return code->is_big_endian && code->machine != EM_AARCH64 && code->machine != EM_ARM &&
	       code->machine != EM_RISCV;
}

static void start(struct disassembler *disassembler, const struct instruction_set *set)
{
	const struct code *code = disassembler->code;
	unsigned mode = set->mode | (has_big_endian_code(code) ? (unsigned)CS_MODE_BIG_ENDIAN : 0);

	if (disassembler->capstone.cs_open(set->arch, (cs_mode)mode, &disassembler->handle) !=
	    CS_ERR_OK)
		return;
	disassembler->instruction = disassembler->capstone.cs_malloc(disassembler->handle);
	if (!disassembler->instruction ||
	    regcomp(&disassembler->jumps, set->jumps, REG_EXTENDED | REG_NOSUB) ||
	    regcomp(&disassembler->calls, set->calls, REG_EXTENDED | REG_NOSUB))
		alloc_fail();
}

static bool is_x86(const struct code *code)
{
	return code->machine == EM_X86_64 || code->machine == EM_386;
}

struct error *disassembler_new(const struct code *code, bool is_intel, struct disassembler **result)
{
	struct capstone capstone = { 0 };
	struct x86_decoder *x86 = NULL;
	struct error *error = is_x86(code)
				      ? x86_decoder_new(code->machine == EM_X86_64, is_intel, &x86)
				      : capstone_load(&capstone);

	if (error)
		return error;

	struct disassembler *disassembler = xcalloc(1, sizeof(*disassembler));

	disassembler->code = code;
	disassembler->x86 = x86;
	disassembler->capstone = capstone;
	for (size_t i = 0; capstone.cs_open && i < ARRAY_LEN(instruction_sets); i++)
		if (instruction_sets[i].machine == code->machine)
			start(disassembler, &instruction_sets[i]);
	*result = disassembler;
	return NULL;
}

void disassembler_free(struct disassembler *disassembler)
{
	if (disassembler->instruction) {
		disassembler->capstone.cs_free(disassembler->instruction, 1);
		disassembler->capstone.cs_close(&disassembler->handle);
		regfree(&disassembler->jumps);
		regfree(&disassembler->calls);
	}
	free(disassembler->x86);
	u64_map_fini(&disassembler->literals);
	text_fini(&disassembler->text);
	free(disassembler);
}

bool disassembler_knows_machine(const struct disassembler *disassembler)
{
	return disassembler->x86 || disassembler->instruction;
}

/** What an instruction's first bits tell of its size, outside x86. */
static size_t raw_size(const struct code *code, size_t at, bool is_thumb)
{
	const uint8_t *bytes = code->bytes + at;
	size_t left = code->size - at, size = 4;

	if (code->machine == EM_S390)
		size = bytes[0] < 0x40 ? 2 : bytes[0] < 0xc0 ? 4 : 6;
	else if ((code->machine == EM_RISCV && (bytes[0] & 3) != 3) ||
		 (is_thumb && left > 1 && bytes[1] < 0xe8))
		size = 2;
	return size < left ? size : left;
}

struct decoded disassembler_raw(struct disassembler *disassembler, size_t at, size_t size)
{
	const struct code *code = disassembler->code;
	const uint8_t *bytes = code->bytes + at;
	struct text *text = &disassembler->text;

	text->count = 0;
	text_add(text, is_x86(code) ? ".byte   " : ".insn   0x");
	for (size_t i = 0; i < size; i++)
		if (is_x86(code))
			text_printf(text, "%s0x%02x", i ? ", " : "", bytes[i]);
		else
			text_add_hex(text, bytes[has_big_endian_code(code) ? i : size - 1 - i], 2,
				     '0');
	return (struct decoded){
		.text = text_string(text), .size = size, .is_raw = true, .loses_step = is_x86(code)
	};
}

/** A direct branch has its target as its last operand. */
static void find_target(const struct disassembler *disassembler, struct decoded *decoded)
{
	const cs_insn *instruction = disassembler->instruction;
	const char *comma = strrchr(instruction->op_str, ',');
	const char *operand = comma ? comma + 1 : instruction->op_str;
	char *end;

	operand += strspn(operand, " #");

	uint64_t target = strtoull(operand, &end, 0);

	if (end == operand || *end)
		return;
	if (!regexec(&disassembler->jumps, instruction->mnemonic, 0, NULL, 0))
		decoded->branch = BRANCH_JUMP;
	else if (!regexec(&disassembler->calls, instruction->mnemonic, 0, NULL, 0))
		decoded->branch = BRANCH_CALL;
	if (decoded->branch && disassembler->code->machine == EM_RISCV)
		target += instruction->address;	 // capstone gives the distance
	// s390 refers to data as it does to code, in instructions such as larl.
	if (decoded->branch ||
	    (disassembler->code->machine == EM_S390 && ends_with(instruction->mnemonic, "rl") &&
	     instruction->size == 6 && (instruction->bytes[0] & 0xf9) == 0xc0))
		decoded->target = target;
	decoded->target_at =
		strlen(decoded->text) - strlen(comma ? comma + 1 : instruction->op_str);
}

static enum instruction_kind kind_of(const char *mnemonic, enum branch_kind branch)
{
	static const char *const always[] = { "b", "b.w", "j", "jg", "c.j" };

	if (branch != BRANCH_JUMP)
		return branch ? INSTRUCTION_CALL : INSTRUCTION_OTHER;
	for (size_t i = 0; i < ARRAY_LEN(always); i++)
		if (!strcmp(mnemonic, always[i]))
			return INSTRUCTION_JUMP;
	return INSTRUCTION_CONDITIONAL_JUMP;
}

/** A stripped file has no $d, but what `ldr r0, [pc, #8]` loads is data all the same. */
static void note_literal(struct disassembler *disassembler)
{
	const cs_insn *instruction = disassembler->instruction;
	const char *operand = strstr(instruction->op_str, "[pc");
	uint64_t pc = (instruction->address + (disassembler->is_thumb ? 4 : 8)) & ~UINT64_C(3);

	if (!operand || !strstr(instruction->mnemonic, "ldr"))
		return;
	operand += strlen("[pc");
	if (*operand != ']' && !starts_with(operand, ", #"))
		return;

	uint64_t address = pc + strtoull(operand + strspn(operand, ", #"), NULL, 0);

	*u64_map_at(&disassembler->literals, address) = true;
	if (*instruction->op_str == 'd' || starts_with(instruction->mnemonic, "ldrd"))
		*u64_map_at(&disassembler->literals, address + 4) = true;
}

/** A word, or less where there is no whole one among the @left bytes. */
static struct decoded decode_data(struct disassembler *disassembler, size_t at, size_t left)
{
	const struct code *code = disassembler->code;
	uint64_t address = code->address + at;
	size_t size = left >= 4 && !(address % 4) ? 4 : left >= 2 && !(address % 2) ? 2 : 1;
	struct text *text = &disassembler->text;

	text->count = 0;
	text_add(text, size == 4 ? ".word   0x" : size == 2 ? ".short  0x" : ".byte   0x");
	for (size_t i = 0; i < size; i++)
		text_add_hex(text, code->bytes[at + (code->is_big_endian ? i : size - 1 - i)], 2,
			     '0');
	return (struct decoded){ .text = text_string(text), .size = size };
}

static void set_thumb(struct disassembler *disassembler, bool is_thumb)
{
	if (!disassembler->instruction || is_thumb == disassembler->is_thumb)
		return;
	disassembler->capstone.cs_option(disassembler->handle, CS_OPT_MODE,
					 is_thumb ? CS_MODE_THUMB : CS_MODE_ARM);
	disassembler->is_thumb = is_thumb;
}

struct decoded disassembler_decode(struct disassembler *disassembler, size_t at)
{
	const struct code *code = disassembler->code;
	cs_insn *instruction = disassembler->instruction;
	const uint8_t *bytes = code->bytes + at;
	size_t left;
	enum code_kind kind = code_kind_at(code, at, &left);
	uint64_t address = code->address + at;
	struct text *text = &disassembler->text;
	struct decoded decoded;

	if (disassembler->x86)
		return x86_decode(disassembler->x86, bytes, left, address, text, &decoded)
			       ? decoded
			       : disassembler_raw(disassembler, at, 1);
	if (kind == CODE_DATA || u64_map_get(&disassembler->literals, address, false))
		return decode_data(disassembler, at, left);
	set_thumb(disassembler, kind == CODE_THUMB && code->machine == EM_ARM);
	if (!instruction || !disassembler->capstone.cs_disasm_iter(disassembler->handle, &bytes,
								   &left, &address, instruction))
		return disassembler_raw(disassembler, at,
					raw_size(code, at, disassembler->is_thumb));
	text->count = 0;
	if (*instruction->op_str)
		text_printf(text, "%-7s %s", instruction->mnemonic, instruction->op_str);
	else
		text_add(text, instruction->mnemonic);
	decoded = (struct decoded){ .text = text_string(text), .size = instruction->size };
	if (code->machine == EM_ARM)
		note_literal(disassembler);
	find_target(disassembler, &decoded);
	decoded.kind = kind_of(instruction->mnemonic, decoded.branch);
	return decoded;
}
