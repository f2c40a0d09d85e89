#include "util/keys/rare_cells.h"

#include <ctype.h>
#include <inttypes.h>

static struct cell cell_of_text(const struct key_input *input, struct text *text)
{
	return (struct cell){ .text = arena_strdup(input->arena, text_string(text)) };
}

/** Adds the line of a frame, and returns its offset. */
static uint64_t add_place(struct key_input input, uint64_t frame, struct text *text)
{
	input.site.frame.n = frame == LABEL_ABSENT ? 0 : frame;

	const struct frame *place = profile_frame(input.profile, input.site.frame);
	struct cell cell = srcline_cell(&input);

	if (place->dso.n)
		cell_format(&cell, text_add, text);
	else
		text_add(text, "?");
	return place->offset;
}

struct cell block_cell(const struct key_input *input)
{
	AUTO(text_fini) struct text text = { 0 };
	ptrdiff_t start = profile_find_label(input->profile, input->key->second_label);

	text_add(&text, "[");

	uint64_t first =
		add_place(*input, profile_label(input->profile, input->labels, start), &text);

	text_add(&text, " -> ");

	uint64_t last = add_place(*input, input->value, &text);

	text_add(&text, "]");

	struct cell cell = cell_of_text(input, &text);

	cell.number = first;
	cell.identity = last;
	return cell;
}

struct cell comm_without_digits_cell(const struct key_input *input)
{
	AUTO(text_fini) struct text text = { 0 };

	for (const char *at = interner_get(&input->profile->strings, input->value); *at; at++)
		if (!isdigit((unsigned char)*at))
			text_add_char(&text, *at);
		else if (!isdigit((unsigned char)at[1]))
			text_add(&text, "<N>");
	return cell_of_text(input, &text);
}

void describe_address(uint64_t address, struct text *text)
{
	text_printf(text, "%#" PRIx64, address);
}

void describe_page_size(uint64_t bytes, struct text *text)
{
	const char *unit = "BKMG";

	if (!bytes) {
		text_add(text, NO_LABEL_TEXT);
		return;
	}
	for (; bytes >= 1024 && unit[1]; unit++)
		bytes /= 1024;
	text_printf(text, "%" PRIu64 "%c", bytes, *unit);
}

void describe_transaction(uint64_t flags, struct text *text)
{
	static const char *const names[] = { "EL",    "TX",  "SYNC",	  "ASYNC",
					     "RETRY", "CON", "CAP-WRITE", "CAP-READ" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (flags >> i & 1)
			text_printf(text, "%s%s", text->count ? " " : "", names[i]);
	if (flags && !(flags & (PERF_TXN_SYNC | PERF_TXN_ASYNC)))
		text_printf(text, "%sNEITHER", text->count ? " " : "");
	if (flags >> PERF_TXN_ABORT_SHIFT)
		text_printf(text, " :%" PRIx64, flags >> PERF_TXN_ABORT_SHIFT);
}
