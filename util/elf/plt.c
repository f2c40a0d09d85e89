#include "util/elf/plt.h"

#include <inttypes.h>

#include "util/base/cursor.h"
#include "util/base/table.h"
#include "util/elf/elf_symbols.h"

/** A slot of the global offset table, and what the dynamic linker puts in it. */
struct slot {
	uint64_t address;
	const char *target;  // "" for an indirect function
	uint64_t resolver;   // of an indirect function, if known
};

struct plt_reader {
	const struct elf_file *file;
	struct symtab *symtab;
	struct arena *arena;
	struct raw_symbols *stubs;
	VECTOR(struct slot) slots;
};

static bool is_x86(const struct elf_file *file)
{
	return file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386;
}

static const struct elf_section *code_section(const struct elf_file *file, const char *name)
{
	const struct elf_section *section = elf_file_section(file, name);

	return section && (section->header.sh_flags & SHF_EXECINSTR) ? section : NULL;
}

static void read_slots(struct plt_reader *reader, const char *section_name)
{
	const struct elf_file *file = reader->file;
	const struct elf_section *section = elf_file_section(file, section_name);
	Elf_Data *data = elf_section_data(section);
	GElf_Rela relocation;
	GElf_Sym symbol;

	if (!data)
		return;

	struct elf_symbol_table table =
		elf_symbol_table_open(file, elf_file_section_at(file, section->header.sh_link));

	for (int i = 0; elf_relocation_get(data, i, &relocation); i++) {
		// These can run to millions, and are never a stub's. i386 has the same number.
		if (is_x86(file) && GELF_R_TYPE(relocation.r_info) == R_X86_64_RELATIVE)
			continue;

		const char *name =
			elf_symbol_table_get(&table, GELF_R_SYM(relocation.r_info), &symbol);

		vector_push(&reader->slots, (struct slot){ relocation.r_offset, name ? name : "",
							   relocation.r_addend });
	}
}

static void add_stub(struct plt_reader *reader, const struct slot *slot, uint64_t start,
		     uint64_t limit)
{
	struct raw_symbol stub = { start, limit, slot->target, .is_unsized = true };
	struct symbol resolver;

	if (!*stub.name && slot->resolver && symtab_find(reader->symtab, slot->resolver, &resolver))
		stub.name = resolver.linkage ?: "";
	if (!*stub.name) {
		uint64_t offset = start;

		vector_each(segment, &reader->file->segments)
			if (start - segment->p_vaddr < segment->p_filesz)
				offset = start - segment->p_vaddr + segment->p_offset;
		stub.name = arena_printf(reader->arena, "offset_%#" PRIx64, offset);
	}
	vector_push(reader->stubs, stub);
}

/** Steps over an instruction of @size bytes, if it begins with @opcode. */
static bool skip_instruction(struct cursor *code, const char *opcode, size_t size)
{
	return cursor_left(code) >= size && !memcmp(code->at, opcode, strlen(opcode)) &&
	       cursor_take(code, size);
}

/** The slot through which the x86 stub at @address jumps, or 0 if this is no stub. */
static uint64_t decode_x86_stub(struct cursor code, uint64_t address, bool is_i386, uint64_t got)
{
	const uint8_t *start = code.at;

	skip_instruction(&code, "\xf3\x0f\x1e", 4);  // endbr
	skip_instruction(&code, "\x41\xbb", 6);	     // mold's mov $index, %r11d
	skip_instruction(&code, "\xb9", 5);	     // mold's mov $offset, %ecx
	skip_instruction(&code, "\xf2", 1);	     // bnd
	if (skip_instruction(&code, "\xff\xa3", 2))  // jmp *offset(%ebx)
		return (uint32_t)(got + cursor_u32(&code));
	if (!skip_instruction(&code, "\xff\x25", 2))
		return 0;

	int32_t operand = (int32_t)cursor_u32(&code);

	return is_i386 ? (uint32_t)operand : address + (code.at - start) + operand;
}

/** The same for arm, where a stub adds up the slot's distance in ip, and loads pc from there. */
static uint64_t decode_arm_stub(struct cursor code, uint64_t address)
{
	const uint32_t add_to_pc = 0xe28fc, add_to_ip = 0xe28cc, load_pc = 0xe5bcf;
	const int max_additions = 3;

	code.swap = HOST_IS_BIG_ENDIAN;		     // code is little-endian even where data is not
	if (skip_instruction(&code, "\x78\x47", 4))  // bx pc, for Thumb callers
		address += 4;
	address += 8;  // what pc reads as

	uint32_t instruction = cursor_u32(&code);
	int count = 0;

	for (; count < max_additions && instruction >> 12 == (count ? add_to_ip : add_to_pc);
	     count++) {
		uint64_t rotated = bits_at(instruction, 0, 8) * UINT64_C(0x100000001);

		address += rotated >> 2 * bits_at(instruction, 8, 4);
		instruction = cursor_u32(&code);
	}
	return count && instruction >> 12 == load_pc
		       ? (uint32_t)(address + bits_at(instruction, 0, 12))
		       : 0;
}

