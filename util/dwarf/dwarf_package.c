#include "util/dwarf/dwarf_package.h"

enum {
	MAX_COLUMNS = 16  // eight are defined
};

bool dwarf_package_read(struct dwarf_package *package, const struct elf_file *file)
{
	const struct elf_section *section = elf_file_section(file, ".debug_cu_index");

	if (section && (section->header.sh_flags & SHF_COMPRESSED))
		elf_compress(section->handle, 0, 0);

	const Elf_Data *data = elf_section_data(section);

	if (!data)
		return false;

	struct cursor index = cursor_over(data->d_buf, data->d_size, file->swap);

	cursor_u32(&index);  // the version

	uint64_t column_count = cursor_u32(&index), row_count = cursor_u32(&index);
	uint64_t slot_count = cursor_u32(&index);
	struct cursor ids = cursor_slice(&index, slot_count * sizeof(uint64_t));
	struct cursor rows = cursor_slice(&index, slot_count * sizeof(uint32_t));

	package->column_count = column_count <= MAX_COLUMNS ? column_count : 0;
	package->columns = cursor_slice(&index, column_count * sizeof(uint32_t));
	package->offsets = cursor_slice(&index, row_count * column_count * sizeof(uint32_t));
	package->sizes = cursor_slice(&index, row_count * column_count * sizeof(uint32_t));
	while (!index.overrun && package->column_count && cursor_left(&ids)) {
		uint64_t id = cursor_u64(&ids), row = cursor_u32(&rows);

		if (row)
			*u64_map_at(&package->rows, id) = row;
	}
	return true;
}

void dwarf_package_fini(struct dwarf_package *package)
{
	u64_map_fini(&package->rows);
}

/** The GNU form has macros at 8, but its units have no .debug_rnglists to be spoilt by that. */
static enum dwarf_section section_of_column(uint32_t code)
{
	switch (code) {
	case 1:
		return DEBUG_INFO;
	case 3:
		return DEBUG_ABBREV;
	case 5:
		return DEBUG_LOCLISTS;
	case 6:
		return DEBUG_STR_OFFSETS;
	case 8:
		return DEBUG_RNGLISTS;
	default:
		return DEBUG_SECTION_COUNT;
	}
}

bool dwarf_package_narrow(const struct dwarf_package *package, uint64_t id,
			  struct cursor bytes[DEBUG_SECTION_COUNT])
{
	uint64_t row = u64_map_get(&package->rows, id, 0);
	struct cursor columns = package->columns, offsets = package->offsets,
		      sizes = package->sizes;

	if (!row)
		return false;
	cursor_take(&offsets, (row - 1) * package->column_count * sizeof(uint32_t));
	cursor_take(&sizes, (row - 1) * package->column_count * sizeof(uint32_t));
	while (cursor_left(&columns)) {
		enum dwarf_section section = section_of_column(cursor_u32(&columns));
		uint32_t offset = cursor_u32(&offsets), size = cursor_u32(&sizes);

		if (section == DEBUG_SECTION_COUNT)
			continue;
		if (section == DEBUG_LOCLISTS && cursor_left(&bytes[DEBUG_LOC]))  // before DWARF 5
			section = DEBUG_LOC;
		cursor_take(&bytes[section], offset);
		bytes[section] = cursor_slice(&bytes[section], size);
	}
	return true;
}
