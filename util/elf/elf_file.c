#include "util/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>

#include "util/base/cursor.h"
#include "util/base/leb128.h"
#include "util/elf/implied_sections.h"
#include "util/elf/relocatable.h"
#include "util/system/decompress.h"
#include "util/system/file.h"
#include "util/system/zip.h"

enum {
	MAX_UNPACKED_SIZE = 1 << 30,
	MAX_SEGMENTS = 256  // each look-up scans them; real files have a handful
};

// elf_version() writes a global of libelf, so it must not be left to the threads that open files.
__attribute__((constructor)) static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

static void read_sections(struct elf_file *file)
{
	size_t count, names;

	if (elf_getshdrnum(file->elf, &count) || elf_getshdrstrndx(file->elf, &names))
		return;
	for (size_t i = 0; i < count; i++) {
		struct elf_section section = { .handle = elf_getscn(file->elf, i) };

		if (gelf_getshdr(section.handle, &section.header))
			section.name = elf_strptr(file->elf, names, section.header.sh_name);
		if (!section.name)
			section.name = "";
		vector_push(&file->sections, section);
	}
}

/**
 * A separate debug file keeps the segments' addresses but not their offsets. Linkers put each at
 * the first offset that agrees with its address modulo the alignment, which recovers them.
 */
static void restore_offsets(struct elf_file *file)
{
	uint64_t end = 0;

	vector_each(segment, &file->segments) {
		segment->p_offset = end + (segment->p_vaddr - end) % max_u64(segment->p_align, 1);
		segment->p_filesz = segment->p_memsz;
		end = segment->p_offset + segment->p_filesz;
	}
}

static void read_segments(struct elf_file *file)
{
	GElf_Phdr segment;
	bool lacks_code = false;

	for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		vector_push(&file->segments, segment);
		lacks_code |= (segment.p_flags & PF_X) && segment.p_filesz < segment.p_memsz;
	}
	if (lacks_code && !elf_file_section(file, ".text"))
		restore_offsets(file);
}

/** DWARF 5 ties a file to its supplement by a checksum in both, which serves as a build-id. */
static const char *read_debug_sup(const struct elf_file *file, bool is_supplement,
				  struct build_id *id)
{
	const Elf_Data *data = elf_section_data(elf_file_section(file, ".debug_sup"));

	if (!data)
		return NULL;

	struct cursor bytes = cursor_over(data->d_buf, data->d_size, file->swap);

	cursor_u16(&bytes);  // the version

	bool says_supplement = cursor_u8(&bytes);
	const char *path = cursor_string(&bytes);
	uint64_t size = leb128_read(&bytes, false);
	const uint8_t *checksum = cursor_take(&bytes, size);

	if (bytes.overrun || says_supplement != is_supplement)
		return NULL;
	*id = build_id_from(checksum, size);
	return path;
}

const char *elf_file_shared_dwarf(const struct elf_file *file, struct build_id *id)
{
	const Elf_Data *data = elf_section_data(elf_file_section(file, ".gnu_debugaltlink"));
	size_t path_size = data ? strnlen(data->d_buf, data->d_size) + 1 : 0;

	if (!data || path_size >= data->d_size)
		return read_debug_sup(file, false, id);
	*id = build_id_from((const char *)data->d_buf + path_size, data->d_size - path_size);
	return data->d_buf;
}

static char *hex_of(const uint8_t *bytes, size_t size)
{
	struct text hex = { 0 };

	for (size_t i = 0; i < size; i++)
		text_add_hex(&hex, bytes[i], 2, '0');
	return text_release(&hex);
}

