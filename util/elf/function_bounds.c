#include "util/elf/function_bounds.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

#include "util/base/arena.h"
#include "util/base/leb128.h"
#include "util/base/radix_sort.h"
#include "util/elf/eh_pointer.h"
#include "util/elf/elf_memory.h"

#define PREFIX "fun_"

enum {
	SMALLEST_PAGE = 4096,
};

struct extent {
	uint64_t start, end;
	const char *name;  // NULL until asked for
};

struct function_bounds {
	struct elf_memory memory;
	struct cursor frames;
	uint64_t address;  // of the frames

	pthread_mutex_t lock;  // for reading the table, and for the names
	atomic_bool is_read;
	VECTOR(struct extent) extents;	// by start
	struct arena arena;
};

/** Reads a value that lies at @address. Compilers write only absolute and pc-relative ones. */
static uint64_t read_encoded(const struct function_bounds *bounds, struct cursor *bytes,
			     uint8_t encoding, uint64_t address)
{
	uint64_t base = (encoding & ~EH_FORMAT_BITS) == DW_EH_PE_pcrel ? address : 0;
	bool is_64_bit = bounds->memory.pointer_size == 8;
	uint64_t value = base + eh_pointer_read(bytes, encoding, is_64_bit);

	return is_64_bit || (encoding & EH_FORMAT_BITS) != DW_EH_PE_absptr ? value
									   : (uint32_t)value;
}

/** Without section headers, .eh_frame_hdr says where the table is, and a zero ends it. */
static uint64_t frames_by_segment(const struct function_bounds *bounds)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(bounds->memory.file->elf, i, &segment); i++) {
		if (segment.p_type != PT_GNU_EH_FRAME)
			continue;

		struct cursor head = elf_memory_at(&bounds->memory, segment.p_vaddr);
		const uint8_t *encodings = cursor_take(&head, 4);

		return head.overrun
			       ? 0
			       : read_encoded(bounds, &head, encodings[1], segment.p_vaddr + 4);
	}
	return 0;
}

struct function_bounds *function_bounds_new(const struct elf_file *file)
{
	const struct elf_section *section = elf_file_section(file, ".eh_frame");
	struct function_bounds *bounds = xcalloc(1, sizeof(*bounds));

	elf_memory_init(&bounds->memory, file);
	pthread_mutex_init(&bounds->lock, NULL);
	bounds->address = section ? section->header.sh_addr : frames_by_segment(bounds);
	if (!bounds->address) {
		function_bounds_free(bounds);
		return NULL;
	}
	bounds->frames = elf_memory_at(&bounds->memory, bounds->address);
	if (section)
		bounds->frames = cursor_slice(&bounds->frames, section->header.sh_size);
	return bounds;
}

void function_bounds_free(struct function_bounds *bounds)
{
	if (!bounds)
		return;
	elf_memory_fini(&bounds->memory);
	pthread_mutex_destroy(&bounds->lock);
	vector_fini(&bounds->extents);
	arena_fini(&bounds->arena);
	free(bounds);
}

/** How the FDEs of a @cie give their addresses. */
static uint8_t address_encoding(const struct function_bounds *bounds, struct cursor cie)
{
	uint8_t version = cursor_u8(&cie);
	const char *letter = cursor_string(&cie);

	if (*letter != 'z')
		return *letter ? DW_EH_PE_omit : DW_EH_PE_absptr;
	leb128_read(&cie, false);  // the factors of code and of data
	leb128_read(&cie, true);
	if (version == 1)  // the return address's column
		cursor_u8(&cie);
	else
		leb128_read(&cie, false);
	leb128_read(&cie, false);  // the size of what the letters stand for
	for (; *letter && *letter != 'R'; letter++)
		if (*letter == 'L')
			cursor_u8(&cie);
		else if (*letter == 'P')
			read_encoded(bounds, &cie, cursor_u8(&cie), 0);

	uint8_t encoding = *letter ? cursor_u8(&cie) : DW_EH_PE_absptr;

	return cie.overrun || (encoding & ~EH_FORMAT_BITS & ~DW_EH_PE_pcrel) ? DW_EH_PE_omit
									     : encoding;
}

