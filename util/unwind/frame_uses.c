#include "util/unwind/frame_uses.h"

#include <dwarf.h>

/** Go's tables go by the stack pointer, though every frame that takes room has a frame pointer. */
enum frame_use frame_use_of(const struct arch *arch, const struct rule *rule, bool is_go)
{
	const struct register_rule *cfa = &rule->cfa;

	if (rule->kind == RULE_NO_FILE)
		return FRAME_NO_FILE;
	if (rule->kind != RULE_STEP || rule->is_signal)
		return FRAME_UNKNOWN;
	if (arch->link != REGISTER_NONE)
		return rule_for_register(rule, arch->link) &&
				       (is_go || rule_for_register(rule, arch->fp))
			       ? FRAME_KEPT
			       : FRAME_NONE;
	if (cfa->base == BASE_EXPRESSION)  // a PLT stub, or a realigned frame
		return cfa->ops[0].atom == DW_OP_breg0 + arch->sp ? FRAME_NONE : FRAME_KEPT;
	if (cfa->base == arch->sp)
		return is_go && cfa->offset > arch->word_size ? FRAME_KEPT : FRAME_NONE;
	return cfa->base == arch->fp ? FRAME_KEPT : FRAME_NONE;
}

void frame_uses_init(struct frame_uses *uses, const struct elf_file *file)
{
	size_t file_size = 0;
	uint64_t end = 0;

	elf_rawfile(file->elf, &file_size);
	vector_each(segment, &file->segments)
		if (segment->p_flags & PF_X)
			end = max_u64(end, segment->p_offset + segment->p_filesz);
	end = min_u64(end, file_size);
	// With the huge pages of xcalloc(), parts that are never asked for would take memory.
	uses->quads = calloc(end / 4 + 1, 1);
	uses->size = uses->quads ? end : 0;
}

void frame_uses_fini(struct frame_uses *uses)
{
	free((void *)uses->quads);
}

void frame_uses_set(struct frame_uses *uses, uint64_t offset, uint64_t size, enum frame_use use)
{
	uint64_t end = offset + min_u64(size, uses->size - offset);

	assert(offset < uses->size && use < FRAME_NO_FILE);
	while (offset < end) {
		_Atomic uint8_t *quad = &uses->quads[offset / 4];
		unsigned old = atomic_load_explicit(quad, memory_order_relaxed);
		unsigned count = min_u64(4 - offset % 4, end - offset);
		unsigned wanted = (0x55 >> (4 - count) * 2) << offset % 4 * 2;

		atomic_store_explicit(quad, old | (wanted & ~(old | old >> 1)) * use,
				      memory_order_relaxed);
		offset += count;
	}
}
