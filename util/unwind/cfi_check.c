#include "util/unwind/cfi_check.h"

#include <dwarf.h>

#include "util/base/leb128.h"
#include "util/base/table.h"
#include "util/unwind/eh_frame_index.h"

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
	Elf_Data frames;
	bool is_eh_frame;
	uint8_t *seen;		   // a bit for each offset
	size_t unread;		   // bytes; only entries that overlap can use them up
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

static bool read_entry(const struct checker *checker, Dwarf_Off at, Dwarf_Off *next,
		       Dwarf_CFI_Entry *entry)
{
	return at < checker->frames.d_size &&
	       !dwarf_next_cfi(checker->file->header.e_ident, (Elf_Data *)&checker->frames,
			       checker->is_eh_frame, at, next, entry);
}

static bool spend(struct checker *checker, size_t size)
{
	return !__builtin_sub_overflow(checker->unread, size, &checker->unread);
}

static bool check_cie(struct checker *checker, const Dwarf_CIE *cie, uint64_t offset)
{
	struct layout layout = { .has_augmentation = *cie->augmentation == 'z' };
	struct cursor data =
		cursor_over(cie->augmentation_data, cie->augmentation_data_size, false);

	// No compiler writes these without a length, and libdw would read the FDEs differently.
	if (!layout.has_augmentation && strpbrk(cie->augmentation, "zLPR"))
		return false;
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

	return !data.overrun && cie->return_address_register <= MAX_REGISTER &&
	       (cie->initial_instructions > cie->initial_instructions_end ||
		check_program(checker, cursor_over(cie->initial_instructions, size, false),
			      layout));
}

/** Its CIE may lie anywhere, even within another entry. */
static bool check_fde(struct checker *checker, const Dwarf_FDE *fde)
{
	uint64_t position = u64_map_get(&checker->positions, fde->CIE_pointer, UINT64_MAX);

	if (position >= checker->layouts.count) {
		Dwarf_CFI_Entry entry;
		Dwarf_Off end;

		if (!read_entry(checker, fde->CIE_pointer, &end, &entry) ||
		    !dwarf_cfi_cie_p(&entry))
			return true;  // libdw has no use for it either
		position = checker->layouts.count;
		if (!spend(checker, end - fde->CIE_pointer) ||
		    !check_cie(checker, &entry.cie, fde->CIE_pointer))
			return false;
	}

	struct layout layout = checker->layouts.items[position];
	struct cursor bytes = cursor_over(fde->start, fde->end - fde->start, false);

	skip_address(checker, &bytes, layout.address_encoding);
	skip_address(checker, &bytes, layout.address_encoding);
	if (layout.has_augmentation)
		cursor_take(&bytes, leb128_read(&bytes, false));
	return check_program(checker, bytes, layout);
}

/** Sets @next to the offset of the entry that follows, if there is one and this one is new. */
static bool check_entry(struct checker *checker, Dwarf_Off at, Dwarf_Off *next)
{
	Dwarf_CFI_Entry entry;

	if (at >= checker->frames.d_size || checker->seen[at / 8] >> at % 8 & 1)
		return true;
	checker->seen[at / 8] |= 1 << at % 8;
	if (!read_entry(checker, at, next, &entry))
		return true;
	return spend(checker, *next - at) &&
	       (dwarf_cfi_cie_p(&entry) || check_fde(checker, &entry.fde));
}

/** An index can lead to entries that a walk from the start does not. */
static bool check_table(const struct elf_file *file, struct cursor frames, bool walks,
			struct eh_frame_index *index)
{
	size_t size = cursor_left(&frames);
	struct checker checker = { .file = file,
				   .frames = { .d_buf = (void *)frames.at, .d_size = size },
				   .is_eh_frame = index,
				   .seen = xcalloc(size / 8 + 1, 1),
				   .unread = 2 * size };
	bool is_modest = true;
	Dwarf_Off next = 0;

	for (Dwarf_Off at = 0; walks && is_modest; at = next) {
		is_modest = check_entry(&checker, at, &next);
		walks = next > at;
	}
	for (uint64_t at; index && is_modest && eh_frame_index_next(index, &at);)
		is_modest = check_entry(&checker, at, &next);
	u64_map_fini(&checker.positions);
	vector_fini(&checker.layouts);
	free(checker.seen);
	return is_modest;
}

static struct cursor bytes_of(const struct elf_file *file, const Elf_Data *data)
{
	return data && data->d_buf ? cursor_over(data->d_buf, data->d_size, file->swap)
				   : (struct cursor){ 0 };
}

/** The table then has no known end, so it is walked only if libdw has no index to go by. */
static bool check_segment(const struct elf_file *file, const GElf_Phdr *segment)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(file->elf, &size);
	struct cursor frames = cursor_over(bytes, size, file->swap), rest = frames;
	struct eh_frame_index index;

	cursor_take(&rest, segment->p_offset);
	if (!eh_frame_index_init(&index, file, cursor_slice(&rest, segment->p_filesz),
				 segment->p_vaddr))
		return false;
	cursor_take(&frames, index.frames - segment->p_vaddr + segment->p_offset);
	return check_table(file, frames, !index.count, &index);
}

static bool check_section(const struct elf_file *file, const struct elf_section *frames,
			  const struct elf_section *head)
{
	struct cursor bytes = bytes_of(file, head ? elf_rawdata(head->handle, NULL) : NULL);
	struct eh_frame_index index = { 0 };

	if (head && cursor_left(&bytes) &&
	    !eh_frame_index_init(&index, file, bytes, head->header.sh_addr))
		return false;
	index.frames = frames->header.sh_addr;
	return check_table(file, bytes_of(file, elf_rawdata(frames->handle, NULL)), true, &index);
}

/** Finds the table as libdw does. */
static bool check_eh_frame(const struct elf_file *file)
{
	const struct elf_section *head = NULL;
	GElf_Phdr segment;

	vector_each(section, &file->sections) {
		if (!strcmp(section->name, ".eh_frame_hdr"))
			head = section;
		else if (!strcmp(section->name, ".eh_frame"))
			return file->header.e_shstrndx && check_section(file, section, head);
	}
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_GNU_EH_FRAME)
			return check_segment(file, &segment);
	return false;
}

Dwarf_CFI *cfi_check_open_eh_frame(const struct elf_file *file)
{
	return check_eh_frame(file) ? dwarf_getcfi_elf(file->elf) : NULL;
}

bool cfi_check_debug_frame(const struct elf_file *file)
{
	Elf_Data *data = elf_section_data(elf_file_section(file, ".debug_frame"));

	return check_table(file, bytes_of(file, data), true, NULL);
}
