#include "util/dwarf/dwarf_sections.h"

#include <libdeflate.h>
#include <stdio.h>
#include <zstd.h>

#include "util/elf/relocatable.h"
#include "util/system/parallel.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

enum {
	NAME_SIZE = 32,
	MAX_RATIO = 1 << 15,		 // what zstd reaches on zeros; deflate stops at 1032
	WORTH_A_THREAD_BYTES = 1 << 18,	 // once inflated
	VIEW_SECTION_COUNT = DEBUG_SECTION_COUNT + 3,
};

static const char *const names[DEBUG_SECTION_COUNT] = {
	[DEBUG_INFO] = "info",
	[DEBUG_LINE] = "line",
	[DEBUG_ABBREV] = "abbrev",
	[DEBUG_STR] = "str",
	[DEBUG_STR_OFFSETS] = "str_offsets",
	[DEBUG_LINE_STR] = "line_str",
	[DEBUG_ADDR] = "addr",
	[DEBUG_RANGES] = "ranges",
	[DEBUG_RNGLISTS] = "rnglists",
	[DEBUG_ARANGES] = "aranges",
};

struct inflation {
	struct dwarf_sections *sections;
	GElf_Chdr headers[DEBUG_SECTION_COUNT];	 // zero for what is not compressed
};

// The last of a name is taken: in a .dwo file, gcc puts one for each type before the unit's own.
static const struct elf_section *find_section(const struct elf_file *file, const char *name,
					      const char *suffix)
{
	const struct elf_section *found = NULL;
	char wanted[NAME_SIZE];

	snprintf(wanted, sizeof(wanted), "debug_%s%s", name, suffix);
	vector_each(section, &file->sections)
		if (*section->name == '.' && section->header.sh_type != SHT_NOBITS &&
		    !strcmp(section->name + (section->name[1] == 'z' ? 2 : 1), wanted))
			found = section;
	return found;
}

