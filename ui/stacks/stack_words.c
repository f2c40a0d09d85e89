#include "ui/stacks/stack_words.h"

#include <inttypes.h>

#include "ui/write/short_name.h"
#include "util/profile/partial_root.h"

struct stack_words stack_words_of(const struct distinct_stacks *stacks,
				  const struct stack_style *style)
{
	return (struct stack_words){ stacks, &stacks->subject->routines, .style = style };
}

void stack_words_fini(struct stack_words *words)
{
	vector_fini(&words->variants);
	vector_fini(&words->sites);
	text_fini(&words->frame);
	text_fini(&words->chain);
}

void stack_words_take(struct stack_words *words, const struct distinct_stack *stack)
{
	if (words->style->fields & FRAME_PLACE)
		stack_variants_find(words->stacks, stack, words->style->fields, &words->variants);
}

size_t stack_words_variant_count(const struct stack_words *words)
{
	return min_u64(words->variants.count, words->style->variant_limit);
}

static void add_word(struct text *text, const char *word)
{
	text_add(text, text->count ? " " : "");
	text_add(text, word);
}

/** As in "0x1a2b parse+0x12 parse.c:40 (app)". */
static const char *frame_text(struct stack_words *words, uint32_t site)
{
	unsigned fields = words->style->fields;
	const struct routine *routine = routine_of_site(words->routines, site);
	struct site_place place = place_of_site(words->routines, site, fields);
	AUTO(text_fini) struct text scratch = { 0 };
	struct text *text = &words->frame;

	text->count = 0;
	if (fields & FRAME_ADDRESS)
		text_printf(text, "0x%" PRIx64, place.address);
	if (fields & FRAME_SYMBOL)
		add_word(text, words->style->full_names ? routine->name
							: short_name(routine->name, &scratch));
	if (place.has_offset)
		text_printf(text, "+0x%" PRIx64, place.offset);
	if ((fields & FRAME_SYMBOL) && routine->is_inlined)
		add_word(text, "(inlined)");
	if (place.file) {
		add_word(text, base_name(place.file));
		text_printf(text, ":%" PRIu32, place.line);
	}
	if (fields & FRAME_DSO)
		text_printf(text,
			    fields == FRAME_DSO ? "%s"
			    : text->count	? " (%s)"
						: "(%s)",
			    routine->dso);
	return text->count ? text_string(text) : "?";
}

/** A separator within @frame is escaped, so that splitting a chain gives its frames. */
static void add_frame(struct text *chain, const char *frame, const char *separator)
{
	text_add(chain, chain->count ? separator : "");
	for (const char *found; (found = strstr(frame, separator));) {
		AUTO_FREE char *before = xstrndup(frame, found - frame);

		text_add_visible(chain, before);
		for (const char *at = separator; *at; at++)
			text_printf(chain, "\\x%02x", (unsigned char)*at);
		frame = found + strlen(separator);
	}
	text_add_visible(chain, frame);
}

void stack_words_find_sites(struct stack_words *words, uint32_t entry)
{
	size_t kept = 0;

	distinct_stacks_sites(words->stacks, entry, words->style->order, &words->sites);
	vector_each(site, &words->sites)
		if (strcmp(routine_of_site(words->routines, *site)->name, PARTIAL_ROOT_NAME) != 0)
			words->sites.items[kept++] = *site;
	words->sites.count = kept;
}

const char *stack_words_chain(struct stack_words *words, uint32_t entry, const char *separator)
{
	bool is_partial = distinct_stacks_is_partial(words->stacks, entry);

	stack_words_find_sites(words, entry);
	words->chain.count = 0;
	if (is_partial && words->style->order == ORDER_CALLER)
		add_frame(&words->chain, PARTIAL_ROOT_NAME, separator);
	vector_each(site, &words->sites)
		add_frame(&words->chain, frame_text(words, *site), separator);
	if (is_partial && words->style->order == ORDER_CALLEE)
		add_frame(&words->chain, PARTIAL_ROOT_NAME, separator);
	return text_string(&words->chain);
}
