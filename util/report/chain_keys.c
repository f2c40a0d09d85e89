#include "util/report/chain_keys.h"

static struct key_input input_for(const struct report *report, struct site site)
{
	return (struct key_input){ report->profile, .naming = report->options.naming,
				   .site = site };
}

static struct cell graph_cell(const struct report *report, struct site site)
{
	const struct frame *frame = profile_frame(report->profile, site.frame);
	struct key_input input = input_for(report, site);
	struct cell cell = symbol_cell(&input);
	enum graph_key key = report->options.graph.key;

	cell.scope = cell.scope ?: frame_dso(report->profile, frame)->name;
	if (key == GRAPH_BY_ADDRESS || key == GRAPH_BY_SRCLINE) {
		struct cell line = srcline_cell(&input);

		cell.identity = cell_hash(&line);
	}
	// One address has two lines: its own, and as a return address that of the call before it.
	if (key == GRAPH_BY_ADDRESS)
		cell.identity =
			hash_pair(hash_pair(frame_address(frame), site.level), cell.identity);
	cell.example = site;
	return cell;
}

static uint32_t add_key(struct report *report, struct chain_keys *keys, struct u64_map *pairs,
			struct site site)
{
	// The null frame is in no stack, and would give its marker to the row of a real address 0.
	uint32_t frame_part = site.frame.n ? report_frame_part(report, site) : 0, graph_key = 0;

	if (report->options.graph.type != GRAPH_NONE) {
		struct cell cell = graph_cell(report, site);

		graph_key = cell_table_intern(&keys->graph_frames, &cell);
	}

	struct u64_pair pair = { .key = (uint64_t)frame_part << 32 | graph_key };
	uint32_t key = u64_map_intern(pairs, &pair);

	if (key == keys->frame_part.count) {
		vector_push(&keys->frame_part, frame_part);
		vector_push(&keys->graph_key, graph_key);
	}
	return key;
}

struct chain_keys *chain_keys_new(struct report *report)
{
	const struct profile *profile = report->profile;
	struct chain_keys *keys = xcalloc(1, sizeof(*keys));
	AUTO(u64_map_fini) struct u64_map pairs = { 0 };
	AUTO_FREE uint32_t *key_of_function = xcalloc(profile->functions.count, sizeof(uint32_t));
	bool by_function =
		report->part_of_function.count && report->options.graph.key == GRAPH_BY_FUNCTION;

	sites_init(&keys->sites, profile, report->options.sites);
	vector_each(site, &keys->sites.all) {
		uint32_t function = by_function ? site_plain_function(profile, *site).n : 0;
		uint32_t *key = &key_of_function[function];  // plus 1

		if (!function || !*key)
			*key = add_key(report, keys, &pairs, *site) + 1;
		vector_push(&keys->key_of_site, *key - 1);
	}
	return keys;
}

void chain_keys_free(struct chain_keys *keys)
{
	if (!keys)
		return;
	sites_fini(&keys->sites);
	vector_fini(&keys->key_of_site);
	vector_fini(&keys->frame_part);
	vector_fini(&keys->graph_key);
	cell_table_fini(&keys->graph_frames);
	free(keys);
}

static void add_position(const struct report *report, struct site site, struct text *text)
{
	struct key_input input = input_for(report, site);
	struct cell line = srcline_cell(&input);

	if (line.form == CELL_PAST_SYMBOL)
		line.text = NULL;  // the name is there already
	text_add_char(text, ' ');
	cell_format(&line, text_add_visible, text);
}

void chain_keys_format(const struct report *report, uint32_t graph_key,
		       void (*add_name)(struct text *, const char *), struct text *text)
{
	const struct cell *cell = &report->chain_keys->graph_frames.items[graph_key];

	if (cell->form == CELL_ADDRESS) {
		text_add(text, cell->number ? "0x" : "");
		text_add_hex(text, cell->number, 0, '0');
		return;
	}
	add_name(text, cell->text);
	if (report->options.graph.key != GRAPH_BY_FUNCTION)
		add_position(report, cell->example, text);
	if (cell->form == CELL_INLINED)
		text_add(text, " (inlined)");
}
