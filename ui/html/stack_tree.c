#include "ui/html/stack_tree.h"

#include "util/base/text.h"
#include "util/report/calltree.h"

/** That of the real function, even for an inlined site. */
static const char *source_file(const struct profile *profile, struct site site)
{
	site.level = profile_frame(profile, site.frame)->line_count - 1;

	const struct source_line *line = site_line(profile, site);

	return line ? base_name(line->file) : "";
}

/** Numbers the distinct pairs of routine and file, and returns each site's number. */
static uint32_t *key_sites(const struct subject *subject, struct interner *files,
			   struct interner *pairs)
{
	const struct routines *routines = &subject->routines;
	uint32_t *keys = xcalloc(routines->sites.all.count, sizeof(*keys));

	for (size_t i = 0; i < routines->sites.all.count; i++) {
		uint32_t file = interner_add_string(
			files, source_file(&subject->profile, routines->sites.all.items[i]));
		struct node_code pair = { routines->of_site.items[i], file };

		keys[i] = interner_add(pairs, &pair, sizeof(pair));
	}
	return keys;
}

/** Of the entries that have one chain in common, only the first goes into @calls. */
static void add_entries(const struct subject *subject, const uint32_t *key_of_site,
			struct calltree *calls, struct u32_vector *first_of_entry)
{
	// Entries that share a stack mostly share their leaf too, and differ in time or thread.
	struct visit {
		frame_id leaf;
		uint32_t entry;	 // plus 1
	};
	AUTO_FREE struct visit *last_visits =
		xcalloc(subject->profile.stacks.count, sizeof(*last_visits));
	AUTO_VECTOR struct u32_vector cursor = { 0 };

	calltree_init(calls);
	vector_each(entry, &subject->selection.entries) {
		struct visit *visit = &last_visits[entry->stack.n];

		if (!visit->entry || visit->leaf.n != entry->leaf.n) {
			cursor.count = 0;
			sites_of_entry(&subject->routines.sites, entry, ORDER_CALLER, key_of_site,
				       &cursor);
			calltree_append(calls, 0, cursor.items, cursor.count,
					first_of_entry->count);
			*visit = (struct visit){ entry->leaf, first_of_entry->count + 1 };
		}
		vector_push(first_of_entry, visit->entry - 1);
	}
	calltree_finish(calls, subject->selection.entries.items);
}

/** Gives each key of @calls a node of its own. */
static void flatten(struct stack_tree *tree, const struct calltree *calls)
{
	AUTO_FREE uint32_t *last_node = xcalloc(tree->node_of_entry.count, sizeof(*last_node));
	AUTO_FREE uint32_t *depths = calltree_depths(calls);

	for (uint32_t node = 0, depth = 0, next = 0; node < calls->nodes.count; node++) {
		uint32_t length = calls->nodes.items[node].length;

		if (node) {
			vector_extend(&tree->code, calltree_keys(calls, node), length);
			vector_push(&tree->rise, depth - depths[node]);
			vector_resize(&tree->rise, tree->code.count);
			depth = depths[node] + length;
		}
		for (; next < calls->ends.count && calls->ends.items[next].at == node; next++)
			last_node[calls->ends.items[next].entry] = tree->code.count;
	}
	vector_each(first, &tree->node_of_entry)
		*first = last_node[*first];
}

/** Turns keys into codes, so that what was filtered out leaves no name in the page. */
static void keep_used(struct stack_tree *tree, const struct interner *pairs,
		      const struct interner *files)
{
	AUTO_FREE uint32_t *codes = xcalloc(interner_count(pairs), sizeof(*codes));  // each plus 1
	AUTO(u64_map_fini) struct u64_map routines = { 0 };

	vector_each(key, &tree->code) {
		if (!codes[*key]) {
			const struct node_code *pair = interner_get(pairs, *key);
			struct node_code code = {
				u64_map_intern(&routines,
					       &(struct u64_pair){ .key = pair->routine }),
				interner_add_string(&tree->files, interner_get(files, pair->file)),
			};

			vector_push(&tree->codes, code);
			codes[*key] = tree->codes.count;
		}
		*key = codes[*key] - 1;
	}
	vector_each(routine, &routines)
		vector_push(&tree->routines, routine->key);
}

void stack_tree_init(struct stack_tree *tree, const struct subject *subject)
{
	*tree = (struct stack_tree){ 0 };
	if (!subject->routines.sites.all.count) {
		vector_resize(&tree->node_of_entry, subject->selection.entries.count);
		return;
	}

	AUTO(interner_fini) struct interner files = { 0 };
	AUTO(interner_fini) struct interner pairs = { 0 };
	AUTO_FREE uint32_t *key_of_site = key_sites(subject, &files, &pairs);
	AUTO(calltree_fini) struct calltree calls;

	add_entries(subject, key_of_site, &calls, &tree->node_of_entry);
	flatten(tree, &calls);
	keep_used(tree, &pairs, &files);
}

void stack_tree_fini(struct stack_tree *tree)
{
	vector_fini(&tree->codes);
	vector_fini(&tree->routines);
	interner_fini(&tree->files);
	vector_fini(&tree->code);
	vector_fini(&tree->rise);
	vector_fini(&tree->node_of_entry);
}
