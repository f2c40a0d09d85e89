#include "util/perfdata/bpf_programs.h"

#include <inttypes.h>
#include <linux/bpf.h>

#define FIELD(info, name) cursor_at(info, offsetof(struct bpf_prog_info, name))

static struct cursor cursor_at(struct cursor cursor, uint64_t offset)
{
	cursor_take(&cursor, offset);
	return cursor;
}

static uint32_t u32_at(struct cursor cursor)
{
	return cursor_u32(&cursor);
}

static uint64_t u64_at(struct cursor cursor)
{
	return cursor_u64(&cursor);
}

/** @info is the kernel's bpf_prog_info, with its pointers turned into offsets in @arrays. */
static void take_program(struct bpf_programs *programs, struct cursor info, struct cursor arrays,
			 struct arena *arena)
{
	struct cursor starts = cursor_at(arrays, u64_at(FIELD(info, jited_ksyms)));
	struct cursor lengths = cursor_at(arrays, u64_at(FIELD(info, jited_func_lens)));
	uint32_t count = cursor_fit(&starts, u32_at(FIELD(info, nr_jited_ksyms)), sizeof(uint64_t));

	if (!count)  // else @info reaches past the tag and the name
		return;

	const char *name = arena_printf(arena, "bpf_prog_%016" PRIx64 "_%.*s",
					load_u64(FIELD(info, tag).at, !HOST_IS_BIG_ENDIAN),
					(int)BPF_OBJ_NAME_LEN, (const char *)FIELD(info, name).at);

	for (uint32_t i = 0; i < count; i++)
		vector_push(&programs->functions,
			    (struct bpf_function){ u32_at(FIELD(info, id)), i, count,
						   cursor_u64(&starts), cursor_u32(&lengths),
						   name });
}

void bpf_programs_decode_info(struct bpf_programs *programs, struct cursor *bytes,
			      struct arena *arena)
{
	for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
		uint32_t info_size = cursor_u32(bytes), arrays_size = cursor_u32(bytes);

		cursor_u64(bytes);  // which arrays there are

		struct cursor info = cursor_slice(bytes, info_size);

		take_program(programs, info, cursor_slice(bytes, arrays_size), arena);
	}
}

void bpf_programs_decode_btf(struct bpf_programs *programs, struct cursor *bytes)
{
	for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
		vector_push(&programs->btf_ids, cursor_u32(bytes));
		cursor_take(bytes, cursor_u32(bytes));
	}
}

void bpf_programs_fini(struct bpf_programs *programs)
{
	vector_fini(&programs->functions);
	vector_fini(&programs->btf_ids);
}
