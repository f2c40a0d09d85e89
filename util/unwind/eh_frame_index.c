#include "util/unwind/eh_frame_index.h"

#include "util/elf/eh_pointer.h"

enum {
	HEAD_SIZE = 4
};

/** Only the kind of relative value that is @relative may be used; it counts from @base. */
static uint64_t read_value(struct eh_frame_index *index, uint8_t encoding, uint8_t relative,
			   uint64_t base)
{
	struct cursor *bytes = &index->entries;

	if (!(encoding & ~EH_FORMAT_BITS))
		base = 0;
	else if ((encoding & ~EH_FORMAT_BITS) != relative)
		cursor_fail(bytes);
	return base + eh_pointer_read(bytes, encoding, index->is_64_bit);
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
