#include "util/unwind/cfi_check.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "util/base/leb128.h"
#include "util/base/table.h"

enum {
	MAX_REGISTER = 8191,  // RISC-V's numbers go highest
	MAX_REMEMBERED = 256,
	OPERAND_BITS = 0x3f,  // of the three instructions that have one in their first byte
};

/** A register, a number, a block, an address, or so many bytes. NULL where libdw gives up. */
static const char *const operands[OPERAND_BITS + 1] = {
	[DW_CFA_nop] = "",
	[DW_CFA_set_loc] = "a",
	[DW_CFA_advance_loc1] = "1",
	[DW_CFA_advance_loc2] = "2",
	[DW_CFA_advance_loc4] = "4",
	[DW_CFA_offset_extended] = "rn",
	[DW_CFA_restore_extended] = "r",
	[DW_CFA_undefined] = "r",
	[DW_CFA_same_value] = "r",
	[DW_CFA_register] = "rn",
	[DW_CFA_remember_state] = "",
	[DW_CFA_restore_state] = "",
	[DW_CFA_def_cfa] = "rn",
	[DW_CFA_def_cfa_register] = "r",
	[DW_CFA_def_cfa_offset] = "n",
	[DW_CFA_def_cfa_expression] = "b",
	[DW_CFA_expression] = "rb",
	[DW_CFA_offset_extended_sf] = "rn",
	[DW_CFA_def_cfa_sf] = "rn",
	[DW_CFA_def_cfa_offset_sf] = "n",
	[DW_CFA_val_offset] = "rn",
	[DW_CFA_val_offset_sf] = "rn",
	[DW_CFA_val_expression] = "rb",
	[DW_CFA_MIPS_advance_loc8] = "8",
	[DW_CFA_GNU_window_save] = "",
	[DW_CFA_GNU_args_size] = "n",
	[DW_CFA_GNU_negative_offset_extended] = "rn",
};

/** What a CIE says of the layout of its FDEs. */
struct layout {
	uint8_t address_encoding;
	bool has_augmentation;
};

struct checker {
	const struct elf_file *file;
	struct u64_map positions;  // of the layouts, by the offset of the CIE
	VECTOR(struct layout) layouts;
};

static void skip_address(const struct checker *checker, struct cursor *bytes, uint8_t encoding)
{
	unsigned format = encoding & 7;

	if (format == DW_EH_PE_uleb128)
		leb128_read(bytes, false);
	else if (format == DW_EH_PE_absptr)
		cursor_take(bytes, checker->file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4);
	else
		cursor_take(bytes, 1U << (format - 1));
}

static bool check_program(const struct checker *checker, struct cursor code, struct layout layout)
{
	int remembered = 0;

	while (cursor_left(&code)) {
		uint8_t opcode = cursor_u8(&code);
		const char *operand = opcode <= OPERAND_BITS			  ? operands[opcode]
				      : (opcode & ~OPERAND_BITS) == DW_CFA_offset ? "n"
										  : "";

		if (!operand)
			break;
		remembered += (opcode == DW_CFA_remember_state) - (opcode == DW_CFA_restore_state);
		if (remembered > MAX_REMEMBERED)
			return false;
		for (; *operand; operand++) {
			if (*operand == 'a')
				skip_address(checker, &code, layout.address_encoding);
			else if (*operand == 'b')
				cursor_take(&code, leb128_read(&code, false));
			else if (*operand != 'r' && *operand != 'n')
				cursor_take(&code, *operand - '0');
			else if (leb128_read(&code, false) > MAX_REGISTER && *operand == 'r')
				return false;
		}
	}
	return true;
}

static bool check_cie(struct checker *checker, const Dwarf_CIE *cie, uint64_t offset)
{
	struct layout layout = { .has_augmentation = *cie->augmentation == 'z' };
	struct cursor data =
		cursor_over(cie->augmentation_data, cie->augmentation_data_size, false);

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'R')
			layout.address_encoding = cursor_u8(&data);
		else if (*letter == 'L')
			cursor_u8(&data);
		else if (*letter == 'P')
			skip_address(checker, &data, cursor_u8(&data));
	}
	*u64_map_at(&checker->positions, offset) = checker->layouts.count;
	vector_push(&checker->layouts, layout);

	size_t size = cie->initial_instructions_end - cie->initial_instructions;

	return cie->return_address_register <= MAX_REGISTER &&
	       (cie->initial_instructions > cie->initial_instructions_end ||
		check_program(checker, cursor_over(cie->initial_instructions, size, false),
			      layout));
}

static bool check_fde(const struct checker *checker, const Dwarf_FDE *fde)
{
	uint64_t position = u64_map_get(&checker->positions, fde->CIE_pointer, UINT64_MAX);

	if (position >= checker->layouts.count)
		return true;

	struct layout layout = checker->layouts.items[position];
	struct cursor bytes = cursor_over(fde->start, fde->end - fde->start, false);

	skip_address(checker, &bytes, layout.address_encoding);
	skip_address(checker, &bytes, layout.address_encoding);
	if (layout.has_augmentation)
		cursor_take(&bytes, leb128_read(&bytes, false));
	return check_program(checker, bytes, layout);
}

bool cfi_check_is_modest(const struct elf_file *file, const char *name)
{
	Elf_Data *data = elf_section_data(elf_file_section(file, name));
	struct checker checker = { .file = file };
	bool is_eh_frame = !strcmp(name, ".eh_frame"), is_modest = true;
	Dwarf_CFI_Entry entry;

	for (Dwarf_Off at = 0, next = 0; data && is_modest; at = next) {
		if (!dwarf_next_cfi(file->header.e_ident, data, is_eh_frame, at, &next, &entry))
			is_modest = dwarf_cfi_cie_p(&entry) ? check_cie(&checker, &entry.cie, at)
							    : check_fde(&checker, &entry.fde);
		if (next <= at || next >= data->d_size)
			break;
	}
	u64_map_fini(&checker.positions);
	vector_fini(&checker.layouts);
	return is_modest;
}
