#include "util/disasm/x86.h"

#include <Zydis/Zydis.h>
#include <assert.h>
#include <stdatomic.h>

#include "util/system/library.h"

// clang-format off
#define ZYDIS_SYMBOLS(X) \
	X(ZydisDecoderInit) X(ZydisDecoderDecodeFull) X(ZydisCalcAbsoluteAddress) \
	X(ZydisFormatterInit) X(ZydisFormatterSetProperty) X(ZydisFormatterFormatInstruction) \
	X(ZydisMnemonicGetString) X(ZydisRegisterGetLargestEnclosing) \
	X(ZydisDecoderEnableMode) X(ZydisDecoderDecodeInstruction)
// clang-format on
// Its structures change with the minor version, which is therefore part of the file's name.
static_assert(ZYDIS_VERSION >> 48 == 4 && MAX_OPERANDS == ZYDIS_MAX_OPERAND_COUNT, "Zydis 4");
#define ZYDIS_IS_4_0 (ZYDIS_VERSION >> 32 == 0x40000)
LIBRARY(zydis, ZYDIS_SYMBOLS, .file = ZYDIS_IS_4_0 ? "libZydis.so.4.0" : "libZydis.so.4.1",
	.package = ZYDIS_IS_4_0 ? "libzydis4.0" : "libzydis4.1")

enum {
	LONGEST_HEAD = 5,  // that is remembered
	SHAPE_SLOT_BITS = 13,
};

/** What skimming needs to know of an instruction. */
struct shape {
	unsigned size;
	unsigned distance_size;	 // of its last bytes, if they say how far its target is
	enum instruction_kind kind;
};

struct x86_decoder {
	struct zydis zydis;
	ZydisDecoder decoder, skimmer;
	ZydisFormatter formatter;
	bool is_64_bit, is_intel;
	_Atomic uint64_t shapes[1 << SHAPE_SLOT_BITS];	// a head, and four bits for each member
};

struct x86_instruction {
	ZydisDecodedInstruction head;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

struct error *x86_decoder_new(bool is_64_bit, bool is_intel, struct x86_decoder **result)
{
	static const struct {
		ZydisFormatterProperty property;
		ZyanUPointer value;
	} style[] = {
		{ ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true },
		{ ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED },
	};
	struct zydis zydis;
	struct error *error = zydis_load(&zydis);

	if (error)
		return error;

	struct x86_decoder *decoder = xcalloc(1, sizeof(*decoder));

	decoder->zydis = zydis;
	decoder->is_64_bit = is_64_bit;
	decoder->is_intel = is_intel;
	zydis.ZydisDecoderInit(&decoder->decoder,
			       is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64
					 : ZYDIS_MACHINE_MODE_LEGACY_32,
			       is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	decoder->skimmer = decoder->decoder;
	zydis.ZydisDecoderEnableMode(&decoder->skimmer, ZYDIS_DECODER_MODE_MINIMAL, true);
	zydis.ZydisFormatterInit(&decoder->formatter, is_intel ? ZYDIS_FORMATTER_STYLE_INTEL
							       : ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < ARRAY_LEN(style); i++)
		zydis.ZydisFormatterSetProperty(&decoder->formatter, style[i].property,
						style[i].value);
	*result = decoder;
	return NULL;
}

static enum instruction_kind kind_of(const ZydisDecodedInstruction *head)
{
	if (head->mnemonic == ZYDIS_MNEMONIC_LEA)
		return INSTRUCTION_LOAD_ADDRESS;
	if (head->mnemonic == ZYDIS_MNEMONIC_ENDBR64 || head->mnemonic == ZYDIS_MNEMONIC_ENDBR32)
		return INSTRUCTION_NOP;
	if (head->mnemonic == ZYDIS_MNEMONIC_MOV || head->mnemonic == ZYDIS_MNEMONIC_MOVZX ||
	    head->mnemonic == ZYDIS_MNEMONIC_MOVSX || head->mnemonic == ZYDIS_MNEMONIC_MOVSXD)
		return INSTRUCTION_MOVE;
	switch (head->meta.category) {
	case ZYDIS_CATEGORY_UNCOND_BR:	// which has xabort too
		return head->mnemonic == ZYDIS_MNEMONIC_JMP ? INSTRUCTION_JUMP : INSTRUCTION_OTHER;
	case ZYDIS_CATEGORY_COND_BR:
		return head->mnemonic == ZYDIS_MNEMONIC_XEND ? INSTRUCTION_OTHER
							     : INSTRUCTION_CONDITIONAL_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return INSTRUCTION_CALL;
	case ZYDIS_CATEGORY_RET:
		return INSTRUCTION_RETURN;
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
		return INSTRUCTION_NOP;
	default:
		return INSTRUCTION_OTHER;
	}
}

static enum operation operation_of(const ZydisDecodedInstruction *head)
{
	static const uint8_t operations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
		[ZYDIS_MNEMONIC_ADD] = OPERATION_ADD,
		[ZYDIS_MNEMONIC_SUB] = OPERATION_SUBTRACT,
		[ZYDIS_MNEMONIC_INC] = OPERATION_INCREMENT,
		[ZYDIS_MNEMONIC_DEC] = OPERATION_DECREMENT,
		[ZYDIS_MNEMONIC_IMUL] = OPERATION_MULTIPLY,
		[ZYDIS_MNEMONIC_SHL] = OPERATION_SHIFT_LEFT,
		[ZYDIS_MNEMONIC_AND] = OPERATION_AND,
		[ZYDIS_MNEMONIC_XOR] = OPERATION_XOR,
		[ZYDIS_MNEMONIC_CDQE] = OPERATION_WIDEN,
		[ZYDIS_MNEMONIC_CMP] = OPERATION_COMPARE,
		[ZYDIS_MNEMONIC_TEST] = OPERATION_COMPARE,
		[ZYDIS_MNEMONIC_PUSH] = OPERATION_PUSH,
		[ZYDIS_MNEMONIC_POP] = OPERATION_POP,
	};