static bool is_code(const struct function_bounds *bounds, uint64_t start, uint64_t size)
{
	vector_each(segment, &bounds->memory.file->segments) {
		uint64_t within = start - segment->p_vaddr;

		if ((segment->p_flags & PF_X) && within < segment->p_memsz)
			return size <= segment->p_memsz - within && start + size > start;
	}
	return false;
}

static void read_extents(struct function_bounds *bounds)
{
	AUTO(u64_map_fini) struct u64_map encodings = { 0 };  // by the offset of a CIE
	struct cursor rest = bounds->frames;

	for (uint32_t size; (size = cursor_u32(&rest));) {
		uint64_t at = rest.at - bounds->frames.at;
		struct cursor entry = cursor_slice(&rest, size);
		uint32_t back = cursor_u32(&entry);

		if (!back) {
			*u64_map_at(&encodings, at - 4) = address_encoding(bounds, entry);
			continue;
		}

		uint8_t encoding = (uint8_t)u64_map_get(&encodings, at - back, DW_EH_PE_omit);
		uint64_t start = read_encoded(bounds, &entry, encoding, bounds->address + at + 4);
		uint64_t length = read_encoded(bounds, &entry, encoding, 0);

		// The entry of a function that the linker removed is left at 0.
		if (!entry.overrun && start && is_code(bounds, start, length))
			vector_push(&bounds->extents,
				    (struct extent){ start, start + length, NULL });
	}
	vector_radix_sort(&bounds->extents);
}

/** How many functions start at or before @address. */
static size_t count_up_to(struct function_bounds *bounds, uint64_t address)
{
	if (!bounds->is_read) {
		pthread_mutex_lock(&bounds->lock);
		if (!bounds->is_read)
			read_extents(bounds);
		bounds->is_read = true;
		pthread_mutex_unlock(&bounds->lock);
	}

	size_t low = 0, high = bounds->extents.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (bounds->extents.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct extent *extent_at(struct function_bounds *bounds, uint64_t address)
{
	size_t count = bounds && is_code(bounds, address, 1) ? count_up_to(bounds, address) : 0;

	return count && address < bounds->extents.items[count - 1].end
		       ? &bounds->extents.items[count - 1]
		       : NULL;
}

bool function_bounds_symbol(struct function_bounds *bounds, uint64_t address, struct symbol *symbol)
{
	struct extent *extent = extent_at(bounds, address);

	if (!extent)
		return false;
	pthread_mutex_lock(&bounds->lock);
	if (!extent->name)
		extent->name = arena_printf(&bounds->arena, PREFIX "%" PRIx64, extent->start);
	pthread_mutex_unlock(&bounds->lock);
	*symbol = (struct symbol){ .name = extent->name,
				   .start = extent->start,
				   .size = extent->end - extent->start };
	return true;
}

uint64_t function_bounds_start(struct function_bounds *bounds, uint64_t address)
{
	const struct extent *extent = extent_at(bounds, address);

	return extent ? extent->start : 0;
}

uint64_t function_bounds_limit(struct function_bounds *bounds, uint64_t address)
{
	const struct extent *extent = extent_at(bounds, address);

	if (extent || !bounds)
		return extent ? extent->end : UINT64_MAX;

	size_t next = count_up_to(bounds, address);

	return next < bounds->extents.count ? bounds->extents.items[next].start : UINT64_MAX;
}

// A program may have a fun_add of its own, but hardly at an address that ends in 0xadd.
bool is_made_up_name(const char *name, uint64_t start)
{
	if (!starts_with(name, PREFIX))
		return false;

	const char *digits = name + strlen(PREFIX);
	size_t count = strspn(digits, "0123456789abcdef");

	return count && !digits[count] && !((strtoull(digits, NULL, 16) - start) % SMALLEST_PAGE);
}
