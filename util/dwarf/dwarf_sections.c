#include "util/dwarf/dwarf_sections.h"

#include <dwarf.h>
#include <libdeflate.h>
#include <stdio.h>
#include <zstd.h>

#include "util/dwarf/section_stream.h"
#include "util/elf/relocatable.h"
#include "util/system/parallel.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

enum {
	NAME_SIZE = 32,
	MAX_RATIO = 1 << 15,		 // what zstd reaches on zeros; deflate stops at 1032
	WORTH_A_THREAD_BYTES = 1 << 18,	 // once inflated
	WORTH_A_STREAM_BYTES = 1 << 20,
	MAX_LENGTH_SIZE = 12,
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
	[DEBUG_LOC] = "loc",
	[DEBUG_LOCLISTS] = "loclists",
};

struct inflation {
	const struct elf_file *file;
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

static bool is_credible(const GElf_Chdr *header, const struct cursor *packed)
{
	return header->ch_size <= UINT32_MAX && header->ch_size / MAX_RATIO < cursor_left(packed);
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

	void *bytes = is_credible(header, cursor) ? xmalloc(header->ch_size) : NULL;

	*cursor = bytes && inflate_bytes(header, cursor, bytes)
			  ? cursor_over(bytes, header->ch_size, cursor->swap)
			  : cursor_over("", 0, cursor->swap);
	return bytes;
}

static void inflate_section(void *context, UNUSED unsigned worker, size_t section)
{
	struct inflation *inflation = context;
	struct cursor *bytes = &inflation->sections->bytes[section], packed = *bytes;

	if (!inflation->headers[section].ch_type)
		return;
	inflation->sections->inflated[section] = inflate(&inflation->headers[section], bytes);
	section_release(inflation->file, packed.at, cursor_left(&packed));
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

static void begin_stream(struct inflation *inflation, enum dwarf_section section)
{
	GElf_Chdr *header = &inflation->headers[section];
	struct cursor *bytes = &inflation->sections->bytes[section];

	if (header->ch_size < WORTH_A_STREAM_BYTES || !is_credible(header, bytes))
		return;
	inflation->sections->streams[section] = section_stream_new(
		inflation->file, *bytes, header->ch_type == ELFCOMPRESS_ZSTD, header->ch_size);
	*bytes = cursor_over("", 0, bytes->swap);
	*header = (GElf_Chdr){ 0 };
}

static void drop_unended_string(struct cursor *strings)
{
	while (cursor_left(strings) && strings->end[-1])
		strings->end--;
}

static void read_sections(struct dwarf_sections *sections, const struct elf_file *file,
			  const char *suffix, bool is_whole, unsigned jobs)
{
	size_t count = is_whole ? DEBUG_SECTION_COUNT : DEBUG_LOC;
	struct inflation inflation = { .file = file, .sections = sections };
	uint64_t size = 0;

	*sections = (struct dwarf_sections){ 0 };
	for (size_t i = 0; i < count; i++)
		sections->bytes[i] = stored_bytes(file, find_section(file, names[i], suffix),
						  &inflation.headers[i]);
	// An object's blanks are filled in.
	if (file->header.e_type != ET_REL && !is_whole) {
		begin_stream(&inflation, DEBUG_INFO);
		begin_stream(&inflation, DEBUG_LINE);
		begin_stream(&inflation, DEBUG_STR);
	}
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		size += inflation.headers[i].ch_size;
	parallel_for(size < WORTH_A_THREAD_BYTES ? 1 : jobs, DEBUG_SECTION_COUNT, inflate_section,
		     &inflation);
	for (size_t i = 0; i < count; i++)
		relocatable_fill(file, find_section(file, names[i], suffix), &sections->bytes[i],
				 &sections->inflated[i]);
	drop_unended_string(&sections->bytes[DEBUG_STR]);
	drop_unended_string(&sections->bytes[DEBUG_LINE_STR]);
}

void dwarf_sections_read(struct dwarf_sections *sections, const struct elf_file *file,
			 unsigned jobs)
{
	read_sections(sections, file, "", false, jobs);
}

void dwarf_sections_read_whole(struct dwarf_sections *sections, const struct elf_file *file,
			       const char *suffix, unsigned jobs)
{
	read_sections(sections, file, suffix, true, jobs);
}

void dwarf_sections_fini(struct dwarf_sections *sections)
{
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
		free(sections->inflated[i]);
		section_stream_free(sections->streams[i]);
	}
}

struct cursor dwarf_sections_part(const struct dwarf_sections *sections, enum dwarf_section section,
				  uint64_t offset, uint64_t size, struct text *buffer)
{
	struct cursor bytes = sections->bytes[section];

	if (sections->streams[section])
		return section_stream_read(sections->streams[section], offset, size, buffer);
	cursor_take(&bytes, offset);
	return cursor_slice(&bytes, min_u64(size, cursor_left(&bytes)));
}

struct cursor dwarf_sections_unit(const struct dwarf_sections *sections, enum dwarf_section section,
				  uint64_t offset, struct text *buffer)
{
	struct cursor bytes =
		dwarf_sections_part(sections, section, offset, MAX_LENGTH_SIZE, buffer);
	uint64_t size = cursor_u32(&bytes);

	size = size == DWARF3_LENGTH_64_BIT ? cursor_u64(&bytes) + MAX_LENGTH_SIZE : size + 4;
	bytes = dwarf_sections_part(sections, section, offset, size, buffer);
	return cursor_slice(&bytes, size);
}

const char *dwarf_sections_string(const struct dwarf_sections *sections, enum dwarf_section section,
				  uint64_t offset)
{
	const struct cursor *strings = &sections->bytes[section];

	if (sections->streams[section])
		return section_stream_string(sections->streams[section], offset);
	return offset < cursor_left(strings) ? (const char *)strings->at + offset : NULL;
}

uint64_t dwarf_sections_memory(const struct dwarf_sections *sections)
{
	uint64_t size = 0;

	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		size += sections->streams[i]	? section_stream_memory(sections->streams[i])
			: sections->inflated[i] ? cursor_left(&sections->bytes[i])
						: 0;
	return size;
}
