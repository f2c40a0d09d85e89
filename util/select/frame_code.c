#include "util/select/frame_code.h"

#include "util/disasm/disassembler.h"

enum {
	LONGEST_INSTRUCTION = 16
};

struct image *frame_image(const struct frame_namer *namer, const struct named_frame *frame)
{
	return frame->place.dso ? replay_image(namer->locator->replay, frame->place.dso) : NULL;
}

bool frame_code_find(const struct frame_namer *namer, const struct named_frame *frame,
		     struct code *code)
{
	struct image *image = frame_image(namer, frame);

	if (!image)
		return false;

	// A jitdump gives its code only by whole functions.
	uint64_t lead = frame->place.dso->kind == DSO_JITDUMP && frame->symbol.name
				? frame->place.offset - frame->symbol.start
				: 0;
	struct error *error =
		image_code(image, frame->place.offset - lead, lead + LONGEST_INSTRUCTION, code);
	bool is_found = !error && lead < code->size;

	error_free(error);
	if (is_found) {
		code->bytes += lead;
		code->size -= lead;
		code->address += lead;
	}
	return is_found;
}

static void decode(struct frame_code *cache, const struct code *code,
		   struct frame_instruction *instruction)
{
	struct disassembler *disassembler;

	if (cache->error || (cache->error = disassembler_new(code, false, &disassembler)))
		return;

	struct decoded decoded = disassembler_decode(disassembler, 0);

	instruction->bytes = code->bytes;
	instruction->size = decoded.size;
	instruction->has_target = decoded.branch != BRANCH_NONE;
	instruction->reach = (int64_t)(decoded.target - code->address);
	instruction->text =
		arena_string(&cache->arena, decoded.text,
			     instruction->has_target ? decoded.target_at : strlen(decoded.text));
	disassembler_free(disassembler);
}

struct frame_instruction frame_code_at(struct frame_code *cache, struct frame_namer *namer,
				       struct call call)
{
	call.is_return = false;

	uint32_t position = frame_namer_add(namer, call);
	struct code code;

	vector_resize(&cache->instructions, namer->frames.count);

	struct frame_instruction *instruction = &cache->instructions.items[position];

	if (!instruction->is_known && frame_code_find(namer, &namer->frames.items[position], &code))
		decode(cache, &code, instruction);
	instruction->is_known = true;
	return *instruction;
}

void frame_code_fini(struct frame_code *cache)
{
	vector_fini(&cache->instructions);
	arena_fini(&cache->arena);
	error_free(cache->error);
}
