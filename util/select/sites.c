#include "util/select/sites.h"

void sites_init(struct sites *sites, const struct profile *profile, struct site_options options)
{
	*sites = (struct sites){ .profile = profile, .max_stack = options.max_stack ?: UINT64_MAX };
	for (uint32_t id = 0; id < profile->frames.count; id++) {
		const struct frame *frame = &profile->frames.items[id];

		vector_push(&sites->first_of_frame, sites->all.count);
		if (options.inlines && frame->function.n && frame->line_count > 1)
			for (int32_t level = 0; level < frame->line_count; level++)
				vector_push(&sites->all, (struct site){ { id }, level });
		else if (frame->function.n || !options.hide_unresolved)
			vector_push(&sites->all, (struct site){ { id }, WHOLE_FRAME });
	}
	vector_push(&sites->first_of_frame, sites->all.count);
}

void sites_fini(struct sites *sites)
{
	vector_fini(&sites->all);
	vector_fini(&sites->first_of_frame);
}

static void reverse(uint32_t *items, size_t first, size_t end)
{
	for (; first + 1 < end; first++, end--) {
		uint32_t item = items[first];

		items[first] = items[end - 1];
		items[end - 1] = item;
	}
}

static void add_sites(const struct sites *sites, struct stack_node node, enum chain_order order,
		      const uint32_t *key_of_site, struct u32_vector *cursor)
{
	const uint32_t *first_of_frame = sites->first_of_frame.items;
	size_t start = cursor->count;

	for (uint64_t left = sites->max_stack; node.frame.n && left; left--) {
		uint32_t end = first_of_frame[node.frame.n + 1];

		for (uint32_t site = first_of_frame[node.frame.n]; site < end; site++)
			vector_push(cursor, key_of_site ? key_of_site[site] : site);
		node = profile_stack(sites->profile, node.caller);
	}
	if (order == ORDER_CALLER)
		reverse(cursor->items, start, cursor->count);
}

void sites_of_stack(const struct sites *sites, stack_id stack, enum chain_order order,
		    const uint32_t *key_of_site, struct u32_vector *cursor)
{
	add_sites(sites, profile_stack(sites->profile, stack), order, key_of_site, cursor);
}

void sites_of_entry(const struct sites *sites, const struct entry *entry, enum chain_order order,
		    const uint32_t *key_of_site, struct u32_vector *cursor)
{
	struct stack_node top = profile_stack(sites->profile, entry->stack);
	const struct frame *leaf = profile_frame(sites->profile, entry->leaf);
	const struct frame *innermost = profile_frame(sites->profile, top.frame);
	// A precise event's own address lies a little before the one at which its stack was taken.
	bool is_leaf = top.frame.n && leaf->function.n == innermost->function.n &&
		       leaf->dso.n == innermost->dso.n;

	add_sites(sites, (struct stack_node){ is_leaf ? top.caller : entry->stack, entry->leaf },
		  order, key_of_site, cursor);
}

const char *site_inlined_name(const struct profile *profile, struct site site)
{
	const struct frame *frame = profile_frame(profile, site.frame);

	if (site.level == WHOLE_FRAME || site.level + 1 >= frame->line_count)
		return NULL;
	return frame_line(profile, frame, site.level)->function ?: "[unknown]";
}

struct function_names site_names(const struct profile *profile, struct site site)
{
	const struct frame *frame = profile_frame(profile, site.frame);
	const struct function *function = frame_function(profile, frame);

	if (site_inlined_name(profile, site))
		return identity_inlined_names(profile, frame_line(profile, frame, site.level));
	return function ? identity_names(profile, function) : (struct function_names){ 0 };
}

function_id site_plain_function(const struct profile *profile, struct site site)
{
	const struct frame *frame = profile_frame(profile, site.frame);
	const struct function *function = frame_function(profile, frame);
	bool is_plain = function && !function->is_object && function->dso.n == frame->dso.n &&
			!site_inlined_name(profile, site);

	return is_plain ? frame->function : (function_id){ 0 };
}

const struct source_line *site_line(const struct profile *profile, struct site site)
{
	const struct frame *frame = profile_frame(profile, site.frame);

	if (!frame->line_count)
		return NULL;

	const struct source_line *line =
		frame_line(profile, frame, site.level == WHOLE_FRAME ? 0 : site.level);

	return line->file ? line : NULL;
}