/** The same for aarch64, where a stub puts the slot's page in x16, and loads x17 from there. */
static uint64_t decode_aarch64_stub(struct cursor code, uint64_t address)
{
	const uint32_t page_to_x16 = 0x90000010, load_x17 = 0xf9400211;

	code.swap = HOST_IS_BIG_ENDIAN;
	if (skip_instruction(&code, "\x5f\x24\x03\xd5", 4))  // bti c
		address += 4;

	uint32_t page = cursor_u32(&code), load = cursor_u32(&code);
	uint64_t pages = bits_at(page, 5, 19) << 2 | bits_at(page, 29, 2);

	if ((page & 0x9f00001f) != page_to_x16 || (load & 0xffc003ff) != load_x17)
		return 0;
	pages -= pages >> 20 << 21;  // it has a sign
	return (((address >> 12) + pages) << 12) + 8 * bits_at(load, 10, 12);
}

static uint64_t decode_stub(const struct elf_file *file, struct cursor code, uint64_t address,
			    uint64_t got)
{
	if (is_x86(file))
		return decode_x86_stub(code, address, file->header.e_machine == EM_386, got);
	return file->header.e_machine == EM_ARM ? decode_arm_stub(code, address)
						: decode_aarch64_stub(code, address);
}

/** Stubs differ in order and size on x86 and Arm, but each says which slot is its own. */
static void read_decoded_stubs(struct plt_reader *reader)
{
	static const char *const section_names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	const struct elf_file *file = reader->file;
	const size_t stub_alignment = is_x86(file) ? 8 : 4;
	const struct elf_section *got = elf_file_section(file, ".got.plt");
	AUTO(u64_map_fini) struct u64_map slot_at = { 0 };

	if (!got)
		got = elf_file_section(file, ".got");
	if (is_x86(file)) {
		read_slots(reader, ".rela.dyn");
		read_slots(reader, ".rel.dyn");
	}
	for (size_t i = 0; i < reader->slots.count; i++)
		*u64_map_at(&slot_at, reader->slots.items[i].address) = i;
	for (size_t i = 0; i < ARRAY_LEN(section_names); i++) {
		const struct elf_section *section = code_section(file, section_names[i]);
		const Elf_Data *code = elf_section_data(section);
		uint64_t previous = 0;

		for (size_t at = 0; code && at < code->d_size; at += stub_alignment) {
			uint64_t base = section->header.sh_addr;
			struct cursor stub = cursor_over((char *)code->d_buf + at,
							 code->d_size - at, file->swap);
			uint64_t address =
				decode_stub(file, stub, base + at, got ? got->header.sh_addr : 0);
			uint64_t slot = u64_map_get(&slot_at, address, UINT64_MAX);

			if (address && address != previous && slot < reader->slots.count)
				add_stub(reader, &reader->slots.items[slot], base + at,
					 base + code->d_size);
			previous = address;
		}
	}
}

/** Elsewhere, stubs of one size follow a header, in the order of their relocations. */
static void read_uniform_stubs(struct plt_reader *reader, const GElf_Shdr *plt)
{
	uint64_t header = plt->sh_entsize, size = plt->sh_entsize, count = reader->slots.count;

	switch (reader->file->header.e_machine) {
	case EM_RISCV:
		header = 32;
		size = 16;
		break;
	case EM_S390:
		header = size = 32;
		break;
	default:
		break;
	}
	if (plt->sh_size == size * count)  // a static program needs no header
		header = 0;
	for (uint64_t i = 0, at = header; size && i < count && at < plt->sh_size; i++, at += size)
		add_stub(reader, &reader->slots.items[i], plt->sh_addr + at,
			 plt->sh_addr + min_u64(at + size, plt->sh_size));
}

void plt_read_stubs(const struct elf_file *runtime, struct symtab *symtab, struct arena *arena,
		    struct raw_symbols *stubs)
{
	struct plt_reader reader = {
		.file = runtime, .symtab = symtab, .arena = arena, .stubs = stubs
	};
	const struct elf_section *plt = code_section(runtime, ".plt");

	read_slots(&reader, ".rela.plt");
	read_slots(&reader, ".rel.plt");
	if (is_x86(runtime) || runtime->header.e_machine == EM_ARM ||
	    runtime->header.e_machine == EM_AARCH64)
		read_decoded_stubs(&reader);
	else if (plt)
		read_uniform_stubs(&reader, &plt->header);
	vector_fini(&reader.slots);
}

void plt_add_section_symbol(const struct elf_file *runtime, struct raw_symbols *symbols)
{
	const struct elf_section *plt = code_section(runtime, ".plt");

	if (plt)
		vector_push(symbols, (struct raw_symbol){
					     .start = plt->header.sh_addr,
					     .end = plt->header.sh_addr + plt->header.sh_size,
					     .name = ".plt",
					     .merit = MERIT_TYPED | MERIT_NOT_WEAK | MERIT_GLOBAL,
				     });
}
