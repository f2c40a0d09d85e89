#include "util/machine/moved_code.h"

#define HUGE_PAGE_SIZE (UINT64_C(2) << 20)

static bool is_same_load(const struct mapping *a, const struct mapping *b)
{
	return a->dso == b->dso && a->start - a->offset == b->start - b->offset;
}

void moved_code_track_program(struct mapping *program, const struct mapping *mapping)
{
	if (mapping->dso->kind != DSO_FILE)
		return;
	// The kernel maps the executable first, and /proc lists it first.
	if (!program->dso)
		*program = strstr(mapping->dso->name, ".so")
				   ? (struct mapping){ .dso = mapping->dso }
				   : *mapping;
	else if (program->end && is_same_load(program, mapping))
		program->end = max_u64(program->end, mapping->end);
}

bool moved_code_covers_file(const struct address_spaces *spaces, space_id space,
			    const struct sideband *mmap)
{
	uint64_t start = mmap->mmap.start, length = mmap->mmap.length;
	const struct mapping *file = address_space_find(spaces, space, start);

	if (!file || file->dso->kind != DSO_FILE || length > file->end - start)
		return false;

	bool is_every_huge_page = (start | length) % HUGE_PAGE_SIZE == 0 &&
				  start - file->start < HUGE_PAGE_SIZE &&
				  file->end - start - length < HUGE_PAGE_SIZE;
	// Private memory's offset is the address at which it was made, and mremap() keeps that.
	bool was_remapped = !strcmp(mmap->name, "//anon") && mmap->mmap.file_offset &&
			    mmap->mmap.file_offset != start;

	return is_every_huge_page || was_remapped;
}

struct mapping moved_code_bridge(const struct address_spaces *spaces, space_id space,
				 struct mapping tail)
{
	const struct mapping *hole = address_space_find(spaces, space, tail.start - 1);

	if (tail.dso->kind != DSO_FILE || !hole || hole->dso->kind != DSO_JIT)
		return tail;

	const struct mapping *head = address_space_find(spaces, space, hole->start - 1);

	if (!head || !is_same_load(head, &tail))
		return tail;
	return (struct mapping){ head->start, tail.end, head->offset, tail.dso, tail.shared_bias };
}