	return head->meta.category == ZYDIS_CATEGORY_CMOV ? OPERATION_CHOOSE
							  : operations[head->mnemonic];
}

static int8_t register_number(const struct x86_decoder *decoder, ZydisRegister part)
{
	// By their encoding, which is also DWARF's order for i386.
	static const int8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };

	if (part == ZYDIS_REGISTER_NONE)
		return OPERAND_NO_REGISTER;
	if (part == ZYDIS_REGISTER_RIP || part == ZYDIS_REGISTER_EIP)
		return OPERAND_PC;

	size_t code =
		decoder->zydis.ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part) -
		(size_t)ZYDIS_REGISTER_RAX;

	if (code >= ARRAY_LEN(numbers))
		return OPERAND_OTHER_REGISTER;
	return (int8_t)(decoder->is_64_bit ? numbers[code] : (int)code);
}

static struct operand convert(const struct x86_decoder *decoder, const ZydisDecodedOperand *from)
{
	struct operand operand = {
		.kind = OPERAND_IMMEDIATE,
		.is_read = from->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
		.is_written = from->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
		.is_implicit = from->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN,
		.base = OPERAND_NO_REGISTER,
		.index = OPERAND_NO_REGISTER,
		.size = from->size / 8,
	};

	if (from->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		operand.kind = OPERAND_REGISTER;
		operand.base = register_number(decoder, from->reg.value);
	} else if (from->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		operand.kind = OPERAND_MEMORY;
		operand.base = register_number(decoder, from->mem.base);
		operand.index = register_number(decoder, from->mem.index);
		operand.scale = from->mem.scale;
		operand.value = from->mem.disp.value;
		operand.is_thread_local = from->mem.segment == ZYDIS_REGISTER_FS ||
					  from->mem.segment == ZYDIS_REGISTER_GS;
	} else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		operand.value = from->imm.value.s;
	}
	return operand;
}

static void read_operands(const struct x86_decoder *decoder, const struct x86_instruction *from,
			  uint64_t address, struct decoded *decoded)
{
	decoded->operand_count = from->head.operand_count;
	for (size_t i = 0; i < decoded->operand_count; i++) {
		const ZydisDecodedOperand *operand = &from->operands[i];
		bool is_branch =
			operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative;
		ZyanU64 target;

		decoded->operands[i] = convert(decoder, operand);
		if (is_branch)
			decoded->branch =
				decoded->kind == INSTRUCTION_CALL ? BRANCH_CALL : BRANCH_JUMP;
		if ((is_branch || decoded->operands[i].base == OPERAND_PC) &&
		    ZYAN_SUCCESS(decoder->zydis.ZydisCalcAbsoluteAddress(&from->head, operand,
									 address, &target)))
			decoded->target = target;
	}
}

static const char *size_suffix(const ZydisDecodedOperand *operand)
{
	return operand->size == 8    ? "b"
	       : operand->size == 16 ? "w"
	       : operand->size == 32 ? "l"
				     : "q";
}

