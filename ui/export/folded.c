#include "ui/export/exporters.h"

#include "util/report/calltree.h"

void folded_request(struct request *request)
{
	request_label(request, "comm");
}

/** The number of @name as it can stand in a line. Frames that read the same are the same here. */
static uint32_t add_word(struct interner *words, const char *name)
{
	AUTO(text_fini) struct text word = { 0 };

	text_add_visible(&word, *name ? name : "[unknown]");
	vector_each(c, &word)
		if (*c == ';')	// the format has no way to escape its separator
			*c = ':';
	return interner_add(words, word.items, word.count);
}

/** The keys of the tree are numbers of words. */
struct folding {
	struct interner words;
	struct calltree tree;
};

static void folding_fini(struct folding *folding)
{
	interner_fini(&folding->words);
	calltree_fini(&folding->tree);
}

static void gather(const struct subject *subject, struct interner *words, struct calltree *tree)
{
	const struct profile *profile = &subject->profile;
	const struct routines *routines = &subject->routines;
	AUTO_FREE uint32_t *word_of_routine =
		xcalloc(routines->all.count, sizeof(*word_of_routine));
	AUTO_VECTOR struct u32_vector word_of_site = { 0 }, cursor = { 0 };
	AUTO(u64_map_fini) struct u64_map word_of_comm = { 0 };	 // plus 1
	ptrdiff_t comm_label = profile_find_label(profile, "comm");
	uint32_t event = subject_only_event(subject);

	for (size_t i = 0; i < routines->all.count; i++)
		word_of_routine[i] = add_word(words, routines->all.items[i].name);
	vector_each(routine, &routines->of_site)
		vector_push(&word_of_site, word_of_routine[*routine]);
	vector_each(entry, &subject->selection.entries) {
		uint64_t comm = profile_label(profile, entry->labels, comm_label);

		if (entry->event != event)
			continue;
		cursor.count = 0;
		if (comm != LABEL_ABSENT) {
			uint64_t *word = u64_map_at(&word_of_comm, comm);

			*word = *word ?: add_word(words, interner_get(&profile->strings, comm)) + 1;
			vector_push(&cursor, *word - 1);
		}
		sites_of_entry(&routines->sites, entry, ORDER_CALLER, word_of_site.items, &cursor);
		calltree_append(tree, 0, cursor.items, cursor.count,
				entry - subject->selection.entries.items);
	}
	calltree_finish(tree, subject->selection.entries.items);
}

struct error *folded_write(const struct subject *subject, struct output *output)
{
	AUTO(folding_fini) struct folding folding = { 0 };
	struct calltree *tree = &folding.tree;
	AUTO(text_fini) struct text line = { 0 };
	AUTO_VECTOR struct u64_vector ends = { 0 };  // of each word in the line

	calltree_init(tree);
	gather(subject, &folding.words, tree);

	AUTO_FREE uint32_t *depths = calltree_depths(tree);

	for (uint32_t node = 1; node < tree->nodes.count && !output->stopped; node++) {
		struct weight self = calltree_self(tree, node);

		vector_resize(&ends, depths[node]);
		line.count = ends.count ? vector_last(&ends) : 0;
		for (uint32_t i = 0; i < tree->nodes.items[node].length; i++) {
			text_add(&line, line.count ? ";" : "");
			text_add(&line, interner_get(&folding.words, calltree_keys(tree, node)[i]));
			vector_push(&ends, line.count);
		}
		if (self.samples) {
			output_write(output, line.items, line.count);
			text_add_char(&output->text, ' ');
			text_add_decimal(&output->text, self.period, 0, ' ');
			text_add_char(&output->text, '\n');
		}
	}
	return NULL;
}
