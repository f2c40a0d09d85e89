#include "ui/flamegraph/flamegraph_colour.h"

#include <math.h>

enum {
	SHADES = 16,
	// Red and blue stay apart in every common kind of colour blindness.
	UNCHANGED = 0xdedede,
	GREW = 0xf4654e,
	SHRANK = 0x4c9bf0,
};

// All are light enough for dark text, on either paper.
static const struct {
	const char *name;
	uint32_t from, to;
} kinds[FLAME_KINDS] = {
	[FLAME_USER] = { "user", 0xf4846a, 0xf9b04f },
	[FLAME_INLINED] = { "inlined", 0xf3d96b, 0xf1e58e },
	[FLAME_KERNEL] = { "kernel", 0x6fa8ee, 0x8fc4f5 },
	[FLAME_KERNEL_INLINED] = { "kernel, inlined", 0x9fdfe8, 0xb9e9f0 },
	[FLAME_JIT] = { "JIT", 0x62c48c, 0x9edb86 },
	[FLAME_UNNAMED] = { "no symbol", 0xcbb2a3, 0xd8c3b4 },
	[FLAME_THREAD] = { "thread", 0xb0a8e0, 0xc2bbe8 },
	[FLAME_PAUSE] = { "not sampled", 0xe2e8dc, 0xe2e8dc },
	[FLAME_THIN] = { "too thin", 0xcbd0d6, 0xcbd0d6 },
	[FLAME_ROOT] = { NULL, 0xb4bcc6, 0xb4bcc6 },
};

static uint32_t blend(uint32_t from, uint32_t to, uint32_t shade)
{
	uint32_t colour = 0;

	for (unsigned at = 0; at < 24; at += 8) {
		uint64_t mixed =
			bits_at(from, at, 8) * (SHADES - shade) + bits_at(to, at, 8) * shade;

		colour |= mixed / SHADES << at;
	}
	return colour;
}

static uint32_t shade_of(enum flame_kind kind, uint32_t shade)
{
	return blend(kinds[kind].from, kinds[kind].to, shade);
}

uint32_t flame_change_colour(double fraction)
{
	// The root keeps small changes in sight beside a large one.
	return blend(UNCHANGED, fraction > 0 ? GREW : SHRANK,
		     (uint32_t)lround(SHADES * sqrt(fmin(fabs(fraction), 1))));
}

uint32_t flame_colour(const struct flame_layout *layout, const struct flame_box *box)
{
	const struct flame_name *name = &layout->names.items[box->name];

	return shade_of(name->kind, hash_bytes(name->text, strlen(name->text)) % SHADES);
}

uint32_t flame_kind_colour(enum flame_kind kind)
{
	return shade_of(kind, SHADES / 2);
}

const char *flame_kind_name(enum flame_kind kind)
{
	return kinds[kind].name;
}
