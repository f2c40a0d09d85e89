#include "util/stacks/stack_variants.h"

struct site_place place_of_site(const struct routines *routines, uint32_t site, unsigned fields)
{
	const struct profile *profile = routines->sites.profile;
	struct site own = routines->sites.all.items[site];
	const struct frame *frame = profile_frame(profile, own.frame);
	const struct function *function = frame_function(profile, frame);
	struct site_place place = { .address = fields & FRAME_ADDRESS ? frame_address(frame) : 0 };

	if ((fields & FRAME_OFFSET) && function && !routine_of_site(routines, site)->is_inlined) {
		place.has_offset = true;
		place.offset = frame_address(frame) - function->start;
	}
	// A whole frame has the name of the real function, so it is given the line in that.
	if (own.level == WHOLE_FRAME)
		own.level = frame->line_count - 1;

	const struct source_line *line = fields & FRAME_LINE ? site_line(profile, own) : NULL;

	if (line) {
		place.file = line->file;
		place.line = line->line;
	}
	return place;
}

static int compare_variants(const void *left, const void *right, UNUSED void *context)
{
	const struct stack_variant *a = left, *b = right;

	return COMPARE(b->weight.period, a->weight.period) ?: COMPARE(a->entry, b->entry);
}

void stack_variants_find(const struct distinct_stacks *stacks, const struct distinct_stack *stack,
			 unsigned fields, struct stack_variants *variants)
{
	const struct subject *subject = stacks->subject;
	AUTO(u64_map_fini) struct u64_map seen = { 0 };
	AUTO_VECTOR struct u32_vector sites = { 0 };

	variants->count = 0;
	for (uint32_t entry = stack->first_entry; entry != NO_ENTRY;
	     entry = stacks->next_entry.items[entry]) {
		struct u64_pair places = { 0 };

		distinct_stacks_sites(stacks, entry, ORDER_CALLEE, &sites);
		vector_each(site, &sites) {
			struct site_place place = place_of_site(&subject->routines, *site, fields);
			uint64_t words[] = { places.key, place.address, place.offset,
					     (uintptr_t)place.file, place.line };

			places.key = hash_bytes(words, sizeof(words));
		}

		uint32_t position = u64_map_intern(&seen, &places);

		if (position == variants->count)
			vector_push(variants, (struct stack_variant){ .entry = entry });
		weight_add(&variants->items[position].weight,
			   subject->selection.entries.items[entry].weight);
	}
	vector_sort(variants, compare_variants, NULL);
}