static struct error *adopt(const char *path, Elf *elf, struct elf_file **result)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header)) {
		elf_end(elf);
		return error_new("not an ELF file");
	}

	struct elf_file *file = xcalloc(1, sizeof(*file));
	const void *id;
	ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);

	file->path = xstrdup(path);
	file->elf = elf;
	file->header = header;
	file->swap = (header.e_ident[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN;
	if (id_size > 0)
		file->build_id = build_id_from(id, id_size);
	if (id_size > BUILD_ID_MAX_SIZE)
		file->long_build_id = hex_of(id, id_size);
	read_sections(file);
	read_segments(file);
	if (!file->sections.count && (header.e_type == ET_DYN || header.e_type == ET_EXEC))
		implied_sections_add(file);
	if (id_size <= 0)
		read_debug_sup(file, true, &file->build_id);
	if (header.e_type == ET_REL)
		relocatable_place_sections(file);
	*result = file;
	return NULL;
}

struct error *elf_file_from_memory(const char *path, struct text *bytes, struct elf_file **result)
{
	struct error *error = adopt(path, elf_memory(bytes->items, bytes->count), result);

	if (!error) {
		(*result)->bytes = *bytes;
		*bytes = (struct text){ 0 };
	}
	return error;
}

static struct error *unpack(const char *path, const char *packed, size_t size,
			    struct elf_file **result)
{
	AUTO(text_fini) struct text bytes = { 0 };

	return decompress(packed, size, MAX_UNPACKED_SIZE, &bytes)
		       ?: elf_file_from_memory(path, &bytes, result);
}

static struct error *unzip(const char *path, int fd, const char *member, struct elf_file **result)
{
	AUTO(text_fini) struct text bytes = { 0 };

	return zip_read(fd, member, &bytes)
		       ? elf_file_from_memory(path, &bytes, result)
		       : error_new("the zip has no such member that can be mapped");
}

struct error *elf_file_open(const char *path, struct elf_file **result)
{
	AUTO_FREE char *outer = zip_outer_path(path);
	AUTO_CLOSE int fd = file_open_regular(outer);

	if (fd < 0)
		return error_new("%s", errno == EINVAL ? "not a regular file" : strerror(errno));
	if (path[strlen(outer)])
		return unzip(path, fd, path + strlen(outer) + strlen(ZIP_SEPARATOR), result);

	struct file_stamp stamp = file_stamp_of(fd);

	errno = 0;

	// libelf reads what it cannot map, and only errno tells a lack of memory from a bad file.
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

	if (elf_cntl(elf, ELF_C_FDREAD)) {
		bool lacks_memory = errno == ENOMEM;

		// To go on without it would pass for a stripped program.
		if (lacks_memory && (!elf || elf_kind(elf) == ELF_K_ELF))
			alloc_fail();
		elf_end(elf);
		return error_new("%s",
				 lacks_memory ? "it does not fit in memory" : "not an ELF file");
	}

	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	bool is_packed = decompress_recognises(bytes, size);
	struct error *error =
		is_packed ? unpack(path, bytes, size, result) : adopt(path, elf, result);

	if (is_packed)
		elf_end(elf);
	if (!error)
		(*result)->stamp = stamp;
	return error;
}

bool elf_file_add_key(const struct elf_file *file, struct text *key)
{
	text_printf(key, " %s:", file ? build_id_format(&file->build_id).hex : "none");
	if (file)
		text_add_bytes(key, &file->stamp, sizeof(file->stamp));
	return !file || file->stamp.changed_ns;
}

bool elf_file_is_unchanged(const struct elf_file *file)
{
	return !file || file_stamp_holds(&file->stamp, file->path);
}

void elf_file_free(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	text_fini(&file->bytes);
	free(file->long_build_id);
	vector_fini(&file->sections);
	vector_fini(&file->segments);
	free(file->path);
	free(file);
}

const struct elf_section *elf_file_section(const struct elf_file *file, const char *name)
{
	vector_each(section, &file->sections)
		if (section->header.sh_type != SHT_NOBITS && !strcmp(section->name, name))
			return section;
	return NULL;
}

const struct elf_section *elf_file_section_at(const struct elf_file *file, size_t index)
{
	return index < file->sections.count ? &file->sections.items[index] : NULL;
}

Elf_Data *elf_section_data(const struct elf_section *section)
{
	Elf_Data *data =
		section ? section->implied_data ?: elf_getdata(section->handle, NULL) : NULL;

	return data && data->d_buf && data->d_size ? data : NULL;
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	bool found = false;

	// Zero-filled data has no bytes in the file, so it yields to a segment that does.
	vector_each(segment, &file->segments) {
		uint64_t within = offset - segment->p_offset;

		if (within >= segment->p_memsz)
			continue;
		*address = segment->p_vaddr + within;
		found = true;
		if (within < segment->p_filesz)
			break;
	}
	return found;
}

struct build_id elf_notes_build_id(const void *notes, size_t size, bool swap)
{
	struct cursor cursor = cursor_over(notes, size, swap);

	while (cursor_left(&cursor)) {
		uint64_t owner_size = cursor_u32(&cursor), id_size = cursor_u32(&cursor);
		uint32_t type = cursor_u32(&cursor);
		const uint8_t *owner = cursor_take(&cursor, (owner_size + 3) / 4 * 4);
		const uint8_t *id = cursor_take(&cursor, (id_size + 3) / 4 * 4);

		if (!cursor.overrun && type == NT_GNU_BUILD_ID && owner_size == sizeof("GNU") &&
		    !memcmp(owner, "GNU", sizeof("GNU")))
			return build_id_from(id, id_size);
	}
	return (struct build_id){ 0 };
}

bool elf_file_has_symtab(const struct elf_file *file)
{
	return elf_file_section(file, ".symtab");
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_info") || elf_file_section(file, ".zdebug_info");
}