/** The suffix that tells the size of a lone operand in memory, where Zydis leaves it out. */
static const char *lone_suffix(const struct x86_instruction *from, const char *name)
{
	const ZydisDecodedOperand *operand = from->operands;
	unsigned size = operand->size;

	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || from->head.operand_count_visible != 1)
		return "";
	if (from->head.meta.category == ZYDIS_CATEGORY_X87_ALU && name[1] == 'i')
		return size == 16 ? "s" : size == 32 ? "l" : "ll";
	if (from->head.meta.category == ZYDIS_CATEGORY_X87_ALU && name[1] != 'b')
		return size == 32 ? "s" : size == 64 ? "l" : size == 80 ? "t" : "";
	return strstr("inc dec neg not imul idiv nop", name) ? size_suffix(operand) : "";
}

/** Adds the name that GNU's assembler has for an instruction, if Zydis prints another. */
static bool add_att_mnemonic(const struct x86_instruction *from, const char *name,
			     struct text *text)
{
	static const char *const names[][2] = { { "cbw", "cbtw" },  { "cwde", "cwtl" },
						{ "cdqe", "cltq" }, { "cwd", "cwtd" },
						{ "cdq", "cltd" },  { "cqo", "cqto" } };
	const ZydisDecodedInstruction *head = &from->head;
	size_t before = text->count;

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (!strcmp(name, names[i][0]))
			text_add(text, names[i][1]);
	if (starts_with(name, "movzx") || starts_with(name, "movsx"))
		text_printf(text, "%.4s%s%s", name, size_suffix(&from->operands[1]),
			    size_suffix(&from->operands[0]));
	else if (*lone_suffix(from, name) || ends_with(name, "movd") || ends_with(name, "movq"))
		text_printf(text, "%s%s", name, lone_suffix(from, name));
	// By an old slip, AT&T's syntax swaps the reversed forms whose result is not in %st0.
	else if ((starts_with(name, "fsub") || starts_with(name, "fdiv")) && head->opcode != 0xd8)
		text_printf(text, "%.4s%s%s", name, name[4] == 'r' ? "" : "r",
			    ends_with(name, "p") ? "p" : "");
	return text->count > before;
}

/** Adds the name that compilers give a condition, as in je for jz, if it is not that of Zydis. */
static bool add_condition(const char *name, struct text *text)
{
	static const char *const stems[] = { "j", "set", "cmov" };
	static const char *const conditions[][2] = {
		{ "z", "e" },	{ "nz", "ne" }, { "nb", "ae" },
		{ "nbe", "a" }, { "nl", "ge" }, { "nle", "g" }
	};

	for (size_t i = 0; i < ARRAY_LEN(stems); i++)
		for (size_t j = 0; starts_with(name, stems[i]) && j < ARRAY_LEN(conditions); j++)
			if (!strcmp(name + strlen(stems[i]), conditions[j][0])) {
				text_printf(text, "%s%s", stems[i], conditions[j][1]);
				return true;
			}
	return false;
}

static void format(const struct x86_decoder *decoder, const struct x86_instruction *from,
		   uint64_t address, struct text *text, struct decoded *decoded)
{
	const size_t mnemonic_width = 7;
	char line[256] = "";
	bool is_indirect = !decoded->branch &&
			   (decoded->kind == INSTRUCTION_CALL || decoded->kind == INSTRUCTION_JUMP);

	decoder->zydis.ZydisFormatterFormatInstruction(
		&decoder->formatter, &from->head, from->operands, from->head.operand_count_visible,
		line, sizeof(line), address, NULL);

	// Prefixes come before the mnemonic, and a suffix may follow it.
	const char *name = decoder->zydis.ZydisMnemonicGetString(from->head.mnemonic);
	const char *word = strstr(line, name) ?: line;
	const char *end = word + strcspn(word, " "), *operands = end + strspn(end, " ");

	text->count = 0;
	text_add_bytes(text, line, word - line);
	if (!add_condition(name, text) &&
	    (decoder->is_intel || !add_att_mnemonic(from, name, text)))
		text_add_bytes(text, word, end - word);
	if (*operands) {
		do
			text_add_char(text, ' ');
		while (text->count <= mnemonic_width);
		if (is_indirect && !decoder->is_intel && *operands != '*')
			text_add_char(text, '*');
	}
	decoded->target_at = text->count;
	text_add(text, operands);
	decoded->text = text_string(text);
}

