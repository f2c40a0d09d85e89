#include "util/unwind/eh_frame_index.h"

#include <dwarf.h>

enum {
	FORMAT_BITS = 0x0f,
	HEAD_SIZE = 4
};

/** Only the kind of relative value that is @relative may be used; it counts from @base. */
static uint64_t read_value(struct eh_frame_index *index, uint8_t encoding, uint8_t relative,
			   uint64_t base)
{
	struct cursor *bytes = &index->entries;

	if (!(encoding & ~FORMAT_BITS))
		base = 0;
	else if ((encoding & ~FORMAT_BITS) != relative)
		cursor_fail(bytes);
	switch (encoding & FORMAT_BITS) {
	case DW_EH_PE_absptr:
		return base + (index->is_64_bit ? cursor_u64(bytes) : cursor_u32(bytes));
	case DW_EH_PE_udata4:
		return base + cursor_u32(bytes);
	case DW_EH_PE_sdata4:
		return base + (int32_t)cursor_u32(bytes);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return base + cursor_u64(bytes);
	default:
		cursor_fail(bytes);
		return 0;
	}
}

bool eh_frame_index_init(struct eh_frame_index *index, const struct elf_file *file,
			 struct cursor bytes, uint64_t address)
{
	cursor_u8(&bytes);  // the version

	uint8_t of_frames = cursor_u8(&bytes), of_count = cursor_u8(&bytes);
	uint8_t of_entries = cursor_u8(&bytes);

	*index = (struct eh_frame_index){ .address = address,
					  .entries = bytes,
					  .encoding = of_entries,
					  .is_64_bit =
						  file->header.e_ident[EI_CLASS] == ELFCLASS64 };
	index->frames = read_value(index, of_frames, DW_EH_PE_pcrel, address + HEAD_SIZE);
	if (of_count != DW_EH_PE_omit && of_entries != DW_EH_PE_omit)
		index->count = read_value(index, of_count, DW_EH_PE_absptr, 0);

	struct eh_frame_index trial = *index;

	for (uint64_t offset; eh_frame_index_next(&trial, &offset);)
		continue;
	return !trial.entries.overrun;
}

bool eh_frame_index_next(struct eh_frame_index *index, uint64_t *offset)
{
	if (!index->count)
		return false;
	index->count--;
	read_value(index, index->encoding, DW_EH_PE_datarel, index->address);  // the function
	*offset = read_value(index, index->encoding, DW_EH_PE_datarel, index->address) -
		  index->frames;
	return !index->entries.overrun;
}
