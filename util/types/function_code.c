#include "util/types/function_code.h"

enum {
	MAX_STEPS = 1 << 18
};

static void read_range(struct function_code *code, const struct x86_decoder *decoder,
		       struct image *image, uint64_t bias, struct range range)
{
	struct code part;
	struct error *error = image_code(image, range.start + bias, range.end - range.start, &part);
	struct step step = { .target = NO_STEP, .first_jump = NO_STEP, .next_jump = NO_STEP };

	for (size_t at = 0; !error && at < part.size && code->count < MAX_STEPS;
	     at += step.decoded.size) {
		step.address = range.start + at;
		if (!x86_decode(decoder, part.bytes + at, part.size - at, step.address, NULL,
				&step.decoded))
			break;
		vector_push(code, step);
	}
	error_free(error);
}

static int compare_ranges(const void *a, const void *b, UNUSED void *context)
{
	return COMPARE(((const struct range *)a)->start, ((const struct range *)b)->start);
}

uint32_t function_code_seek(const struct function_code *code, uint64_t address)
{
	size_t low = 0, high = code->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (code->items[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint32_t function_code_find(const struct function_code *code, uint64_t address)
{
	uint32_t at = function_code_seek(code, address);

	return at < code->count && code->items[at].address == address ? at : NO_STEP;
}

static void link_steps(struct function_code *code)
{
	for (uint32_t at = 0; at < code->count; at++) {
		struct step *step = &code->items[at];

		if (step->decoded.branch == BRANCH_JUMP)
			step->target = function_code_find(code, step->decoded.target);
		if (step->target != NO_STEP) {
			step->next_jump = code->items[step->target].first_jump;
			code->items[step->target].first_jump = at;
		}
	}
	for (uint32_t at = 1; at < code->count; at++) {
		const struct step *before = &code->items[at - 1];
		enum instruction_kind kind = before->decoded.kind;
		bool is_padding = kind == INSTRUCTION_NOP && !before->follows &&
				  before->first_jump == NO_STEP && at - 1 != code->entry;

		code->items[at].follows =
			kind != INSTRUCTION_JUMP && kind != INSTRUCTION_RETURN && !is_padding &&
			at != code->entry &&
			before->address + before->decoded.size == code->items[at].address;
	}
}

/** A loop reaches from the target of a backward jump to that jump. */
static void find_loops(struct function_code *code)
{
	AUTO_VECTOR struct u32_vector heads = { 0 };

	for (uint32_t at = 0; at < code->count; at++) {
		// The jumps to a step are listed from the last one back.
		if (code->items[at].first_jump != NO_STEP)
			vector_push(&heads, at);
		while (heads.count && code->items[vector_last(&heads)].first_jump < at)
			heads.count--;
		code->items[at].loop_head = heads.count ? vector_last(&heads) : 0;
	}
}

void function_code_read(struct function_code *code, const struct x86_decoder *decoder,
			struct image *image, uint64_t bias, struct range_vector *ranges)
{
	uint64_t entry = ranges->items[0].start, end = 0;

	code->count = 0;
	vector_sort(ranges, compare_ranges, NULL);
	vector_each(range, ranges) {
		if (range->start >= end)
			read_range(code, decoder, image, bias, *range);
		end = max_u64(end, range->end);
	}
	code->entry = function_code_find(code, entry);
	link_steps(code);
	find_loops(code);
}
