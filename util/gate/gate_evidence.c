#include "util/gate/gate_evidence.h"

#include "util/report/chain_keys.h"

static bool is_shown_as(const struct evidence *evidence, const char *name, const char *typed)
{
	AUTO(text_fini) struct text scratch = { 0 };

	return !strcmp(typed, name) || !strcmp(typed, evidence->options->shorten(name, &scratch));
}

static bool fits_glob(const void *glob, const char *name)
{
	return glob_matches(glob, name);
}

/** Only a glob that looks like one is for a mangled name or parameters, or *int* would fit most. */
static bool names_function(const struct evidence *evidence, uint32_t row, const char *glob)
{
	const struct report *report = evidence->report;

	for (size_t column = 0; column < report->columns.count; column++) {
		if (sort_key_is_measure(report->columns.items[column].key))
			continue;

		const struct cell *cell = report_cell(report, evidence->table, row, column);

		if (cell->form != CELL_SYMBOL && cell->form != CELL_INLINED)
			continue;

		struct function_names names = site_names(report->profile, cell->example);

		if (names.name != cell->text)
			continue;
		if (strchr(glob, '(') || starts_with(glob, "_")
			    ? identity_is_called(names, fits_glob, glob)
			    : glob_matches(glob, names.bare) || identity_has_name(names, glob))
			return true;
	}
	return false;
}

bool evidence_matches(const struct evidence *evidence, uint32_t row, const char *glob)
{
	for (size_t key = 0; key < evidence->key_count; key++)
		if (glob_matches(glob, evidence->keys[row * evidence->key_count + key]))
			return true;
	// Only a pattern with " (" is for a whole name, or parse*p* would fit "parse (app)".
	return is_shown_as(evidence, evidence->names[row], glob) ||
	       names_function(evidence, row, glob) ||
	       (strstr(glob, " (") && glob_matches(glob, evidence->names[row])) ||
	       is_shown_as(evidence, evidence->keys[(row + 1) * evidence->key_count - 1], glob);
}

/** The last key, which is the finest, and then the others: "parse (app)". */
static const char *row_name(const char *const *keys, size_t count, struct arena *arena)
{
	AUTO(text_fini) struct text name = { 0 };

	text_add(&name, keys[count - 1]);
	for (size_t key = 0; key + 1 < count; key++)
		text_printf(&name, "%s%s", key ? ", " : " (", keys[key]);
	text_add(&name, count > 1 ? ")" : "");
	return arena_strdup(arena, text_string(&name));
}

static const char *cell_text(const struct cell *cell, struct arena *texts)
{
	AUTO(text_fini) struct text text = { 0 };

	cell_format(cell, text_add, &text);
	return arena_strdup(texts, text_string(&text));
}

void evidence_init(struct evidence *evidence, struct arena *texts)
{
	const struct report *report = evidence->report;
	size_t rows = evidence->table->rows.count;

	vector_each(column, &report->columns)
		evidence->key_count += !sort_key_is_measure(column->key);
	evidence->is_ignored = arena_alloc(&evidence->arena, rows * sizeof(bool));
	evidence->names = arena_alloc(&evidence->arena, rows * sizeof(*evidence->names));
	evidence->keys = arena_alloc(texts, rows * evidence->key_count * sizeof(*evidence->keys));

	const char **next = evidence->keys;

	for (uint32_t row = 0; row < rows; row++) {
		for (size_t column = 0; column < report->columns.count; column++)
			if (!sort_key_is_measure(report->columns.items[column].key))
				*next++ = cell_text(
					report_cell(report, evidence->table, row, column), texts);
		evidence->names[row] =
			row_name(next - evidence->key_count, evidence->key_count, texts);
		vector_each(glob, &evidence->options->ignored)
			evidence->is_ignored[row] |= evidence_matches(evidence, row, *glob);
	}
}

void evidence_fini(struct evidence *evidence)
{
	arena_fini(&evidence->arena);
}

static void visit_once(struct visitor *visitor, struct visit visit)
{
	if (visitor->last_of_row.items[visit.row] != visit.entry)
		vector_push(&visitor->visits, visit);
	visitor->last_of_row.items[visit.row] = visit.entry;
}

static void visit_stack(struct visitor *visitor, const struct evidence *evidence,
			const struct entry *entry)
{
	const struct profile *profile = evidence->report->profile;
	const struct chain_keys *keys = evidence->report->chain_keys;
	const struct row_table *rows = &evidence->table->rows;
	const uint32_t *first_site = keys->sites.first_of_frame.items;
	struct row wanted = rows->items[evidence_own_row(evidence, entry)];
	struct stack_node node = profile_stack(profile, entry->stack);

	for (uint64_t left = keys->sites.max_stack; node.frame.n && left; left--) {
		for (uint32_t site = first_site[node.frame.n]; site < first_site[node.frame.n + 1];
		     site++) {
			wanted.frame_part = keys->frame_part.items[keys->key_of_site.items[site]];

			const struct row *row = row_table_find(rows, &wanted);

			if (row)
				visit_once(visitor, (struct visit){ entry, row - rows->items,
								    keys->sites.all.items[site],
								    node.caller });
		}
		node = profile_stack(profile, node.caller);
	}
}

const struct visits *visitor_visit(struct visitor *visitor, const struct evidence *evidence,
				   const struct entry *entry)
{
	const struct profile *profile = evidence->report->profile;
	struct stack_node top = profile_stack(profile, entry->stack);
	bool stack_has_leaf =
		top.frame.n && code_key(profile, top.frame) == code_key(profile, entry->leaf);

	visitor->visits.count = 0;
	vector_resize(&visitor->last_of_row, evidence->table->rows.count);
	visit_once(visitor, (struct visit){ entry,
					    evidence_own_row(evidence, entry),
					    { entry->leaf, WHOLE_FRAME },
					    stack_has_leaf ? top.caller : entry->stack });
	if (evidence->report->options.children)
		visit_stack(visitor, evidence, entry);
	return &visitor->visits;
}

void visitor_fini(struct visitor *visitor)
{
	vector_fini(&visitor->visits);
	vector_fini(&visitor->last_of_row);
}
