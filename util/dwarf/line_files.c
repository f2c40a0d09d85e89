#include "util/dwarf/line_files.h"

#include <dwarf.h>

#include "util/base/leb128.h"

struct reader {
	struct line_header header;
	const struct dwarf_sections *sections;
	struct line_files folders;
};

struct field {
	const char *string;
	uint64_t number;
	const uint8_t *md5;
};

static const char *folder_at(struct reader *reader, uint64_t index)
{
	if (index < reader->folders.count)
		return reader->folders.items[index].name;
	cursor_fail(&reader->header.lists);
	return NULL;
}

/** Before DWARF 5, an empty name ends each list, and neither has an entry for number 0. */
static void read_old_lists(struct reader *reader, struct line_files *files)
{
	struct cursor *lists = &reader->header.lists;
	const char *name;

	vector_push(&reader->folders, (struct line_file){ .name = reader->header.unit_folder });
	while (*(name = cursor_string(lists)))
		vector_push(&reader->folders, (struct line_file){ .name = name });
	vector_push(files, (struct line_file){ 0 });
	while (*(name = cursor_string(lists))) {
		const char *folder = folder_at(reader, leb128_read(lists, false));

		vector_push(files, (struct line_file){ folder, name, NULL });
		leb128_read(lists, false);  // its time
		leb128_read(lists, false);  // its size
	}
}

static const char *read_string_in(struct reader *reader, enum dwarf_section section)
{
	struct cursor *lists = &reader->header.lists;
	uint64_t offset = reader->header.is_64_bit ? cursor_u64(lists) : cursor_u32(lists);

	return dwarf_sections_string(reader->sections, section, offset);
}

/** Assemblers write zeros for a file that they have no checksum of. */
static const uint8_t *read_md5(struct cursor *lists)
{
	const uint8_t *md5 = lists->at;
	uint64_t first = cursor_u64(lists), second = cursor_u64(lists);

	return (first || second) && !lists->overrun ? md5 : NULL;
}

static struct field read_field(struct reader *reader, uint64_t form)
{
	struct cursor *lists = &reader->header.lists;

	switch (form) {
	case DW_FORM_string:
		return (struct field){ .string = cursor_string(lists) };
	case DW_FORM_line_strp:
		return (struct field){ .string = read_string_in(reader, DEBUG_LINE_STR) };
	case DW_FORM_strp:
		return (struct field){ .string = read_string_in(reader, DEBUG_STR) };
	case DW_FORM_udata:
		return (struct field){ .number = leb128_read(lists, false) };
	case DW_FORM_data1:
		return (struct field){ .number = cursor_u8(lists) };
	case DW_FORM_data2:
		return (struct field){ .number = cursor_u16(lists) };
	case DW_FORM_data4:
		return (struct field){ .number = cursor_u32(lists) };
	case DW_FORM_data8:
		return (struct field){ .number = cursor_u64(lists) };
	case DW_FORM_data16:
		return (struct field){ .md5 = read_md5(lists) };
	case DW_FORM_block:
		cursor_take(lists, leb128_read(lists, false));
		break;
	default:
		cursor_fail(lists);
	}
	return (struct field){ 0 };
}

/** Since DWARF 5, a list begins by saying which fields its entries have, and in what form. */
static void read_list(struct reader *reader, struct line_files *entries)
{
	struct cursor *lists = &reader->header.lists;
	uint8_t field_count = cursor_u8(lists);
	uint64_t meanings[UINT8_MAX], forms[UINT8_MAX];

	for (size_t i = 0; i < field_count; i++) {
		meanings[i] = leb128_read(lists, false);
		forms[i] = leb128_read(lists, false);
	}

	uint64_t count = leb128_read(lists, false);

	for (count = cursor_fit(lists, count, 1); count && !lists->overrun; count--) {
		struct line_file entry = { 0 };
		uint64_t folder = 0;

		for (size_t i = 0; i < field_count; i++) {
			struct field field = read_field(reader, forms[i]);

			if (meanings[i] == DW_LNCT_path)
				entry.name = field.string;
			else if (meanings[i] == DW_LNCT_directory_index)
				folder = field.number;
			else if (meanings[i] == DW_LNCT_MD5)
				entry.md5 = field.md5;
		}
		if (entries != &reader->folders)
			entry.folder = folder_at(reader, folder);
		vector_push(entries, entry);
	}
}

void line_files_read(struct line_files *files, struct line_header header,
		     const struct dwarf_sections *sections)
{
	struct reader reader = { .header = header, .sections = sections };

	if (header.version < 5) {
		read_old_lists(&reader, files);
	} else {
		read_list(&reader, &reader.folders);
		read_list(&reader, files);
	}
	if (reader.header.lists.overrun)
		vector_fini(files);
	vector_fini(&reader.folders);
}
