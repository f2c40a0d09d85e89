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

static void add_entries(const struct subject *subject, const uint32_t *key_of_site,
			struct calltree *calls, struct u32_vector *ends)
{
	// Entries that share a stack mostly share their leaf too, and differ in time or thread.
	struct visit {
		frame_id leaf;
		uint32_t end;
	};
	AUTO_FREE struct visit *last_visits =
		xcalloc(subject->profile.stacks.count, sizeof(*last_visits));
	AUTO_VECTOR struct u32_vector cursor = { 0 };

	calltree_init(calls);
	vector_each(entry, &subject->selection.entries) {
		struct visit *visit = &last_visits[entry->stack.n];

		if (!visit->end || visit->leaf.n != entry->leaf.n) {
			cursor.count = 0;
			sites_of_entry(&subject->routines.sites, entry, ORDER_CALLER, key_of_site,
				       &cursor);
			visit->leaf = entry->leaf;
			visit->end = calltree_append(calls, 0, cursor.items, cursor.count,
						     (struct weight){ 0 });
		}
		vector_push(ends, visit->end);
	}
	calltree_finish(calls);
}

/** Gives each key of @calls a node of its own. */
static void flatten(struct stack_tree *tree, const struct calltree *calls)
{
	AUTO_FREE uint32_t *last_node = xcalloc(calls->nodes.count, sizeof(*last_node));
	uint32_t rise = 0;

	for (struct calltree_walk walk = { 0 }; calltree_step(calls, &walk);) {
		uint32_t length = calls->nodes.items[walk.node].length;

		if (walk.leaving) {
			rise += length;
			continue;
		}
		vector_extend(&tree->code, calltree_keys(calls, walk.node), length);
		vector_push(&tree->rise, rise);
		vector_resize(&tree->rise, tree->code.count);
		last_node[walk.node] = tree->code.count;
		rise = 0;
	}
	vector_each(node, &tree->node_of_entry)
		*node = last_node[*node];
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
