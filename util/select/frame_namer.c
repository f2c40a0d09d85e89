#include "util/select/frame_namer.h"

#include "util/select/line_lookahead.h"

static void look_up(struct frame_namer *namer, struct named_frame *frame)
{
	struct image *image = replay_image(namer->locator->replay, frame->place.dso);
	struct source_line lines[MAX_INLINE_DEPTH];

	if (!image_symbol(image, frame->place.offset, &frame->symbol))
		frame->symbol = (struct symbol){ 0 };
	if (namer->wants_lines) {
		line_lookahead_prepare(namer->lookahead, frame->place.dso, image,
				       frame->place.offset);
		frame->line_count = image_lines(image, frame->place.offset, lines);
		frame->lines = arena_copy(&namer->arena, lines, frame->line_count * sizeof(*lines));
	}
}

uint32_t frame_namer_add(struct frame_namer *namer, struct call call)
{
	struct named_frame key = { call_place(&call, namer->locator), call.cpumode,
				   .is_return = call.is_return };

	if (unlikely(call_is_gap(call)))
		key.symbol = (struct symbol){ .name = GAP_NAME, .start = call.address };

	size_t known = namer->frames.count;
	uint32_t position = named_frames_intern(&namer->frames, &key);

	if (position == known && key.place.dso && (namer->wants_symbols || namer->wants_lines))
		look_up(namer, &namer->frames.items[position]);
	return position;
}

const struct named_frame *frame_namer_get(struct frame_namer *namer, struct call call)
{
	uint32_t position = frame_namer_add(namer, call);

	return &namer->frames.items[position];
}

void frame_namer_fini(struct frame_namer *namer)
{
	named_frames_fini(&namer->frames);
	arena_fini(&namer->arena);
}
