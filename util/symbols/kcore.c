#include "util/symbols/kcore.h"

#include <errno.h>

#include "util/system/file.h"

enum {
	MAX_FUNCTION_SIZE = 1 << 20  // kallsyms gives no sizes, so a gap can pass for a function
};

static bool find_segment(Elf *elf, uint64_t address, GElf_Phdr *segment)
{
	for (int i = 0; gelf_getphdr(elf, i, segment); i++)
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return true;
	return false;
}

struct error *kcore_read(const char *path, uint64_t address, uint64_t size, struct arena *arena,
			 struct code *code)
{
	AUTO_CLOSE int fd = file_open_regular(path);

	if (fd < 0)
		return error_new("%s", errno == EINVAL ? "not a regular file" : strerror(errno));

	// /proc/kcore spans terabytes and cannot be mapped, so elf_file_open() will not do.
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	GElf_Ehdr header;
	GElf_Phdr segment;
	bool is_listed = gelf_getehdr(elf, &header) && find_segment(elf, address, &segment);

	elf_end(elf);
	if (!is_listed)
		return error_new("it lacks the address");

	uint64_t at = address - segment.p_vaddr;
	size_t wanted = min_u64(min_u64(size, MAX_FUNCTION_SIZE), segment.p_filesz - at);
	uint8_t *bytes = arena_alloc(arena, wanted);
	ssize_t got = file_read_at(fd, bytes, wanted, segment.p_offset + at);

	if (got <= 0)
		return error_new("%s", got ? strerror(errno) : "it is cut short");
	*code = (struct code){
		.bytes = bytes,
		.size = got,
		.address = address,
		.path = path,
		.machine = header.e_machine,
		.is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
	};
	return NULL;
}