/** The bytes of @section, after the @header that says how they are compressed, if they are. */
static struct cursor stored_bytes(const struct elf_file *file, const struct elf_section *section,
				  GElf_Chdr *header)
{
	const Elf_Data *data = elf_section_data(section);

	if (!data)
		return cursor_over("", 0, file->swap);

	struct cursor bytes = cursor_over(data->d_buf, data->d_size, file->swap);

	if (gelf_getchdr(section->handle, header)) {
		cursor_take(&bytes, gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
	} else if (section->name[1] == 'z') {
		cursor_take(&bytes, strlen("ZLIB"));

		struct cursor size = cursor_slice(&bytes, sizeof(uint64_t));

		size.swap = !HOST_IS_BIG_ENDIAN;
		*header = (GElf_Chdr){ .ch_type = ELFCOMPRESS_ZLIB, .ch_size = cursor_u64(&size) };
	}
	return bytes;
}

static bool inflate_bytes(const GElf_Chdr *header, const struct cursor *packed, void *bytes)
{
	if (header->ch_type == ELFCOMPRESS_ZSTD)
		return ZSTD_decompress(bytes, header->ch_size, packed->at, cursor_left(packed)) ==
		       header->ch_size;

	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();

	if (!inflater)
		alloc_fail();

	bool is_sound = libdeflate_zlib_decompress(inflater, packed->at, cursor_left(packed), bytes,
						   header->ch_size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return is_sound;
}

/** Moves @cursor to the inflated bytes, or empties it. Returns the memory to free, or NULL. */
static void *inflate(const GElf_Chdr *header, struct cursor *cursor)
{
	if (!header->ch_type)
		return NULL;

	bool is_credible =
		header->ch_size <= UINT32_MAX && header->ch_size / MAX_RATIO < cursor_left(cursor);
	void *bytes = is_credible ? xmalloc(header->ch_size) : NULL;

	*cursor = bytes && inflate_bytes(header, cursor, bytes)
			  ? cursor_over(bytes, header->ch_size, cursor->swap)
			  : cursor_over("", 0, cursor->swap);
	return bytes;
}

static void inflate_section(void *context, UNUSED unsigned worker, size_t section)
{
	struct inflation *inflation = context;

	inflation->sections->inflated[section] =
		inflate(&inflation->headers[section], &inflation->sections->bytes[section]);
}

/** libelf keeps a section both raw and converted. Which libdw reads depends on its version. */
static void replace_bytes(Elf_Scn *section, const struct cursor *bytes)
{
	Elf_Data *views[] = { elf_getdata(section, NULL), elf_rawdata(section, NULL) };

	for (size_t i = 0; i < ARRAY_LEN(views); i++) {
		if (!views[i])
			alloc_fail();
		views[i]->d_buf = (void *)bytes->at;
		views[i]->d_size = cursor_left(bytes);
		views[i]->d_type = ELF_T_BYTE;
	}
}

void *dwarf_sections_inflate_frames(const struct elf_file *file)
{
	const struct elf_section *section = elf_file_section(file, ".debug_frame");
	GElf_Chdr packing = { 0 };
	struct cursor bytes = stored_bytes(file, section, &packing);
	void *memory = inflate(&packing, &bytes);

	if (!memory)
		return NULL;

	GElf_Shdr header = section->header;

	replace_bytes(section->handle, &bytes);
	header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	gelf_update_shdr(section->handle, &header);
	return memory;
}

Dwarf *dwarf_sections_begin(Elf *elf)
{
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);

	// libdw's own handler exits with status 1, which is how the gate reports a regression.
	if (dwarf)
		dwarf_new_oom_handler(dwarf, (Dwarf_OOM)alloc_fail);
	return dwarf;
}

// libdw checks where a string begins, but not that it ends.
static void drop_unended_string(struct cursor *strings)
{
	while (cursor_left(strings) && strings->end[-1])
		strings->end--;
}

void dwarf_sections_read(struct dwarf_sections *sections, const struct elf_file *file,
			 const char *suffix, unsigned jobs)
{
	struct inflation inflation = { .sections = sections };

	*sections = (struct dwarf_sections){ 0 };
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		sections->bytes[i] = stored_bytes(file, find_section(file, names[i], suffix),
						  &inflation.headers[i]);
	parallel_for(inflation.headers[DEBUG_INFO].ch_size < WORTH_A_THREAD_BYTES ? 1 : jobs,
		     DEBUG_SECTION_COUNT, inflate_section, &inflation);
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		relocatable_fill(file, find_section(file, names[i], suffix), &sections->bytes[i],
				 &sections->inflated[i]);
	drop_unended_string(&sections->bytes[DEBUG_STR]);
	drop_unended_string(&sections->bytes[DEBUG_LINE_STR]);
}

void dwarf_sections_fini(struct dwarf_sections *sections)
{
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		free(sections->inflated[i]);
}

/**
 * An ELF file of headers alone. Its sections are the null one, those of enum dwarf_section, the
 * names, and an unused .debug_frame, without which libdw refuses a file that has only strings.
 */
struct view_image {
	Elf64_Ehdr header;
	Elf64_Shdr sections[VIEW_SECTION_COUNT];
	char names[VIEW_SECTION_COUNT][NAME_SIZE];
};

static void to_byte_order(void *headers, size_t size, Elf_Type type, unsigned order)
{
	Elf_Data data = {
		.d_buf = headers, .d_type = type, .d_size = size, .d_version = EV_CURRENT
	};

	elf64_xlatetof(&data, &data, order);
}

static struct view_image *view_image_new(bool swap)
{
	struct view_image *image = xcalloc(1, sizeof(*image));
	uint8_t order = swap != HOST_IS_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB;

	image->header = (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, order, EV_CURRENT },
		.e_version = EV_CURRENT,
		.e_shoff = offsetof(struct view_image, sections),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = VIEW_SECTION_COUNT,
		.e_shstrndx = DEBUG_SECTION_COUNT + 1,
	};
	for (uint32_t i = 1; i < VIEW_SECTION_COUNT; i++) {
		bool holds_names = i == image->header.e_shstrndx;

		image->sections[i] = (Elf64_Shdr){
			.sh_name = i * NAME_SIZE,
			.sh_type = holds_names ? SHT_STRTAB : SHT_PROGBITS,
			.sh_offset = offsetof(struct view_image, names),
			.sh_size = sizeof(image->names),
		};
		if (!holds_names)
			snprintf(image->names[i], NAME_SIZE, ".debug_%s",
				 i <= DEBUG_SECTION_COUNT ? names[i - 1] : "frame");
	}
	to_byte_order(&image->header, sizeof(image->header), ELF_T_EHDR, order);
	to_byte_order(image->sections, sizeof(image->sections), ELF_T_SHDR, order);
	return image;
}

void dwarf_view_init(struct dwarf_view *view, const struct cursor bytes[DEBUG_SECTION_COUNT])
{
	view->image = view_image_new(bytes[DEBUG_INFO].swap);
	view->elf = elf_memory((char *)view->image, sizeof(*view->image));
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		replace_bytes(elf_getscn(view->elf, i + 1), &bytes[i]);
	view->dwarf = dwarf_sections_begin(view->elf);
}

void dwarf_view_fini(struct dwarf_view *view)
{
	dwarf_end(view->dwarf);
	elf_end(view->elf);
	free(view->image);
	*view = (struct dwarf_view){ 0 };
}

bool dwarf_view_ends_string(Dwarf_CU *unit, const char *string)
{
	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(unit));
	const Elf_Data *info = elf_getdata(elf_getscn(elf, DEBUG_INFO + 1), NULL);

	return memchr(string, '\0', (const char *)info->d_buf + info->d_size - string);
}