bool x86_decode(const struct x86_decoder *decoder, const uint8_t *bytes, size_t size,
		uint64_t address, struct text *text, struct decoded *decoded)
{
	struct x86_instruction instruction;

	if (!ZYAN_SUCCESS(decoder->zydis.ZydisDecoderDecodeFull(
		    &decoder->decoder, bytes, size, &instruction.head, instruction.operands)))
		return false;
	// A long nop names a register only because its encoding has room for one.
	if (instruction.head.mnemonic == ZYDIS_MNEMONIC_NOP && instruction.head.operand_count > 1)
		instruction.head.operand_count = instruction.head.operand_count_visible = 1;
	*decoded = (struct decoded){ .size = instruction.head.length,
				     .kind = kind_of(&instruction.head),
				     .operation = operation_of(&instruction.head) };
	read_operands(decoder, &instruction, address, decoded);
	if (text)
		format(decoder, &instruction, address, text, decoded);
	return true;
}

/** Sets @head_size to that of the bytes before any displacement or immediate. */
static bool decode_shape(const struct x86_decoder *decoder, const uint8_t *bytes, size_t size,
			 struct shape *shape, size_t *head_size)
{
	ZydisDecodedInstruction head;

	if (!ZYAN_SUCCESS(decoder->zydis.ZydisDecoderDecodeInstruction(&decoder->skimmer, NULL,
								       bytes, size, &head)))
		return false;
	*shape = (struct shape){ .size = head.length, .kind = INSTRUCTION_OTHER };
	if (head.mnemonic == ZYDIS_MNEMONIC_CALL)
		shape->kind = INSTRUCTION_CALL;
	if (head.mnemonic == ZYDIS_MNEMONIC_LEA)
		shape->kind = INSTRUCTION_LOAD_ADDRESS;
	if (head.raw.imm[0].is_relative)
		shape->distance_size = head.raw.imm[0].size / 8;
	else if (shape->kind == INSTRUCTION_LOAD_ADDRESS && decoder->is_64_bit &&
		 !head.raw.modrm.mod && head.raw.modrm.rm == 5)	 // relative to %rip
		shape->distance_size = head.raw.disp.size / 8;
	*head_size = head.length -
		     (head.raw.disp.size + head.raw.imm[0].size + head.raw.imm[1].size) / 8;
	return true;
}

static _Atomic uint64_t *slot_of(struct x86_decoder *decoder, uint64_t key)
{
	return &decoder->shapes[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SHAPE_SLOT_BITS)];
}

/** An instruction's head settles its shape, and a program has only a few thousand heads. */
static bool find_shape(struct x86_decoder *decoder, const uint8_t *bytes, size_t size,
		       struct shape *shape)
{
	uint64_t keys[LONGEST_HEAD + 1] = { 1 };  // which tells heads of different sizes apart
	size_t head_size;

	for (size_t i = 0; i < min_u64(size, LONGEST_HEAD); i++) {
		uint64_t key = keys[i + 1] = keys[i] << 8 | bytes[i];
		uint64_t known = atomic_load_explicit(slot_of(decoder, key), memory_order_relaxed);

		if (known >> 12 == key) {
			*shape = (struct shape){ known & 15, known >> 4 & 15, known >> 8 & 15 };
			return shape->size <= size;
		}
	}
	if (!decode_shape(decoder, bytes, size, shape, &head_size))
		return false;
	if (head_size <= LONGEST_HEAD)
		atomic_store_explicit(slot_of(decoder, keys[head_size]),
				      keys[head_size] << 12 | shape->kind << 8 |
					      shape->distance_size << 4 | shape->size,
				      memory_order_relaxed);
	return true;
}

bool x86_skim(struct x86_decoder *decoder, const uint8_t *bytes, size_t size, uint64_t address,
	      struct decoded *decoded)
{
	struct shape shape;

	if (!find_shape(decoder, bytes, size, &shape))
		return false;
	decoded->size = shape.size;
	decoded->kind = shape.kind;
	decoded->branch = BRANCH_NONE;
	decoded->target = 0;
	if (!shape.distance_size)
		return true;

	uint64_t distance = -(uint64_t)(bytes[shape.size - 1] >> 7);

	for (unsigned i = 1; i <= shape.distance_size; i++)
		distance = distance << 8 | bytes[shape.size - i];
	decoded->target =
		(address + shape.size + distance) & (decoder->is_64_bit ? UINT64_MAX : UINT32_MAX);
	if (shape.kind != INSTRUCTION_LOAD_ADDRESS)
		decoded->branch = shape.kind == INSTRUCTION_CALL ? BRANCH_CALL : BRANCH_JUMP;
	return true;
}
